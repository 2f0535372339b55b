# terraform query -generate-config-out=stacks.tf
list "rfs_stack" "all" {
  provider = rfs
}
