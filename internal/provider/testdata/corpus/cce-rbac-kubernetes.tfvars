cluster_roles         = [{ name = "viewer", rules = [{ apiGroups = [""], resources = ["pods"], verbs = ["get", "list"] }] }]
cluster_role_bindings = [{ name = "viewers", cluster_role_name = "viewer", bindings = [{ name = "auditor" }] }]
