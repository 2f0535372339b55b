terraform {
  required_version = ">= 1.11"

  required_providers {
    rfs = {
      source = "huaweicloud-rfs/rfs"
    }
  }
}

provider "rfs" {
  region = var.region
}

variable "region" {
  type    = string
  default = "cn-north-4"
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

  vars            = { region = var.region, database = "shop" }
  vars_wo         = { password = var.password }
  vars_wo_version = 1
}
