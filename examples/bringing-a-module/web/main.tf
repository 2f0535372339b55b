terraform {
  required_version = ">= 1.9"

  required_providers {
    huaweicloud = {
      source  = "huaweicloud/huaweicloud"
      version = ">= 1.60.0"
    }
  }
}

variable "region" {
  type = string
}

variable "password_name" {
  type = string
}

provider "huaweicloud" {
  region = var.region
}

module "network" {
  source = "git::https://example.com/network.git?ref=v1.0.0"
  name   = "web"
}

data "huaweicloud_csms_secret_version" "password" {
  secret_name = var.password_name
}

resource "huaweicloud_compute_instance" "web" {
  name       = "web"
  flavor_id  = "s6.small.1"
  image_name = "Ubuntu 22.04 server 64bit"

  user_data = sensitive(templatefile("${path.module}/cloud-init.yaml.tftpl", {
    packages = ["nginx"]
    vpc_id   = module.network.vpc_id
    password = data.huaweicloud_csms_secret_version.password.secret_text
  }))

  network {
    uuid = module.network.subnet_id
  }
}

output "address" {
  value = huaweicloud_compute_instance.web.access_ip_v4
}
