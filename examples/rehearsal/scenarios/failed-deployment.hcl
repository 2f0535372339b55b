fail "huaweicloud_vpc" {
  on      = ["create", "update"]
  message = "Quota exceeded for resources: router"
}
