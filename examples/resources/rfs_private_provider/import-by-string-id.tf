import {
  to = rfs_private_provider.inventory
  id = "inventory"
}
