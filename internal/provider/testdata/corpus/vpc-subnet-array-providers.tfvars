region_name = "cn-north-4"
vpc_name    = "main"
subnet_name = "apps"
