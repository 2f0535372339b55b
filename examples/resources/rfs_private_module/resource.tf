resource "rfs_private_module" "network" {
  name        = "network"
  description = "A VPC, named by the house rules"
}
