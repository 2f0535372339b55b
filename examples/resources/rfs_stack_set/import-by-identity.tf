import {
  to = rfs_stack_set.baseline
  identity = {
    name = "baseline"
  }
}
