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

variable "database" {
  type = string
}

variable "password" {
  type      = string
  sensitive = true
}

data "huaweicloud_rds_instances" "named" {
  name = var.database
}

resource "huaweicloud_rds_pg_account" "application" {
  instance_id = data.huaweicloud_rds_instances.named.instances[0].id
  name        = "application"
  password    = var.password
}
