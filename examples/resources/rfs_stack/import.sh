# The id is [region/]name, and the stack's id can stand for its name.
terraform import rfs_stack.network network
