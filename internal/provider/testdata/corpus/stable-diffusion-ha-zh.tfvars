image_bucket_name = "images-example"
access_key_id     = "EXAMPLEEXAMPLEEXAMPL"
secret_access_key = "exampleexampleexampleexampleexampleexamp"
