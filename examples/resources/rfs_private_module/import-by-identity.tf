import {
  to = rfs_private_module.network
  identity = {
    name = "network"
  }
}
