data "rfs_stack_set" "baseline" {
  name = "baseline"
}

output "failures" {
  value = {
    for instance in data.rfs_stack_set.baseline.instances :
    "${instance.region}/${instance.domain_id}" => instance.status_message
    if instance.status == "OPERATION_FAILED"
  }
}
