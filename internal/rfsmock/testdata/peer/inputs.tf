variable "template" { type = string }
variable "module_link" { type = string }
variable "function" { type = string }
variable "account" { type = string }

# What the second apply changes.
variable "edition" { default = "first" }

locals {
  vars   = "name = \"${var.edition}\""
  policy = "package policy\nhook_result := {\"is_passed\": true, \"err_msg\": \"${var.edition}\"}\n"
}
