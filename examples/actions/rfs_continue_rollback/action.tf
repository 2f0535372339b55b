# terraform apply -invoke=action.rfs_continue_rollback.network
action "rfs_continue_rollback" "network" {
  config {
    stack_name = "network"

    # RFS cannot preview a rollback, which may delete or replace any resource.
    preview_changes = false
  }
}
