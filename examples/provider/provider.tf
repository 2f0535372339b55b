terraform {
  required_providers {
    rfs = {
      source = "huaweicloud-rfs/rfs"
    }
  }
}

# The keys come from HW_ACCESS_KEY and HW_SECRET_KEY.
provider "rfs" {
  region = "cn-north-4"
}
