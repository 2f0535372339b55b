# The id is [region/]name[,call_identity=DELEGATED_ADMIN].
terraform import rfs_stack_set.baseline baseline
