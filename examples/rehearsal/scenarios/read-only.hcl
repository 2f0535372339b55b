rights = "read_only"
