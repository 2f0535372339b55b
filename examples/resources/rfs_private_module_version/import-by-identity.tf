import {
  to = rfs_private_module_version.network
  identity = {
    module_name = "network"
    version     = "1.0.0"
  }
}
