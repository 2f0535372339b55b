variable "approved_plan_id" {
  description = "The id of the plan that was reviewed."
  type        = string
  default     = null
}

# Without a template, the stack leaves its content to the plan.
resource "rfs_stack" "network" {
  name = "network"
}

resource "rfs_execution_plan" "release" {
  name         = "release"
  stack_name   = rfs_stack.network.name
  stack_id     = rfs_stack.network.id
  template_dir = "${path.module}/network"
  vars         = { region = rfs_stack.network.region, cidr = "10.0.0.0/16" }
  approved_id  = var.approved_plan_id

  # A plan that would delete or replace the VPC is an error.
  protected_resources = ["huaweicloud_vpc.main"]
}

output "plan_id" {
  value = rfs_execution_plan.release.id
}

# changes is sensitive, because it holds old and new values too.
output "to_review" {
  value = [for change in nonsensitive(rfs_execution_plan.release.changes) : "${change.action} ${change.address}"]
}
