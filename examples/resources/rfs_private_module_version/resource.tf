resource "rfs_private_module" "network" {
  name = "network"
}

# The directory is zipped into the provider's artifact_bucket.
resource "rfs_private_module_version" "network" {
  module_name = rfs_private_module.network.name
  module_id   = rfs_private_module.network.id
  version     = "1.0.0"
  module_dir  = "${path.module}/network"
}

resource "rfs_stack" "team" {
  name = "team-network"

  template_body = <<-EOT
    terraform {
      required_providers {
        huaweicloud = { source = "huawei.com/provider/huaweicloud" }
      }
    }

    provider "huaweicloud" {
      region = "${rfs_private_module.network.region}"
    }

    module "network" {
      source = "${rfs_private_module_version.network.module_source}"
      team   = "payments"
    }
  EOT
}
