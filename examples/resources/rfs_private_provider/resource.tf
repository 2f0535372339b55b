resource "rfs_private_provider" "inventory" {
  name               = "inventory"
  description        = "Registers servers in the asset database"
  agency             = "rf_admin_trust"
  version            = "1.0.0"
  function_graph_urn = "urn:fss:cn-north-4:0123456789abcdef0123456789abcdef:function:default:inventory:v1"
}
