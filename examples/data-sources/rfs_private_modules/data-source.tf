data "rfs_private_modules" "all" {}

output "module_names" {
  value = data.rfs_private_modules.all.modules[*].name
}
