terraform {
  required_providers {
    huaweicloud = {
      source = "huawei.com/provider/huaweicloud"
    }
  }
}

variable "log_retention_days" {
  description = "How long the account's logs are kept."
  type        = number
}

variable "alert_emails" {
  description = "Who subscribes to the account's alerts."
  type        = set(string)
}

resource "huaweicloud_lts_group" "baseline" {
  group_name  = "baseline"
  ttl_in_days = var.log_retention_days
}

resource "huaweicloud_lts_stream" "network" {
  group_id    = huaweicloud_lts_group.baseline.id
  stream_name = "network"
}

resource "huaweicloud_smn_topic" "alerts" {
  name         = "baseline-alerts"
  display_name = "Security alerts"
}

resource "huaweicloud_smn_subscription" "email" {
  for_each = var.alert_emails

  topic_urn = huaweicloud_smn_topic.alerts.id
  protocol  = "email"
  endpoint  = each.value
}

resource "huaweicloud_vpc" "baseline" {
  name = "baseline"
  cidr = "10.0.0.0/16"
}

resource "huaweicloud_vpc_flow_log" "rejected" {
  name          = "baseline-rejected"
  resource_type = "vpc"
  resource_id   = huaweicloud_vpc.baseline.id
  traffic_type  = "reject"
  log_group_id  = huaweicloud_lts_group.baseline.id
  log_stream_id = huaweicloud_lts_stream.network.id
}

resource "huaweicloud_networking_secgroup" "closed" {
  name                 = "baseline-closed"
  description          = "Lets nothing in or out"
  delete_default_rules = true
}

output "vpc_id" {
  description = "The account's network in this region."
  value       = huaweicloud_vpc.baseline.id
}
