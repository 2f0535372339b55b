import {
  to = rfs_execution_plan.release
  identity = {
    stack_name = "network"
    name       = "release"
  }
}
