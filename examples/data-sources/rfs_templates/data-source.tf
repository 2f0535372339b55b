data "rfs_templates" "all" {}

output "latest_versions" {
  value = { for template in data.rfs_templates.all.templates : template.name => template.latest_version }
}
