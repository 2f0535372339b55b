terraform {
  required_providers {
    rfs = {
      source = "huaweicloud-rfs/rfs"
    }
  }
}

provider "rfs" {}

variable "team" {
  type    = string
  default = "payments"
}

variable "detect_drift" {
  type    = bool
  default = false
}

resource "rfs_stack" "network" {
  name         = "network"
  vars         = { team = var.team }
  detect_drift = var.detect_drift

  template_body = <<-EOT
    terraform {
      required_providers {
        huaweicloud = { source = "huawei.com/provider/huaweicloud" }
      }
    }

    variable "team" {}

    resource "huaweicloud_vpc" "main" {
      name = "network"
      cidr = "10.0.0.0/16"
      tags = { team = var.team }
    }
  EOT
}
