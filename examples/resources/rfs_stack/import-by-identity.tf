import {
  to = rfs_stack.network
  identity = {
    name = "network"
  }
}
