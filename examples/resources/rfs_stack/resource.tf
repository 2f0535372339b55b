resource "rfs_stack" "network" {
  name     = "network"
  region   = "cn-north-4"
  agencies = { huaweicloud = "rf_admin_trust" }
  vars     = { region = "cn-north-4", cidr = "10.0.0.0/16", zones = ["cn-north-4a", "cn-north-4b"] }

  template_body = <<-EOT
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

    variable "zones" {
      type = list(string)
    }

    resource "huaweicloud_vpc" "main" {
      name = "main"
      cidr = var.cidr
    }

    resource "huaweicloud_vpc_subnet" "zone" {
      count      = length(var.zones)
      name       = var.zones[count.index]
      vpc_id     = huaweicloud_vpc.main.id
      cidr       = cidrsubnet(var.cidr, 8, count.index)
      gateway_ip = cidrhost(cidrsubnet(var.cidr, 8, count.index), 1)
    }

    output "vpc_id" {
      value = huaweicloud_vpc.main.id
    }

    output "subnet_ids" {
      value = huaweicloud_vpc_subnet.zone[*].id
    }
  EOT
}

# Set TF_VAR_database_password for the first deployment, and whenever you raise vars_wo_version.
variable "database_password" {
  type      = string
  ephemeral = true
  default   = null
}

# Outputs keep their types, so one stack's list goes straight into the next.
resource "rfs_stack" "database" {
  name         = "database"
  region       = "cn-north-4"
  agencies     = { huaweicloud = "rf_admin_trust" }
  template_dir = "${path.module}/database"

  vars = {
    region     = "cn-north-4"
    vpc_id     = rfs_stack.network.outputs.vpc_id
    subnet_ids = rfs_stack.network.outputs.subnet_ids
  }

  # The password reaches no state or plan. Raise the version to send a new one.
  vars_wo         = { password = var.database_password }
  vars_wo_version = 1
}
