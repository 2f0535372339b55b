resource "rfs_stack_set" "baseline" {
  name                  = "baseline"
  administration_agency = "stack_set_admin"
  managed_agency        = "stack_set_member"
  template_dir          = "${path.module}/baseline"
  vars                  = { cidr = "10.0.0.0/16" }

  targets = {
    sandbox = {
      regions    = ["cn-east-3"]
      domain_ids = ["33333333333333333333333333333333"]
    }
    production = {
      wave       = 1 # only after the sandbox has succeeded
      regions    = ["cn-north-4", "cn-east-3"]
      domain_ids = ["11111111111111111111111111111111", "22222222222222222222222222222222"]
    }
  }

  target_vars = {
    sandbox = { cidr = "10.9.0.0/16" }
  }
}
