terraform {
  required_providers {
    huaweicloud = { source = "huaweicloud/huaweicloud" }
  }
}

variable "cidr" {
  default = "10.0.0.0/16"
}

variable "zones" {
  type    = list(string)
  default = []
}

variable "password" {
  type      = string
  default   = "unset"
  sensitive = true
}

resource "huaweicloud_vpc" "main" {
  cidr = var.cidr
}

output "vpc_id" {
  value = huaweicloud_vpc.main.id
}

output "zones" {
  value = var.zones
}
