# The resources that have nothing to move.

resource "huaweicloud_rfs_apply_execution_plan" "new" {
  stack_name          = huaweicloud_rfs_stack.gated.name
  stack_id            = huaweicloud_rfs_stack.gated.id
  execution_plan_name = huaweicloud_rfs_execution_plan_v2.new.execution_plan_name
  execution_plan_id   = huaweicloud_rfs_execution_plan_v2.new.execution_plan_id

  # Only a plan that is still available has prices.
  depends_on = [data.huaweicloud_rfs_execution_plan_prices.old]
}

resource "huaweicloud_rfs_continue_deploy_stack" "failed" {
  stack_name = "failed"
}

resource "huaweicloud_rfs_stack_rollback" "stuck" {
  stack_name = "stuck"
}

resource "huaweicloud_rfs_stack_set_deployment" "baseline" {
  stack_set_name = huaweicloud_rfs_stack_set.baseline.stack_set_name
  stack_set_id   = huaweicloud_rfs_stack_set.baseline.stack_set_id
  template_body  = "${var.template}# deployed again"
  vars_body      = huaweicloud_rfs_stack_set.baseline.vars_body

  deployment_targets {
    regions    = ["cn-north-4"]
    domain_ids = [var.account]
  }

  operation_preferences {
    region_concurrency_type = "SEQUENTIAL"
    region_order            = ["cn-north-4"]
    failure_tolerance_count = 1
    max_concurrent_count    = 2
  }
}

resource "huaweicloud_rfs_template_version" "second" {
  template_name       = huaweicloud_rfs_template.shared.template_name
  template_id         = huaweicloud_rfs_template.shared.template_id
  template_body       = "${var.template}# the second"
  version_description = "The second"
}

resource "huaweicloud_rfs_template_analysis_variables" "network" {
  template_body = var.template
}
