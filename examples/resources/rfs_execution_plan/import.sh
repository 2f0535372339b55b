# The id is [region/]stack_name/name.
terraform import rfs_execution_plan.release network/release
