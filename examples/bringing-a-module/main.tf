terraform {
  required_providers {
    rfs = {
      source = "huaweicloud-rfs/rfs"
    }
  }
}

variable "region" {
  default = "cn-north-4"
}

variable "protect" {
  description = "Whether the password is kept from being deleted."
  default     = true
}

resource "rfs_stack" "password" {
  name         = "web-password"
  region       = var.region
  template_dir = "${path.module}/password"
  vars         = { region = var.region, name = "web-admin" }

  protected_resources = var.protect ? ["huaweicloud_csms_secret.main"] : []
}

resource "rfs_stack" "web" {
  name         = "web"
  region       = var.region
  template_dir = "${path.module}/web"

  vars = {
    region        = var.region
    password_name = rfs_stack.password.outputs.secret_name
  }
}
