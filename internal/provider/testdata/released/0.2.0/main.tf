# The provider runs inside the test, so directories are relative to its package.

resource "rfs_stack" "network" {
  name                = "network"
  description         = "Shared network"
  template_dir        = "testdata/released/0.2.0/module"
  vars                = { zones = ["a", "b"] }
  vars_body           = "cidr = \"10.1.0.0/16\"\n"
  agencies            = { huaweicloud = "rf_admin_trust" }
  protected_resources = ["huaweicloud_vpc.*"]

  timeouts {
    create = "30m"
  }
}

# In a run of this many, records have a trusted time.
resource "rfs_stack" "many" {
  count        = 5
  name         = "many-${count.index}"
  template_dir = "testdata/released/0.2.0/module"
}

resource "rfs_execution_plan" "next" {
  stack_name   = rfs_stack.network.name
  stack_id     = rfs_stack.network.id
  name         = "next"
  template_dir = "testdata/released/0.2.0/module"
}

resource "rfs_stack_set" "baseline" {
  name                  = "baseline"
  administration_agency = "stack_set_admin"
  managed_agency        = "stack_set_member"
  template_dir          = "testdata/released/0.2.0/module"
  vars                  = { cidr = "10.0.0.0/16", password = "invented" }
  protected_resources   = ["huaweicloud_vpc.main"]

  targets = {
    production = { regions = ["cn-north-4"], domain_ids = ["11111111111111111111111111111111"], wave = 2 }
    sandbox    = { regions = ["cn-east-3"], domain_ids = ["22222222222222222222222222222222"], wave = 1 }
  }
  target_vars = { sandbox = { cidr = "10.9.0.0/16" } }
}

resource "rfs_template" "network" {
  name         = "network"
  template_dir = "testdata/released/0.2.0/module"
}

resource "rfs_private_hook" "open" {
  name          = "open"
  policy_body   = "package policy\n\nhook_result := {\"is_passed\": true}\n"
  configuration = { target_stacks = "NONE", failure_mode = "WARN" }
}

resource "rfs_private_module" "network" {
  name = "network"
}

resource "rfs_private_module_version" "network" {
  module_name = rfs_private_module.network.name
  module_id   = rfs_private_module.network.id
  version     = "1.0.0"
  module_dir  = "testdata/released/0.2.0/module"
}

resource "rfs_private_provider" "inventory" {
  name               = "inventory"
  version            = "1.0.0"
  function_graph_urn = "urn:fss:cn-north-4:0123456789abcdef0123456789abcdef:function:default:inventory:v1"
}

resource "rfs_private_provider_version" "next" {
  provider_name      = rfs_private_provider.inventory.name
  provider_id        = rfs_private_provider.inventory.id
  version            = "2.0.0"
  function_graph_urn = "urn:fss:cn-north-4:0123456789abcdef0123456789abcdef:function:default:inventory:v2"
}
