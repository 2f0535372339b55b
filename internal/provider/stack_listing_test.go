package provider_test

import (
	"slices"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// expectListingHeld checks that a new stack got what its changes list, and reports whether they list anything.
func expectListingHeld(t *testing.T, m *acctest.Mock, w *acctest.Workspace, resource string) (listed bool) {
	t.Helper()
	stack := w.State()[resource].Attributes
	changes, listed := stack["changes"].([]any)
	var addresses, created []string
	for _, change := range changes {
		addresses = append(addresses, change.(map[string]any)["address"].(string))
	}
	for _, run := range m.Runs(rfsmock.Deployment) {
		if run.Stack == stack["name"] {
			created = append(created, run.Created...)
		}
	}
	slices.Sort(created)
	if listed && !slices.Equal(addresses, created) {
		t.Errorf("%s listed %q, and created %q", resource, addresses, created)
	}
	return listed
}

func TestTheFirstPlanListsWhatEachStackOfAChainCreates(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	w.Config(firstChain.text() +
		stackBlock("unsure", bodyArgument(keyedTemplate), "vars = { dbs = [rfs_stack.database.id] }"))
	w.Use(m.As(m.AddCredential(rfsmock.Credential{Rights: rfsmock.ReadOnly})))
	w.Plan().Says(`Inside new stack "network": 3 to add`, `+ huaweicloud_vpc_subnet.zone["web"]`,
		`Inside new stack "database": 3 to add`, `+ huaweicloud_obs_bucket.backup["west"]`,
		`+ address = "huaweicloud_compute_instance.web[1]"`,
		`Inside new stack "unsure": at least 0 to add`, "+ huaweicloud_rds_instance.db[*]")

	w.Use(m.Service)
	w.Apply()
	for _, name := range []string{"network", "database", "servers", "unsure"} {
		if !expectListingHeld(t, m, w, "rfs_stack."+name) {
			t.Errorf("%s has no changes", name)
		}
	}
}

func TestABrokenTemplateStopsTheFirstPlanOfAChain(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	const late = "rfs_stack.network.outputs.vpc_id"
	const (
		typo        = vpcTemplate + `output "a" { value = local.nmae }`
		noSubnet    = `vars = { place = { subnet_id = "", replicas = [` + late + "] } }"
		misspeltKey = `protected_resources = ["*.db[\"Prod\"]"]`
	)
	w.Config(vpcStack("network", "first") +
		stackBlock("typo", bodyArgument(typo), "vars = { name = "+late+" }") +
		stackBlock("invalid", bodyArgument(chainDatabase), noSubnet) +
		stackBlock("misspelt", bodyArgument(keyedTemplate), `vars = { dbs = ["prod"] }`, misspeltKey) +
		stackBlock("banned", bodyArgument(rfsProviders+`resource "huaweicloud_kps_keypair" "a" {}`)))
	w.TryApply().Fails("local.nmae is not declared", "var.place is not valid: A subnet is needed.", "protects nothing",
		`RFS may refuse the template of stack "banned"`, "template_body:6: RFS does not allow the resource type")
	expectDeployments(t, m, map[string]int{})
}

func TestASetWithUnknownElementsHasNeitherLengthNorOrderYet(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	w.Write("shop.hcl", rfsProviders+`
variable "names" { type = list(string) }
resource "huaweicloud_vpc" "each" { count = length(var.names) }`)
	w.Config(shop(`vars = { names = toset(["a", terraform_data.late.output]) }`) +
		`resource "terraform_data" "late" { input = "a" }`)
	w.Apply().Says("+ huaweicloud_vpc.each[*]")
}

func TestANewStackIsCreatedWhenPreviewsTurnOutToBeOff(t *testing.T) {
	t.Parallel()
	const off = "preview_changes = terraform_data.late.output"
	cases := map[string]struct{ provider, stack string }{"provider": {provider: off}, "stack": {stack: off}}
	for name, settings := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := acctest.StartMock(t)
			w := m.Workspace(factory)
			w.Use(m.Service, settings.provider)
			w.Write("shop.hcl", shopTemplate)
			w.Config(shop(settings.stack) + `resource "terraform_data" "late" { input = false }`)
			w.Apply().Says(`Inside new stack "shop"`)
		})
	}
}
