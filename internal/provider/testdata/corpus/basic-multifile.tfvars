availability_zone = "cn-north-4a"
ecs_flavor        = "c7.large.2"
image_id          = "00000000-0000-4000-8000-000000000001"
ecs_password      = "Example-only-1"
