import {
  to = rfs_stack.network
  id = "network"
}
