terraform {
  required_providers {
    huaweicloud = {
      source  = "huawei.com/provider/huaweicloud"
      version = ">= 1.60.0"
    }
  }
}

provider "huaweicloud" {
  region = var.region
}

locals {
  port = 5432
}

resource "huaweicloud_networking_secgroup" "database" {
  name                 = "${var.name}-database"
  delete_default_rules = true
}

resource "huaweicloud_networking_secgroup_rule" "clients" {
  count = length(var.client_cidrs)

  security_group_id = huaweicloud_networking_secgroup.database.id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = tostring(local.port)
  remote_ip_prefix  = var.client_cidrs[count.index]
}

resource "huaweicloud_rds_instance" "main" {
  name                = var.name
  flavor              = var.size.flavor
  ha_replication_mode = "async"
  availability_zone   = var.zones
  vpc_id              = var.vpc_id
  subnet_id           = var.subnet_id
  security_group_id   = huaweicloud_networking_secgroup.database.id
  tags                = var.tags

  # The instance starts without a password, so that none is kept by Terraform or RFS: set one in RDS.
  db {
    type    = "PostgreSQL"
    version = "16"
    port    = local.port
  }

  volume {
    type = "CLOUDSSD"
    size = var.size.disk_gb
  }

  backup_strategy {
    start_time = "18:00-19:00"
    keep_days  = 14
  }
}

output "endpoint" {
  value = { host = huaweicloud_rds_instance.main.private_ips[0], port = local.port }
}
