obs_channel = [{ bucket = "audit", region = "cn-north-4" }]
