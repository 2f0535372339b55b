data "rfs_private_module" "network" {
  name = "network"
}

output "highest_source" {
  value = data.rfs_private_module.network.module_source
}
