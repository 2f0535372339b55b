package main

# The types of resource that hold data.
guarded := {"huaweicloud_rds_instance", "huaweicloud_evs_volume", "huaweicloud_obs_bucket"}

stacks contains stack if {
	some stack in input.resource_changes
	stack.mode == "managed"
	stack.type in {"rfs_stack", "rfs_stack_set", "rfs_execution_plan"}
	stack.change.actions != ["no-op"]
}

deny contains sprintf("%s is destroyed, with everything in it", [stack.address]) if {
	some stack in stacks
	stack.type != "rfs_execution_plan"
	"delete" in stack.change.actions
	not stack.change.before.retain_all_resources == true
}

deny contains sprintf("%s may lose %s (%s)", [stack.address, change.address, change.action]) if {
	some stack in stacks
	some change in stack.change.after.changes
	not change.action in harmless(stack.type)
	some type in guarded
	contains(concat("", [".", change.address]), concat("", [".", type, "."]))
}

deny contains sprintf("%s has a forecast that destroys resources", [stack.address]) if {
	some stack in stacks
	stack.change.after_unknown.changes == true
	stack.change.after_unknown.receipt_id == true
}

# A rollout has no receipt, so it may destroy what the plan does not list.
deny contains sprintf("%s has a rollout that the saved plan does not list", [stack.address]) if {
	some stack in stacks
	stack.type == "rfs_stack_set"
	"update" in stack.change.actions
	stack.change.after_unknown.changes == true
}

# Without previews, an apply may destroy what no plan has shown.
deny contains sprintf("%s sets preview_changes = false", [stack.address]) if {
	some stack in stacks
	stack.change.after.preview_changes == false
}

deny contains sprintf("%s may switch previews off during the apply", [stack.address]) if {
	some stack in stacks
	stack.change.after_unknown.preview_changes == true
}

deny contains sprintf("the provider %s may switch previews off", [name]) if {
	some name, provider in input.configuration.provider_config
	endswith(provider.full_name, "/rfs")
	provider.expressions.preview_changes != {"constant_value": true}
}

warn contains sprintf("the saved plan does not list what changes inside %s", [stack.address]) if {
	some stack in stacks
	stack.change.after_unknown.changes == true
}

# The preview of a stack set cannot tell an update from a replacement.
harmless(type) := {"create", "import"} if type == "rfs_stack_set"

else := {"create", "import", "update"}
