import {
  to = rfs_execution_plan.release
  id = "network/release"
}
