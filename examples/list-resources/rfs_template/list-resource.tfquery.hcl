# terraform query -generate-config-out=templates.tf
list "rfs_template" "all" {
  provider = rfs
}
