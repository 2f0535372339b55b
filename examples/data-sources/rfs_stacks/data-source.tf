data "rfs_stacks" "all" {}

output "failed_stacks" {
  value = [
    for stack in data.rfs_stacks.all.stacks : stack.name
    if endswith(stack.status, "_FAILED") || stack.status == "ROLLBACK_COMPLETE"
  ]
}
