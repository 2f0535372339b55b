terraform {
  required_providers {
    huaweicloud = { source = "huawei.com/provider/huaweicloud" }
  }
}

provider "huaweicloud" {
  region = var.region
}

variable "region" {
  type = string
}

variable "cidr" {
  type = string
}

variable "tags" {
  type = map(string)
}

resource "huaweicloud_vpc" "main" {
  name = "first-network"
  cidr = var.cidr
  tags = var.tags
}

output "vpc_id" {
  value = huaweicloud_vpc.main.id
}
