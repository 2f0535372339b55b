import {
  to = rfs_private_provider_version.next
  identity = {
    provider_name = "inventory"
    version       = "2.0.0"
  }
}
