resource "huaweicloud_elb_loadbalancer" "main" {
  name                  = var.name
  availability_zone     = var.network.zones
  vpc_id                = var.network.vpc_id
  ipv4_subnet_id        = var.network.subnet.ipv4_subnet_id
  iptype                = "5_bgp"
  sharetype             = "PER"
  bandwidth_charge_mode = "traffic"
  bandwidth_size        = 10
  tags                  = var.tags
}

resource "huaweicloud_elb_listener" "http" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.main.id
  protocol        = "HTTP"
  protocol_port   = 80
}

resource "huaweicloud_elb_pool" "servers" {
  listener_id = huaweicloud_elb_listener.http.id
  protocol    = "HTTP"
  lb_method   = "ROUND_ROBIN"
}

resource "huaweicloud_elb_member" "server" {
  count = var.servers.count

  pool_id       = huaweicloud_elb_pool.servers.id
  subnet_id     = var.network.subnet.ipv4_subnet_id
  address       = huaweicloud_compute_instance.server[count.index].access_ip_v4
  protocol_port = var.servers.port
}

output "url" {
  value = "http://${huaweicloud_elb_loadbalancer.main.ipv4_eip}"
}
