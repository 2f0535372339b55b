# terraform apply -invoke=action.rfs_continue_deployment.network
action "rfs_continue_deployment" "network" {
  config {
    stack_name = "network"

    timeouts {
      invoke = "2h"
    }
  }
}
