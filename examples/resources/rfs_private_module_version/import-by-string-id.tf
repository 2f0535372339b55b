import {
  to = rfs_private_module_version.network
  id = "network/1.0.0"
}
