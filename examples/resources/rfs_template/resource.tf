resource "rfs_template" "network" {
  name                = "network"
  description         = "A VPC for one team"
  version_description = "Make the address range a variable"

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

    resource "huaweicloud_vpc" "main" {
      name = "main"
      cidr = var.cidr
    }
  EOT
}
