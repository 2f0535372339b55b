package engine_test

import (
	"testing"
)

const servers = `
data "huaweicloud_availability_zones" "all" {}
data "huaweicloud_images_images" "ubuntu" { os = "Ubuntu" }
resource "huaweicloud_compute_instance" "web" {
  count             = 2
  availability_zone = data.huaweicloud_availability_zones.all.names[count.index + 1]
  image_id          = data.huaweicloud_images_images.ubuntu.images[0].id
  network { uuid = "subnet" }
  dynamic "data_disks" {
    for_each = range(count.index)
    content { size = 10 }
  }
  lifecycle { ignore_changes = [user_data] }
}
resource "huaweicloud_networking_vip_associate" "web" {
  dynamic "member" {
    for_each = huaweicloud_compute_instance.web
    iterator = server
    content { port_id = server.value.network[0].port }
  }
}
resource "huaweicloud_lb_member" "web" {
  for_each = { for i, server in huaweicloud_compute_instance.web : i => server }
  address  = each.value.access_ip_v4
}
data "huaweicloud_compute_instance" "first" { instance_id = huaweicloud_compute_instance.web[0].id }
locals { web = { servers = huaweicloud_compute_instance.web, first = data.huaweicloud_compute_instance.first } }
output "zones" { value = local.web.servers[*].availability_zone }
output "subnet" { value = local.web.servers[0].network[0].uuid }
output "ports" { value = length(distinct(huaweicloud_networking_vip_associate.web.member[*].port_id)) }
output "sought" { value = [for v in local.web.first.volumes : v.kind if v.kind == "boot" || v.kind == "data"] }
output "number" { value = local.web.first.memory > 0 }
`

func TestWhateverIsSetOrReadExists(t *testing.T) {
	t.Parallel()
	s := newStack(t, servers)
	expect(t, outputs(s.apply()), map[string]string{
		"zones": `["cn-north-4b","cn-north-4c"]`, "subnet": `"subnet"`, "ports": "2", "sought": `["boot","data"]`,
		"number": "true",
	})
	expect(t, s.expectPlan().ChangesOutputs, false)
	s.destroy()
}

func TestReadingAnAttributeChangesNoResource(t *testing.T) {
	t.Parallel()
	s := newStack(t, servers)
	s.apply()
	s.Files["more.tf"] = []byte(`
output "more" {
  value = [
    huaweicloud_compute_instance.web[0].network[0].mac,
    huaweicloud_compute_instance.web[0].private_ips[2],
    huaweicloud_compute_instance.web[0].flavor.name,
    data.huaweicloud_availability_zones.all.names[5],
  ]
}`)
	expect(t, s.expectPlan().ChangesOutputs, true)
	s.apply()
	delete(s.Files, "more.tf")
	s.expectPlan()
}

func TestJSONBlocksAndOtherProviders(t *testing.T) {
	t.Parallel()
	s := newStack(t, `{
  "terraform": {"required_providers": [{
    "acme": {"source": "huawei.com/private-provider/acme", "version": "0.1.0"},
    "kubernetes": {"source": "huawei.com/provider/kubernetes"}
  }]},
  "provider": {"acme": [{"alias": "eu", "endpoints": {"api": "unused"}}]},
  "resource": {
    "acme_server": {"a": {"//": "a comment", "provider": "acme.eu", "network": {"uuid": "n"}}},
    "kubernetes_role": {"b": {
      "metadata": [{"name": "${acme_server.a.network.0.uuid}-${length(acme_server.a.network.0.port)}"}],
      "spec": {"dynamic": {"rule": {"for_each": ["get"], "content": {"verb": "${rule.value}"}}}}
    }}
  },
  "output": {"role": {"value": ["${kubernetes_role.b.metadata[0].name}", "${kubernetes_role.b.spec[0].rule[0].verb}"]}}
}`)
	s.PrivateProviders = map[string][]string{"huawei.com/private-provider/acme": {"0.1.0"}}
	expect(t, outputs(s.apply())["role"], `["n-36","get"]`)
	s.expectPlan()
	s.destroy()
}
