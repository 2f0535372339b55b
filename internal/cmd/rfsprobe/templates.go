package main

// Of these templates, only vpcTemplate has a resource that exists outside Terraform's state, and it is never deployed.

const blankTemplate = `output "blank" {
  value = true
}
`

const optionalTemplate = `variable "label" {
  type    = string
  default = "none"
}
`

const requiredTemplate = `variable "label" {
  type = string
}
`

const singleLineTemplate = `variable "label" { default = "none" }
`

// unplannableTemplate has good syntax.
const unplannableTemplate = `output "label" {
  value = var.never_declared
}
`

const vpcTemplate = `terraform {
  required_providers {
    huaweicloud = {
      source = "huawei.com/provider/huaweicloud"
    }
  }
}

resource "huaweicloud_vpc" "never_deployed" {
  name = "rfsprobe"
  cidr = "10.0.0.0/16"
}
`

const providerBlockFormat = `provider "huaweicloud" {
  region = %q
}
`

// labelTemplate updates one resource for a new label, and replaces another. Its outputs are in order.
const labelTemplate = requiredTemplate + `
variable "secret" {
  type      = string
  sensitive = true
}

resource "terraform_data" "updated" {
  input            = var.secret
  triggers_replace = "unchanged"
}

resource "terraform_data" "replaced" {
  triggers_replace = var.label
}

output "a" {
  value = tolist([var.label])
}
output "b" {
  value = 2
}
output "c" {
  value = 3
}
output "d" {
  value = 4
}
output "e" {
  value = 5
}
output "nothing" {
  value = null
}
`

// fragileTemplate fails for the label "broken".
const fragileTemplate = requiredTemplate + blankTemplate + `
resource "terraform_data" "fragile" {
  input = var.label

  lifecycle {
    precondition {
      condition     = var.label != "broken"
      error_message = "This fails on purpose."
    }
  }
}
`

const soundVars, brokenVars = `label = "sound"`, `label = "broken"`

// stuckTemplate cannot be deleted until another has been deployed.
const stuckTemplate = `resource "terraform_data" "stuck" {
  lifecycle {
    prevent_destroy = true
  }
}
`

const passingPolicy = `package policy

import rego.v1

hook_result := {"is_passed": true}
`
