data "rfs_execution_plans" "network" {
  stack_name = "network"
}

output "plans_not_applied" {
  value = [
    for plan in data.rfs_execution_plans.network.execution_plans : plan.name
    if plan.status == "AVAILABLE" && !startswith(plan.name, "tf-preview-")
  ]
}
