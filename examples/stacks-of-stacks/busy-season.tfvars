# A third server for the storefront, and bigger ones for orders.
services = {
  storefront = { count = 3 }
  orders     = { port = 9000, flavor = "s6.xlarge.2" }
}
