data "rfs_template" "network" {
  name    = "network"
  version = "V1"
}

resource "rfs_stack" "network" {
  name          = "network"
  template_body = data.rfs_template.network.template_body
  template_uri  = data.rfs_template.network.template_uri
  vars          = { cidr = "10.0.0.0/16" }
}
