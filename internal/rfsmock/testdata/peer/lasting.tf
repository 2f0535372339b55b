# Every resource of the official provider that has a counterpart to move to.

resource "huaweicloud_rfs_stack" "network" {
  name                 = "network"
  description          = var.edition
  template_body        = var.template
  vars_body            = local.vars
  enable_auto_rollback = true

  agency {
    provider_name = "huaweicloud"
    name          = "admin"
  }
}

resource "huaweicloud_rfs_stack" "gated" {
  name                 = "gated"
  retain_all_resources = true
}

resource "huaweicloud_rfs_execution_plan" "old" {
  stack_name    = huaweicloud_rfs_stack.gated.name
  name          = "old"
  template_body = var.template
  vars_body     = "name = \"old\""
}

resource "huaweicloud_rfs_execution_plan_v2" "new" {
  stack_name          = huaweicloud_rfs_stack.gated.name
  stack_id            = huaweicloud_rfs_stack.gated.id
  execution_plan_name = "new"
  description         = "For review"
  template_body       = var.template

  vars_structure {
    var_key   = "name"
    var_value = "new"
  }
}

resource "huaweicloud_rfs_stack_set" "baseline" {
  stack_set_name             = "baseline"
  stack_set_description      = var.edition
  permission_model           = "SELF_MANAGED"
  administration_agency_name = "admin"
  managed_agency_name        = "member"
  template_body              = var.template
  vars_body                  = "name = \"everywhere\""

  managed_operation {
    enable_parallel_operation = true
  }
}

resource "huaweicloud_rfs_template" "shared" {
  template_name        = "shared"
  template_description = var.edition
  template_body        = var.template
  version_description  = "The first"
}

resource "huaweicloud_rfs_private_hook" "guard" {
  name        = "guard"
  description = var.edition
  version     = var.edition == "first" ? "1.0.0" : "2.0.0"
  policy_body = local.policy

  configuration {
    target_stacks = "ALL"
    failure_mode  = "FAIL"
  }
}

resource "huaweicloud_rfs_private_module" "vpc" {
  module_name        = "vpc"
  module_description = var.edition
}

resource "huaweicloud_rfs_private_module_version" "vpc" {
  module_name    = huaweicloud_rfs_private_module.vpc.module_name
  module_version = "1.2.0"
  module_uri     = var.module_link
}

resource "huaweicloud_rfs_private_provider" "inventory" {
  provider_name        = "inventory"
  provider_description = var.edition
  provider_version     = "1.0.0"
  function_graph_urn   = var.function
  provider_agency_name = "admin"
}

resource "huaweicloud_rfs_private_provider_version" "inventory" {
  provider_name      = huaweicloud_rfs_private_provider.inventory.provider_name
  provider_version   = "2.0.0"
  function_graph_urn = var.function
}
