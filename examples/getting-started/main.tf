terraform {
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

variable "cidr" {
  type    = string
  default = "10.0.0.0/16"
}

variable "team" {
  type    = string
  default = "payments"
}

resource "rfs_stack" "network" {
  name         = "first-network"
  template_dir = "${path.module}/network"

  vars = {
    region = var.region
    cidr   = var.cidr
    tags   = { team = var.team }
  }
}

output "vpc_id" {
  value = rfs_stack.network.outputs.vpc_id
}
