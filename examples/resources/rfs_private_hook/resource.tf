# Refuses to plan, deploy or delete any stack while the freeze is on.
resource "rfs_private_hook" "freeze" {
  name = "change-freeze"

  policy_body = <<-EOT
    package policy

    import rego.v1

    frozen := false

    hook_result := {
      "is_passed": frozen == false,
      "err_msg": "Changes are frozen for the year-end closing.",
    }
  EOT

  configuration = {
    target_stacks = "ALL"
    failure_mode  = "FAIL"
  }
}
