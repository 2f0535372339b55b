resource "rfs_private_provider" "inventory" {
  name               = "inventory"
  version            = "1.0.0"
  function_graph_urn = "urn:fss:cn-north-4:0123456789abcdef0123456789abcdef:function:default:inventory:v1"
}

resource "rfs_private_provider_version" "next" {
  provider_name      = rfs_private_provider.inventory.name
  provider_id        = rfs_private_provider.inventory.id
  version            = "2.0.0"
  description        = "Also registers disks"
  function_graph_urn = "urn:fss:cn-north-4:0123456789abcdef0123456789abcdef:function:default:inventory:v2"
}
