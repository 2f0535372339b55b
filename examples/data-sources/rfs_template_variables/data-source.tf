data "rfs_template_variables" "network" {
  template_body = <<-EOT
    variable "cidr" {
      type    = string
      default = "10.0.0.0/16"
    }
  EOT
}

output "defaults" {
  value = {
    for variable in data.rfs_template_variables.network.variables :
    variable.name => jsondecode(variable.default_json) if variable.default_json != null
  }
}
