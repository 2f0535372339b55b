terraform {
  required_providers {
    huaweicloud = {
      source = "huawei.com/provider/huaweicloud"
    }
  }
}

variable "cidr" {
  type = string
}

resource "huaweicloud_vpc" "main" {
  name = "baseline"
  cidr = var.cidr
}
