terraform {
  required_version = ">= 1.5"

  required_providers {
    rfs = {
      source = "huaweicloud-rfs/rfs"
    }
  }
}

# The keys come from HW_ACCESS_KEY and HW_SECRET_KEY.
provider "rfs" {
  region = var.region
}

locals {
  agencies = { huaweicloud = var.agency }
}

resource "rfs_stack" "network" {
  name         = "${var.name}-network"
  description  = "The VPC and subnets of ${var.name}"
  agencies     = local.agencies
  template_dir = "${path.module}/stacks/network"

  vars = {
    region = var.region
    name   = var.name
    cidr   = var.cidr
    tiers  = ["application", "data"]
    tags   = var.tags
  }
}

resource "rfs_stack" "database" {
  name         = "${var.name}-database"
  description  = "The PostgreSQL database of ${var.name}"
  agencies     = local.agencies
  template_dir = "${path.module}/stacks/database"

  vars = {
    region       = var.region
    name         = var.name
    zones        = var.zones
    vpc_id       = rfs_stack.network.outputs.vpc_id
    subnet_id    = rfs_stack.network.outputs.subnets.data.id
    client_cidrs = [rfs_stack.network.outputs.subnets.application.cidr]
    size         = var.database
    tags         = var.tags
  }

  # No edit, rename or destroy gets past a plan that would delete or replace the instance.
  protected_resources = var.protect_database ? ["huaweicloud_rds_instance.*"] : []
}

module "service" {
  source   = "./modules/service"
  for_each = var.services

  name     = "${var.name}-${each.key}"
  region   = var.region
  agencies = local.agencies
  servers  = merge(each.value, { key_pair = var.key_pair })
  database = rfs_stack.database.outputs.endpoint
  tags     = merge(var.tags, { service = each.key })

  network = {
    vpc_id = rfs_stack.network.outputs.vpc_id
    subnet = rfs_stack.network.outputs.subnets.application
    zones  = var.zones
  }
}
