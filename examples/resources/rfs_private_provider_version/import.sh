# The id is [region/]provider_name/version.
terraform import rfs_private_provider_version.next inventory/2.0.0
