fail "huaweicloud_vpc" {
  where   = { name = "network" }
  on      = ["delete"]
  message = "The VPC still has a subnet"
}
