data "rfs_private_providers" "all" {}

output "provider_sources" {
  value = data.rfs_private_providers.all.providers[*].provider_source
}
