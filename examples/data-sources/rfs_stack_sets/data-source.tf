data "rfs_stack_sets" "all" {}

output "busy_stack_sets" {
  value = [for set in data.rfs_stack_sets.all.stack_sets : set.name if set.status == "OPERATION_IN_PROGRESS"]
}
