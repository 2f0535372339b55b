terraform {
  required_version = ">= 1.11"

  required_providers {
    rfs = {
      source = "huaweicloud-rfs/rfs"
    }
  }
}

# Ephemeral, or a saved plan would hold the value as one of the root's variables.
variable "password" {
  type      = string
  sensitive = true
  ephemeral = true
}

resource "rfs_stack" "account" {
  name         = "shop-database-account"
  template_dir = "${path.module}/account"

  vars            = { database = "shop" }
  vars_wo         = { password = var.password }
  vars_wo_version = 1
}
