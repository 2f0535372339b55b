# The teardown destroys what the last apply left, so protection is off unless a run asks for it.
variables {
  protect = false
}

run "deploy_with_protection" {
  variables {
    protect = true
  }

  assert {
    condition     = rfs_stack.web.outputs.address != null
    error_message = "The server has no address."
  }
}

run "lift_protection" {
}
