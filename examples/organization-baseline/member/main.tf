terraform {
  required_providers {
    rfs = {
      source = "huaweicloud-rfs/rfs"
    }
  }
}

variable "account_id" {
  description = "The member account whose baseline is read."
  type        = string
}

provider "rfs" {}

provider "rfs" {
  alias = "member"

  assume_role {
    agency_name = "OrganizationAccountAccessAgency"
    domain_id   = var.account_id
  }
}

data "rfs_stack_set" "baseline" {
  name = "organization-baseline"
}

# An instance is an ordinary stack in its own account and region, and only that account can read it.
data "rfs_stack" "baseline" {
  provider = rfs.member
  for_each = {
    for instance in data.rfs_stack_set.baseline.instances :
    instance.region => instance.stack_name
    if instance.domain_id == var.account_id && instance.status == "OPERATION_COMPLETE"
  }

  region = each.key
  name   = each.value
}

output "vpc_ids" {
  value = { for region, stack in data.rfs_stack.baseline : region => stack.outputs.vpc_id }
}
