terraform {
  required_providers {
    huaweicloud = { source = "huawei.com/provider/huaweicloud" }
  }
}

variable "team" {
  type = string
}

resource "huaweicloud_vpc" "main" {
  name = "vpc-${var.team}"
  cidr = "10.0.0.0/16"
}
