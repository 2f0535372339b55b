data "rfs_private_hooks" "all" {}

output "blocking_hooks" {
  value = [
    for hook in data.rfs_private_hooks.all.hooks : hook.name
    if hook.configuration.target_stacks == "ALL" && hook.configuration.failure_mode == "FAIL"
  ]
}
