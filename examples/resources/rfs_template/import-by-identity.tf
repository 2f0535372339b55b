import {
  to = rfs_template.network
  identity = {
    name = "network"
  }
}
