package provider_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func TestRetaggingANetworkLeavesItsDependentsAlone(t *testing.T) {
	t.Parallel()
	const dependents = 20
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	w.Write("network.hcl", rfsProviders+`
variable "cidr" {}
variable "owner" {}
resource "huaweicloud_vpc" "main" {
  cidr = var.cidr
  tags = { owner = var.owner }
}
resource "huaweicloud_vpc_subnet" "zone" {
  count  = 2
  vpc_id = huaweicloud_vpc.main.id
}
output "vpc_id" { value = huaweicloud_vpc.main.id }
output "subnet_ids" { value = huaweicloud_vpc_subnet.zone[*].id }
output "owner" { value = var.owner }`)
	w.Write("service.hcl", rfsProviders+`
variable "vpc_id" {}
variable "subnet_ids" { type = list(string) }
resource "huaweicloud_elb_loadbalancer" "main" {
  vpc_id          = var.vpc_id
  backend_subnets = var.subnet_ids
}
output "vpc_id" { value = var.vpc_id }`)
	configure := func(cidr, owner string) {
		w.Config(fmt.Sprintf(`
resource "rfs_stack" "network" {
  name          = "network"
  template_body = file("network.hcl")
  vars          = { cidr = %q, owner = %q }
}
resource "rfs_stack" "service" {
  count         = %d
  name          = "service-${count.index}"
  template_body = file("service.hcl")
  vars          = { vpc_id = rfs_stack.network.outputs.vpc_id, subnet_ids = rfs_stack.network.outputs.subnet_ids }
}`, cidr, owner, dependents))
	}
	deploymentsIn := func(apply func()) int {
		before := len(m.Runs(rfsmock.Deployment))
		apply()
		return len(m.Runs(rfsmock.Deployment)) - before
	}
	configure("10.0.0.0/16", "ada")
	w.Apply()
	first, _ := m.Stack("network")

	configure("10.0.0.0/16", "grace")
	if got := deploymentsIn(func() { w.Apply().Says("Plan: 0 to add, 1 to change, 0 to destroy") }); got != 1 {
		t.Errorf("retagging made %d deployments, want 1", got)
	}

	configure("10.1.0.0/16", "grace")
	if got := deploymentsIn(func() { w.Apply() }); got != dependents+1 {
		t.Errorf("replacing the VPC made %d deployments, want %d", got, dependents+1)
	}
	network, _ := m.Stack("network")
	for _, stack := range m.Stacks() {
		id := string(stack.Outputs["vpc_id"])
		if id != string(network.Outputs["vpc_id"]) || id == string(first.Outputs["vpc_id"]) || len(stack.Plans) > 0 {
			t.Errorf("%s has the VPC %s and %d previews", stack.Name, id, len(stack.Plans))
		}
	}
	w.ExpectNoChanges()
}

// randomNetwork is a template whose every part can be edited in a way that matters to its outputs.
type randomNetwork struct {
	cidr, tag, subnets, name, label int
	moved, extra, secret            bool
}

func (n *randomNetwork) edit(random *rand.Rand) {
	edits := []func(){
		func() { n.cidr++ },
		func() { n.tag++ },
		func() { n.tag++ },
		func() { n.subnets = random.IntN(3) },
		func() { n.name, n.moved = n.name+1, random.IntN(2) == 0 },
		func() { n.label++ },
		func() { n.extra = !n.extra },
		func() { n.secret = !n.secret },
	}
	edits[random.IntN(len(edits))]()
}

func (n *randomNetwork) String() string {
	text := strings.ReplaceAll(fmt.Sprintf(rfsProviders+`
resource "huaweicloud_vpc" "NAME" {
  cidr = "10.%d.0.0/16"
  name = "tag-%d"
}
resource "huaweicloud_vpc_subnet" "zone" {
  count  = %d
  vpc_id = huaweicloud_vpc.NAME.id
}
locals { label = "v%d-${huaweicloud_vpc.NAME.id}" }
output "vpc_id" { value = huaweicloud_vpc.NAME.id }
output "subnet_ids" { value = huaweicloud_vpc_subnet.zone[*].id }
output "label" { value = { text = local.label, none = null } }
output "name" { value = huaweicloud_vpc.NAME.name }
output "maybe_secret" {
  value     = huaweicloud_vpc.NAME.id
  sensitive = %t
}
`, n.cidr, n.tag, n.subnets, n.label, n.secret), "NAME", fmt.Sprint("v", n.name))
	if n.moved {
		text += fmt.Sprintf("moved {\n  from = huaweicloud_vpc.v%d\n  to = huaweicloud_vpc.v%d\n}\n", n.name-1, n.name)
	}
	if n.extra {
		text += `output "extra" { value = [for subnet in huaweicloud_vpc_subnet.zone : subnet.id] }`
	}
	return text
}

// Terraform itself fails an apply whose plan or result is inconsistent. The follower shows that no output which was
// planned as known was stale.
func TestRandomTemplateEditsKeepPlansAndResultsConsistent(t *testing.T) {
	t.Parallel()
	const pairs, rounds = 4, 6
	random := rand.New(rand.NewPCG(2027, 1))
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	w.Config(fmt.Sprintf(`
resource "rfs_stack" "network" {
  count         = %d
  name          = "network-${count.index}"
  template_body = file("network-${count.index}.hcl")
}
resource "terraform_data" "follower" {
  count = length(rfs_stack.network)
  input = { for name, value in rfs_stack.network[count.index].outputs : name => jsonencode(value) }
}
output "followed" { value = terraform_data.follower[*].output }`, pairs))

	networks := make([]randomNetwork, pairs)
	for round := range rounds {
		for i := range networks {
			for range 1 + random.IntN(2) {
				networks[i].edit(random)
			}
			w.Write(fmt.Sprintf("network-%d.hcl", i), networks[i].String())
		}
		w.Apply()
		followed, _ := w.Outputs()["followed"].([]any)
		for i := range networks {
			stack, _ := m.Stack(fmt.Sprint("network-", i))
			seen, _ := followed[i].(map[string]any)
			for _, name := range []string{"vpc_id", "subnet_ids", "label", "name"} {
				if want := strings.Join(strings.Fields(string(stack.Outputs[name])), ""); seen[name] != want {
					t.Fatalf("round %d: the follower has %s = %v, and the stack %s, of\n%s", round, name, seen[name],
						want, &networks[i])
				}
			}
		}
	}
	w.ExpectNoChanges()
}
