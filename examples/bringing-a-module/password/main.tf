variable "region" {
  type = string
}

variable "name" {
  type = string
}

provider "huaweicloud" {
  region = var.region
}

resource "huaweicloud_csms_secret" "main" {
  name = var.name

  # RFS has no random provider. The prefix meets the usual rules for passwords.
  secret_text = sensitive("Aa1!${substr(replace(uuid(), "-", ""), 0, 22)}")

  # uuid() is new in every run, and only its first value is wanted.
  lifecycle {
    ignore_changes = [secret_text]
  }
}

output "secret_name" {
  value = huaweicloud_csms_secret.main.name
}
