# The id is [region/]module_name/version.
terraform import rfs_private_module_version.network network/1.0.0
