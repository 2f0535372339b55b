# terraform apply -invoke=action.rfs_continue_rollback.network
action "rfs_continue_rollback" "network" {
  config {
    stack_name = "network"
  }
}
