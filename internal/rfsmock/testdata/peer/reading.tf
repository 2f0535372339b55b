# Every data source, each with an output of the same name that holds a line for each item.

data "huaweicloud_rfs_stacks" "all" {
  depends_on = [
    huaweicloud_rfs_stack.network,
    huaweicloud_rfs_apply_execution_plan.new,
    huaweicloud_rfs_continue_deploy_stack.failed,
    huaweicloud_rfs_stack_rollback.stuck,
  ]
}

output "stacks" {
  value = sort([for item in data.huaweicloud_rfs_stacks.all.stacks : "${item.stack_name} ${item.status}"])
}

data "huaweicloud_rfs_stack_outputs" "network" {
  stack_name = huaweicloud_rfs_stack.network.name
  stack_id   = huaweicloud_rfs_stack.network.id
}

output "stack_outputs" {
  value = sort([for item in data.huaweicloud_rfs_stack_outputs.network.outputs : "${item.name} ${item.value}"])
}

data "huaweicloud_rfs_stack_resources" "network" {
  stack_name = huaweicloud_rfs_stack.network.name
  stack_id   = huaweicloud_rfs_stack.network.id
}

output "stack_resources" {
  value = sort([for item in data.huaweicloud_rfs_stack_resources.network.stack_resources : "${item.logical_resource_type} ${item.physical_resource_name} ${item.resource_status}"])
}

data "huaweicloud_rfs_execution_plans" "gated" {
  stack_name = huaweicloud_rfs_apply_execution_plan.new.stack_name
}

output "execution_plans" {
  value = sort([for item in data.huaweicloud_rfs_execution_plans.gated.execution_plans : "${item.execution_plan_name} ${item.status}"])
}

data "huaweicloud_rfs_execution_plan_items" "old" {
  stack_name          = huaweicloud_rfs_execution_plan.old.stack_name
  execution_plan_name = huaweicloud_rfs_execution_plan.old.name
  execution_plan_id   = huaweicloud_rfs_execution_plan.old.id
}

output "execution_plan_items" {
  value = sort([for item in data.huaweicloud_rfs_execution_plan_items.old.execution_plan_items : "${item.action} ${item.resource_type}"])
}

data "huaweicloud_rfs_execution_plan_prices" "old" {
  stack_name          = huaweicloud_rfs_execution_plan.old.stack_name
  execution_plan_name = huaweicloud_rfs_execution_plan.old.name
}

output "execution_plan_prices" {
  value = sort([for item in data.huaweicloud_rfs_execution_plan_prices.old.items : "${item.resource_type} ${item.resource_price[0].charge_mode}"])
}

data "huaweicloud_rfs_stack_sets" "all" {
  filter     = "permission_model==SELF_MANAGED"
  sort_key   = "create_time"
  sort_dir   = "asc"
  depends_on = [huaweicloud_rfs_stack_set.baseline]
}

output "stack_sets" {
  value = sort([for item in data.huaweicloud_rfs_stack_sets.all.stack_sets : "${item.stack_set_name} ${item.stack_set_description}"])
}

data "huaweicloud_rfs_stack_instances" "baseline" {
  stack_set_name = huaweicloud_rfs_stack_set_deployment.baseline.stack_set_name
  filter         = "stack_domain_id==${var.account}"
}

output "stack_instances" {
  value = sort([for item in data.huaweicloud_rfs_stack_instances.baseline.stack_instances : "${item.region} ${item.stack_set_name}"])
}

data "huaweicloud_rfs_stack_set_operations" "baseline" {
  stack_set_name = huaweicloud_rfs_stack_set_deployment.baseline.stack_set_name
}

output "stack_set_operations" {
  value = sort([for item in data.huaweicloud_rfs_stack_set_operations.baseline.stack_set_operations : item.action])
}

data "huaweicloud_rfs_stack_set_operation_metadata" "baseline" {
  stack_set_name         = huaweicloud_rfs_stack_set_deployment.baseline.stack_set_name
  stack_set_operation_id = huaweicloud_rfs_stack_set_deployment.baseline.id
}

output "stack_set_operation_metadata" {
  value = sort([for item in data.huaweicloud_rfs_stack_set_operation_metadata.baseline.operation_preferences : "${item.region_order[0]} ${item.max_concurrent_count}"])
}

data "huaweicloud_rfs_templates" "all" {
  depends_on = [huaweicloud_rfs_template_version.second]
}

output "templates" {
  value = sort([for item in data.huaweicloud_rfs_templates.all.templates : "${item.template_name} ${item.template_description} ${item.latest_version_id}"])
}

data "huaweicloud_rfs_template_versions" "shared" {
  template_name = huaweicloud_rfs_template_version.second.template_name
}

output "template_versions" {
  value = sort([for item in data.huaweicloud_rfs_template_versions.shared.versions : "${item.version_id} ${item.version_description}"])
}

data "huaweicloud_rfs_private_hooks" "all" {
  depends_on = [huaweicloud_rfs_private_hook.guard]
}

output "private_hooks" {
  value = sort([for item in data.huaweicloud_rfs_private_hooks.all.hooks : "${item.hook_name} ${item.hook_description} ${item.default_version} ${item.configuration[0].failure_mode}"])
}

data "huaweicloud_rfs_private_hook_versions" "guard" {
  hook_name = huaweicloud_rfs_private_hook.guard.name
  hook_id   = huaweicloud_rfs_private_hook.guard.id
}

output "private_hook_versions" {
  value = sort([for item in data.huaweicloud_rfs_private_hook_versions.guard.versions : item.hook_version])
}

data "huaweicloud_rfs_private_modules" "all" {
  sort_key   = "create_time"
  sort_dir   = "desc"
  depends_on = [huaweicloud_rfs_private_module.vpc]
}

output "private_modules" {
  value = sort([for item in data.huaweicloud_rfs_private_modules.all.modules : "${item.module_name} ${item.module_description}"])
}

data "huaweicloud_rfs_private_module_versions" "vpc" {
  module_name = huaweicloud_rfs_private_module.vpc.module_name
}

output "private_module_versions" {
  value = sort([for item in data.huaweicloud_rfs_private_module_versions.vpc.versions : item.module_version])
}

data "huaweicloud_rfs_private_providers" "all" {
  depends_on = [huaweicloud_rfs_private_provider.inventory]
}

output "private_providers" {
  value = sort([for item in data.huaweicloud_rfs_private_providers.all.providers : "${item.provider_source} ${item.provider_description} ${item.provider_agency_name}"])
}

data "huaweicloud_rfs_private_provider_versions" "inventory" {
  provider_name = huaweicloud_rfs_private_provider.inventory.provider_name
}

output "private_provider_versions" {
  value = sort([for item in data.huaweicloud_rfs_private_provider_versions.inventory.versions : item.provider_version])
}

output "template_analysis_variables" {
  value = sort([for item in huaweicloud_rfs_template_analysis_variables.network.variables : "${item.name} ${item.sensitive}"])
}
