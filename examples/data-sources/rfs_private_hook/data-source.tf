data "rfs_private_hook" "freeze" {
  name = "change-freeze"
}

output "active_policy" {
  value = data.rfs_private_hook.freeze.policy_body
}
