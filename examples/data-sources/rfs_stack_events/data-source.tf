data "rfs_stack_events" "network" {
  stack_name = "network"
  limit      = 20
}

output "latest_events" {
  value = [for event in data.rfs_stack_events.network.events : "${event.time} ${event.message}"]
}

data "rfs_stack_events" "subnet_failures" {
  stack_name     = "network"
  types          = ["CREATION_FAILED", "UPDATE_FAILED"]
  resource_types = ["huaweicloud_vpc_subnet"]
}
