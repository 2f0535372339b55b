run "deploy" {
  assert {
    condition     = output.vpc_id != null
    error_message = "The stack has no VPC."
  }
}

run "retagging_keeps_the_vpc" {
  command = plan

  variables {
    team = "orders"
  }

  assert {
    condition     = one(rfs_stack.network.changes).action == "update"
    error_message = "A new tag should update the VPC in place."
  }
}
