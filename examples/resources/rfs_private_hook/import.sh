# The id is [region/]name.
terraform import rfs_private_hook.freeze change-freeze
