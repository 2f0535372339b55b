data "rfs_execution_plan" "release" {
  stack_name = "network"
  name       = "release"
}

output "safe_to_apply" {
  value = (
    data.rfs_execution_plan.release.status == "AVAILABLE" && !data.rfs_execution_plan.release.expired
    ? data.rfs_execution_plan.release.summary.destroy == 0
    : false
  )
}
