# Warn in every plan if someone has changed the network's resources by hand.
check "network_has_not_drifted" {
  data "rfs_preview" "network" {
    stack_name = "network"
  }

  assert {
    condition     = length(data.rfs_preview.network.drift) == 0
    error_message = "Changed outside RFS: ${join(", ", data.rfs_preview.network.drift[*].address)}."
  }
}

# Have RFS validate and price a template that has no stack yet.
data "rfs_preview" "database" {
  template_dir = "${path.module}/database"
  vars         = { name = "orders" }
  agencies     = { huaweicloud = "rf_admin_trust" }
}

output "database_prices" {
  value = data.rfs_preview.database.prices
}
