output "database" {
  description = "Where the services reach the database."
  value       = rfs_stack.database.outputs.endpoint
}

output "urls" {
  description = "The public address of each service."
  value       = { for name, service in module.service : name => service.url }
}
