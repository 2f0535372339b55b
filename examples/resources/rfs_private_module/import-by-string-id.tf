import {
  to = rfs_private_module.network
  id = "network"
}
