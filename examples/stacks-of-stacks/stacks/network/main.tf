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

resource "huaweicloud_vpc" "main" {
  name = var.name
  cidr = var.cidr
  tags = var.tags
}

resource "huaweicloud_vpc_subnet" "tier" {
  for_each = { for i, tier in var.tiers : tier => cidrsubnet(var.cidr, 4, i) }

  name       = "${var.name}-${each.key}"
  vpc_id     = huaweicloud_vpc.main.id
  cidr       = each.value
  gateway_ip = cidrhost(each.value, 1)
  tags       = var.tags
}

output "vpc_id" {
  value = huaweicloud_vpc.main.id
}

output "subnets" {
  value = {
    for tier, subnet in huaweicloud_vpc_subnet.tier :
    tier => { id = subnet.id, ipv4_subnet_id = subnet.ipv4_subnet_id, cidr = subnet.cidr }
  }
}
