import {
  to = rfs_stack_set.baseline
  id = "baseline"
}
