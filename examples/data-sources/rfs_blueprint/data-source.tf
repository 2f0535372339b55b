data "rfs_blueprint" "network" {
  text = file("${path.module}/network.yaml")
}

resource "rfs_stack" "network" {
  name          = "network"
  template_body = data.rfs_blueprint.network.template_body
  vars          = { region = "cn-north-4", vpc_name = "shop" }
}
