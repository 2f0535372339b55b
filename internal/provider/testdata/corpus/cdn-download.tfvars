bucket_name = "downloads-example"
