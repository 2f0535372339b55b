variable "root_id" {
  description = "The id of the organization's root, or of the organizational unit to cover."
  type        = string
}

variable "regions" {
  description = "The regions, in the order of the rollout. Sandboxes and the canary wave get only the first."
  type        = list(string)
  default     = ["cn-east-3", "cn-north-4"]
}

variable "canary_accounts" {
  description = "The ids of the accounts that get each change first. They must not be sandboxes."
  type        = list(string)
}

variable "abandoned_instances" {
  description = "The instances of closed accounts, as region/account, which are left alone."
  type        = list(string)
  default     = []
}

variable "sandbox_accounts" {
  description = "The ids of the accounts that keep their logs for a week only."
  type        = list(string)
  default     = []
}

variable "alert_emails" {
  description = "Who subscribes to each account's alerts."
  type        = list(string)
  default     = ["security@example.com"]
}

variable "call_identity" {
  description = "SELF in the management account, DELEGATED_ADMIN in a delegated administrator's."
  type        = string
  default     = "SELF"
}

variable "protect" {
  description = "Whether to refuse every plan that takes the baseline out of an account."
  type        = bool
  default     = true
}
