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

resource "huaweicloud_networking_secgroup" "servers" {
  name = var.name
}

resource "huaweicloud_networking_secgroup_rule" "load_balancer" {
  security_group_id = huaweicloud_networking_secgroup.servers.id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = tostring(var.servers.port)
  remote_ip_prefix  = var.network.subnet.cidr
}

resource "huaweicloud_compute_instance" "server" {
  count = var.servers.count

  name               = "${var.name}-${count.index + 1}"
  flavor_id          = var.servers.flavor
  image_name         = "Ubuntu 22.04 server 64bit"
  key_pair           = var.servers.key_pair
  availability_zone  = element(var.network.zones, count.index)
  security_group_ids = [huaweicloud_networking_secgroup.servers.id]
  tags               = var.tags

  network {
    uuid = var.network.subnet.id
  }

  user_data = <<-EOT
    #cloud-config
    write_files:
      - path: /etc/default/${var.name}
        content: |
          PORT=${var.servers.port}
          PGHOST=${var.database.host}
          PGPORT=${var.database.port}
  EOT
}
