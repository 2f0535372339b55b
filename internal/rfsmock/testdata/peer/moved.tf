# lasting.tf, rewritten as the migration guide says.

resource "rfs_stack" "network" {
  name                 = "network"
  description          = var.edition
  template_body        = var.template
  vars_body            = local.vars
  enable_auto_rollback = true
  agencies             = { huaweicloud = "admin" }
}

resource "rfs_stack" "gated" {
  name                 = "gated"
  retain_all_resources = true
}

resource "rfs_execution_plan" "old" {
  stack_name    = rfs_stack.gated.name
  name          = "old"
  template_body = var.template
  vars_body     = "name = \"old\""
}

resource "rfs_execution_plan" "new" {
  stack_name    = rfs_stack.gated.name
  stack_id      = rfs_stack.gated.id
  name          = "new"
  description   = "For review"
  template_body = var.template
  vars          = { name = "new" }
}

resource "rfs_stack_set" "baseline" {
  name                       = "baseline"
  description                = var.edition
  permission_model           = "SELF_MANAGED"
  administration_agency      = "admin"
  managed_agency             = "member"
  template_body              = var.template
  vars_body                  = "name = \"everywhere\""
  enable_parallel_operations = true
  targets                    = { all = { regions = ["cn-north-4"], domain_ids = [var.account] } }
}

resource "rfs_template" "shared" {
  name                = "shared"
  description         = var.edition
  template_body       = var.template
  version_description = "The first"
}

resource "rfs_private_hook" "guard" {
  name          = "guard"
  description   = var.edition
  version       = "1.0.0"
  policy_body   = local.policy
  configuration = { target_stacks = "ALL", failure_mode = "FAIL" }
}

resource "rfs_private_module" "vpc" {
  name        = "vpc"
  description = var.edition
}

resource "rfs_private_module_version" "vpc" {
  module_name = rfs_private_module.vpc.name
  module_id   = rfs_private_module.vpc.id
  version     = "1.2.0"
  module_uri  = var.module_link
}

resource "rfs_private_provider" "inventory" {
  name               = "inventory"
  description        = var.edition
  version            = "1.0.0"
  function_graph_urn = var.function
  agency             = "admin"
}

resource "rfs_private_provider_version" "inventory" {
  provider_name      = rfs_private_provider.inventory.name
  provider_id        = rfs_private_provider.inventory.id
  version            = "2.0.0"
  function_graph_urn = var.function
}

moved {
  from = huaweicloud_rfs_stack.network
  to   = rfs_stack.network
}

moved {
  from = huaweicloud_rfs_stack.gated
  to   = rfs_stack.gated
}

moved {
  from = huaweicloud_rfs_execution_plan.old
  to   = rfs_execution_plan.old
}

moved {
  from = huaweicloud_rfs_execution_plan_v2.new
  to   = rfs_execution_plan.new
}

moved {
  from = huaweicloud_rfs_stack_set.baseline
  to   = rfs_stack_set.baseline
}

moved {
  from = huaweicloud_rfs_template.shared
  to   = rfs_template.shared
}

moved {
  from = huaweicloud_rfs_private_hook.guard
  to   = rfs_private_hook.guard
}

moved {
  from = huaweicloud_rfs_private_module.vpc
  to   = rfs_private_module.vpc
}

moved {
  from = huaweicloud_rfs_private_module_version.vpc
  to   = rfs_private_module_version.vpc
}

moved {
  from = huaweicloud_rfs_private_provider.inventory
  to   = rfs_private_provider.inventory
}

moved {
  from = huaweicloud_rfs_private_provider_version.inventory
  to   = rfs_private_provider_version.inventory
}
