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

resource "huaweicloud_vpc" "main" {
  name = "main"
  cidr = var.cidr
}

output "vpc_id" {
  value = huaweicloud_vpc.main.id
}
