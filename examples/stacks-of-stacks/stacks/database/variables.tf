variable "region" {
  type = string
}

variable "name" {
  type = string
}

variable "zones" {
  description = "The zones of the primary and of the standby."
  type        = list(string)

  validation {
    condition     = length(var.zones) == 2
    error_message = "Give two zones: the primary's and the standby's."
  }
}

variable "vpc_id" {
  type = string
}

variable "subnet_id" {
  type = string
}

variable "client_cidrs" {
  description = "The address ranges that may connect."
  type        = list(string)
}

variable "size" {
  type = object({ flavor = string, disk_gb = number })
}

variable "tags" {
  type    = map(string)
  default = {}
}
