# The id is [region/]stack_name/name. The template and variables are not filled in; the next apply records yours.
terraform import rfs_execution_plan.release network/release
