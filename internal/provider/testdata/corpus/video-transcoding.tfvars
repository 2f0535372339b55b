src_video_bucket_name = "videos-in"
transcode_bucket_name = "videos-out"
dst_height            = "720"
dst_width             = "1280"
