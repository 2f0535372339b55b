accelerate_domain     = "files.example.com"
public_zone_domain    = "example.com"
origin_server_address = "192.0.2.10"
