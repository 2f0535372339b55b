# The id is [region/]name.
terraform import rfs_private_module.network network
