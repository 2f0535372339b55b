data "rfs_stack" "network" {
  name = "network"
}

output "first_subnet_id" {
  value = data.rfs_stack.network.outputs.subnet_ids[0]
}
