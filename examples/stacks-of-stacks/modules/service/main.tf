terraform {
  required_providers {
    rfs = {
      source = "huaweicloud-rfs/rfs"
    }
  }
}

resource "rfs_stack" "this" {
  name                 = var.name
  description          = "The servers and load balancer of ${var.name}"
  agencies             = var.agencies
  enable_auto_rollback = true
  template_dir         = "${path.module}/stack"

  vars = {
    region   = var.region
    name     = var.name
    network  = var.network
    servers  = var.servers
    database = var.database
    tags     = var.tags
  }
}

output "url" {
  description = "The service's public address."
  value       = rfs_stack.this.outputs.url
}
