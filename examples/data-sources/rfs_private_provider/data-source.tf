data "rfs_private_provider" "inventory" {
  name = "inventory"
}

output "requirement" {
  value = {
    source  = data.rfs_private_provider.inventory.provider_source
    version = data.rfs_private_provider.inventory.version
  }
}
