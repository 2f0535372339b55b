enterprise_project_id = "0"
vpc_name              = "main"
vpc_cidr              = "10.0.0.0/16"
vpc_description       = "Shared network"
vpc_secondary_cidrs   = []
vpc_tags              = { team = "network" }
subnets_configuration = [{ name = "apps", cidr = "10.0.1.0/24" }]
security_group_name   = "apps"
