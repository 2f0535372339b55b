name         = "hub"
route_tables = [{ name = "spokes" }]
attachments  = [{ name = "apps", vpc_id = "00000000-0000-4000-8000-000000000001", subnet_id = "00000000-0000-4000-8000-000000000002" }]
associations = [{ attachment_name = "apps", route_table_name = "spokes" }]
