drift "huaweicloud_vpc" {
  stack = "network"
  set   = { name = "renamed-in-the-console" }
}
