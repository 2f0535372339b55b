cluster_name      = "apps"
cluster_flavor_id = "cce.s1.small"
vpc_id            = "00000000-0000-4000-8000-000000000001"
node_subnet_id    = "00000000-0000-4000-8000-000000000002"
node_pools        = [{ name = "general", flavor_id = "c7.large.2", key_pair = "nodes", extend_params = { max_pods = 64 } }]
