terraform {
  required_providers {
    rfs = { source = "huaweicloud-rfs/rfs" }
  }
}

provider "rfs" {}

variable "exclude" {
  description = "The stacks that another configuration, or a stack set, manages already."
  type        = set(string)
  default     = []
}

data "rfs_stacks" "all" {}

data "rfs_stack" "deployed" {
  # Any other stack has no template, is busy, or would be deployed again by the first apply.
  for_each = toset([
    for stack in data.rfs_stacks.all.stacks : stack.name
    if stack.status == "DEPLOYMENT_COMPLETE" && !contains(var.exclude, stack.name)
  ])

  name = each.key
}

locals {
  stacks = { for name, stack in data.rfs_stack.deployed : name => stack if stack.files != null }

  # JSON is HCL too, once the marks that start a template are doubled.
  settings = { for name, stack in local.stacks : name => {
    for key in ["description", "agencies"] : key => replace(jsonencode(stack[key]), "/([$%])\\{/", "$1$1{")
  } }

  configuration = join("\n", [for name, stack in local.stacks : <<-EOT
    import {
      to = rfs_stack.${name}
      id = "${stack.region}/${name}"
    }

    resource "rfs_stack" "${name}" {
      name         = "${name}"
      region       = "${stack.region}"
      description  = ${local.settings[name].description}
      template_dir = "$${path.module}/stacks/${name}"
      vars         = jsondecode(file("$${path.module}/stacks/${name}.vars.json"))
      agencies     = ${local.settings[name].agencies}

      enable_auto_rollback       = ${stack.enable_auto_rollback}
      enable_deletion_protection = ${stack.enable_deletion_protection}
    }
    EOT
  ])

  files = merge(
    { "stacks.tf" = local.configuration },
    { for name, stack in local.stacks : "stacks/${name}.vars.json" => "${jsonencode(stack.vars)}\n" },
    [for name, stack in local.stacks : { for path, text in stack.files : "stacks/${name}/${path}" => text }]...
  )
}

output "files" {
  description = "A line for each file, as write.sh reads it."
  value       = join("", [for path, text in local.files : "${base64encode(text)}:${path}\n"])
  sensitive   = true # only to keep it off the screen
}

output "left_out" {
  description = "The status of each stack that is not exported."
  value       = { for stack in data.rfs_stacks.all.stacks : stack.name => stack.status if !can(local.stacks[stack.name]) }
}
