data "rfs_stack_set_operations" "baseline" {
  stack_set_name = "baseline"
}

output "history" {
  value = [
    for operation in data.rfs_stack_set_operations.baseline.operations :
    "${operation.created_at} ${operation.action} ${operation.status}"
  ]
}
