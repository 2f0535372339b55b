resource "rfs_stack" "network" {
  name          = "network"
  template_body = provider::rfs::from_tosca(file("${path.module}/network.yaml"))
  vars          = { region = "cn-north-4", vpc_name = "shop" }
}
