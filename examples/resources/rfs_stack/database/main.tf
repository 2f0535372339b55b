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

variable "vpc_id" {
  type = string
}

variable "subnet_ids" {
  type = list(string)
}

variable "password" {
  type      = string
  sensitive = true
}

resource "huaweicloud_networking_secgroup" "database" {
  name = "database"
}

resource "huaweicloud_rds_instance" "main" {
  name              = "main"
  flavor            = "rds.mysql.n1.large.2"
  availability_zone = ["cn-north-4a"]
  vpc_id            = var.vpc_id
  subnet_id         = var.subnet_ids[0]
  security_group_id = huaweicloud_networking_secgroup.database.id

  db {
    type     = "MySQL"
    version  = "8.0"
    password = var.password
  }

  volume {
    type = "CLOUDSSD"
    size = 40
  }
}

output "instance_id" {
  value = huaweicloud_rds_instance.main.id
}
