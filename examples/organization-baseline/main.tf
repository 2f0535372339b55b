terraform {
  required_version = ">= 1.5"

  required_providers {
    rfs = {
      source = "huaweicloud-rfs/rfs"
    }
  }
}

# The region and the keys come from HW_REGION_NAME, HW_ACCESS_KEY and HW_SECRET_KEY.
provider "rfs" {}

resource "rfs_stack_set" "baseline" {
  name                       = "organization-baseline"
  description                = "Logs, alerts and a network in every account"
  initial_stack_description  = "Managed by the stack set organization-baseline. Do not edit."
  permission_model           = "SERVICE_MANAGED"
  call_identity              = var.call_identity
  enable_deletion_protection = var.protect
  template_dir               = "${path.module}/baseline"

  vars = {
    log_retention_days = 180
    alert_emails       = var.alert_emails
  }

  # A change reaches the canaries first, and the members only if all of those succeed.
  # The canaries are members too: an instance goes in the earliest wave that selects it.
  targets = {
    canaries = {
      wave                    = 0
      regions                 = slice(var.regions, 0, 1)
      organizational_unit_ids = [var.root_id]
      domain_id_filter_type   = "INTERSECTION"
      domain_ids              = var.canary_accounts
    }
    members = {
      wave                    = 1
      regions                 = var.regions
      organizational_unit_ids = [var.root_id]
      domain_id_filter_type   = "DIFFERENCE"
      domain_ids              = var.sandbox_accounts
    }
    sandboxes = {
      wave                    = 1
      regions                 = slice(var.regions, 0, 1)
      organizational_unit_ids = [var.root_id]
      domain_id_filter_type   = "INTERSECTION"
      domain_ids              = var.sandbox_accounts
    }
  }

  target_vars = {
    sandboxes = { log_retention_days = 7 }
  }

  abandoned_instances = var.abandoned_instances

  # Within a wave: one region at a time, five accounts at once, and a stop at the fifth failure in a region.
  operation_preferences = {
    region_order            = var.regions
    max_concurrent_count    = 5
    failure_tolerance_count = 4
  }

  timeouts {
    create = "6h"
    update = "6h"
    delete = "6h"
  }
}

output "instances" {
  description = "Where the baseline runs, as region/account."
  value       = keys(rfs_stack_set.baseline.instances)
}
