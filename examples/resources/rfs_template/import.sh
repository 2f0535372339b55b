# The id is [region/]name.
terraform import rfs_template.network network
