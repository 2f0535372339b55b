hang "huaweicloud_vpc" {
  on = ["update"]
}
