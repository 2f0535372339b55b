import {
  to = rfs_private_provider.inventory
  identity = {
    name = "inventory"
  }
}
