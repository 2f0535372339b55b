data "rfs_stack_resources" "network" {
  stack_name = "network"
}

output "subnet_ids" {
  value = [
    for resource in data.rfs_stack_resources.network.resources : resource.physical_id
    if resource.type == "huaweicloud_vpc_subnet"
  ]
}

output "import_blocks" {
  value = data.rfs_stack_resources.network.import_blocks
}
