# terraform query -generate-config-out=stack_sets.tf
list "rfs_stack_set" "all" {
  provider = rfs
}
