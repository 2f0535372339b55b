# terraform apply -invoke=action.rfs_apply_execution_plan.release
action "rfs_apply_execution_plan" "release" {
  config {
    stack_name          = "network"
    execution_plan_name = "release"
    protected_resources = ["huaweicloud_vpc.main"]
  }
}
