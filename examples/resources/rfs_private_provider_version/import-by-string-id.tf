import {
  to = rfs_private_provider_version.next
  id = "inventory/2.0.0"
}
