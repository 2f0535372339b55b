package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// The templates of a chain: a network, a database in one of its subnets, and servers that need both.
const (
	chainNetwork = rfsProviders + `
variable "cidr" { type = string }
variable "subnets" { type = set(string) }
variable "owner" { type = string }

resource "huaweicloud_vpc" "main" {
  cidr = var.cidr
  tags = { owner = var.owner }
}
resource "huaweicloud_vpc_subnet" "zone" {
  for_each = var.subnets
  name     = each.key
  vpc_id   = huaweicloud_vpc.main.id
}
output "network" {
  value = {
    vpc_id     = huaweicloud_vpc.main.id
    subnet_ids = { for name, subnet in huaweicloud_vpc_subnet.zone : name => subnet.id }
  }
}
`
	chainDatabase = rfsProviders + `
variable "place" {
  type = object({ subnet_id = string, zone = optional(string, "a"), replicas = set(string) })
  validation {
    condition     = length(var.place.subnet_id) > 0
    error_message = "A subnet is needed."
  }
}
resource "huaweicloud_rds_instance" "main" {
  subnet_id = var.place.subnet_id
}
resource "huaweicloud_obs_bucket" "backup" {
  for_each          = var.place.replicas
  name              = each.key
  availability_zone = var.place.zone
}
output "database_id" { value = huaweicloud_rds_instance.main.id }
output "bucket_id" { value = huaweicloud_obs_bucket.backup["east"].id }
`
	chainServers = `{
  "terraform": {"required_providers": {"huaweicloud": {"source": "huawei.com/provider/huaweicloud"}}},
  "variable": {"subnet_id": {"type": "string"}, "database_id": {"type": "string"}, "bucket_id": {"type": "string"}},
  "resource": {
    "huaweicloud_compute_instance": {
      "web": {"count": 2, "subnet_id": "${var.subnet_id}", "description": "uses \"${var.database_id}\""}
    },
    "huaweicloud_identity_role": {"reader": {"description": "${var.bucket_id}"}}
  }
}`
)

// chain is what a test can edit in the configuration of the chain.
type chain struct {
	cidr, owner, subnets, databaseSubnet, serverSubnet, protection string
}

var firstChain = chain{
	cidr: "10.0.0.0/16", owner: "ops", subnets: "data web", databaseSubnet: "data", serverSubnet: "web",
}

func (c chain) text() string {
	subnet := func(name string) string { return fmt.Sprintf("rfs_stack.network.outputs.network.subnet_ids[%q]", name) }
	network := fmt.Sprintf(`vars = { cidr = %q, owner = %q, subnets = split(" ", %q) }`, c.cidr, c.owner, c.subnets)
	database := fmt.Sprintf(`vars = { place = { subnet_id = %s, replicas = ["east", "west"] } }`,
		subnet(c.databaseSubnet))
	servers := fmt.Sprintf("vars = { subnet_id = %s, database_id = %[2]s.database_id, bucket_id = %[2]s.bucket_id }",
		subnet(c.serverSubnet), "rfs_stack.database.outputs")
	return stackBlock("network", bodyArgument(chainNetwork), network) +
		stackBlock("database", bodyArgument(chainDatabase), c.protection, database) +
		stackBlock("servers", bodyArgument(chainServers), servers)
}

func deployedChain(t *testing.T) (*acctest.Mock, *acctest.Workspace) {
	t.Helper()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	w.Config(firstChain.text())
	w.Apply()
	m.ClearRequests()
	return m, w
}

// expectNoForecast checks that RFS has neither kept nor deployed one.
func expectNoForecast(t *testing.T, m *acctest.Mock) {
	t.Helper()
	for _, stack := range m.Stacks() {
		if held := fmt.Sprint(stack.Content, stack.Plans); strings.Contains(held, "uuid()") {
			t.Fatalf("stack %s has a forecast: %s", stack.Name, held)
		}
	}
}

func TestOnePlanShowsAReplacementAllAlongAChain(t *testing.T) {
	t.Parallel()
	m, w := deployedChain(t)
	edited := firstChain
	edited.cidr, edited.protection = "10.1.0.0/16", protectDatabase
	w.Config(edited.text())
	w.TryApply().Fails("protected_resources forbids", "-/+ "+shopDatabase, "This is a forecast")
	expectNoDeployment(t, m)

	edited.protection = ""
	w.Config(edited.text())
	plan := w.Plan()
	plan.Says(`Inside stack "network": 3 to add, 0 to change, 3 to destroy`, `-/+ huaweicloud_vpc_subnet.zone["data"]`,
		`Forecast for stack "database": at most 1 to add, 0 to change, 1 to destroy`, "-/+ "+shopDatabase,
		`Forecast for stack "servers": at most 2 to add, 0 to change, 2 to destroy`,
		"-/+ huaweicloud_compute_instance.web[1]")
	plan.DoesNotSay("No preview", "+ huaweicloud_obs_bucket", "~ huaweicloud_obs_bucket", "~ huaweicloud_identity_role")
	expectNoForecast(t, m)

	w.Apply(plan.File)
	expectDeleted(t, m, "huaweicloud_compute_instance.web[0]", "huaweicloud_compute_instance.web[1]", shopDatabase,
		"huaweicloud_vpc.main", `huaweicloud_vpc_subnet.zone["data"]`, `huaweicloud_vpc_subnet.zone["web"]`)
	expectNoForecast(t, m)
	w.ExpectNoChanges()
}

func TestAddingASubnetPlansOnlyTheStacksThatChange(t *testing.T) {
	t.Parallel()
	_, w := deployedChain(t)
	edited := firstChain
	edited.subnets, edited.serverSubnet, edited.owner = "app data web", "app", "dev"
	w.Config(edited.text())

	plan := w.Plan()
	plan.Says(`Forecast for stack "servers"`).DoesNotSay("No preview")
	expectEncoding(t, "the stacks that change", plannedActions(plan), `{"network":"update","servers":"update"}`)
	w.Apply(plan.File)
	w.ExpectNoChanges()
}

func TestAnApplyDestroysNoMoreThanItsForecastShowed(t *testing.T) {
	t.Parallel()
	m, w := deployedChain(t)
	edited := firstChain
	edited.subnets, edited.databaseSubnet = "data other web", "other"
	w.Config(edited.text())
	plan := w.Plan()

	m.SetRules("database", engine.Rules{Drift: []engine.Drift{{
		Selector: engine.Selector{Where: map[string]string{"name": "west"}},
		Set:      map[string]any{"availability_zone": "b"},
	}}})
	w.Plan().Says(`-/+ huaweicloud_obs_bucket.backup["west"]`) // That a later plan has shown it does not count.
	w.TryApply(plan.File).Fails("Nothing was deployed", `-/+ huaweicloud_obs_bucket.backup["west"]`).
		DoesNotSay(blamesProvider)
	expectDeleted(t, m)
}

func TestAForecastThatCannotBeMadeIsOnlyAWarning(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	w.Write("shop.hcl", keyedTemplate)
	keep := func(names string) {
		w.Config(shop("vars = { dbs = terraform_data.late.output }") +
			fmt.Sprintf(`resource "terraform_data" "late" { input = %s }`, names))
	}
	keep(`["prod"]`)
	w.Apply()

	t.Log("the keys of for_each are unknown")
	keep(`["prod", "test"]`)
	w.Plan().Says("No preview", "no forecast could be made", "for_each")
	expectNoForecast(t, m)

	for _, rights := range []rfsmock.Rights{rfsmock.ReadOnly, rfsmock.DeployByPlan} {
		m.ClearRequests()
		w.Use(m.As(m.AddCredential(rfsmock.Credential{Rights: rights})))
		w.Plan().Says("No preview", "you may not delete execution plans")
		expectCalls(t, m, map[string]int{"CreateExecutionPlan": 0})
	}
}

func TestAForecastTakesVariablesThatAreWhollyUnknownOrSensitive(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	configure := func(password string) {
		w.Config(stackBlock("login", bodyArgument(loginTemplate), "vars = terraform_data.late.output") +
			fmt.Sprintf(`resource "terraform_data" "late" { input = { name = "admin", password = %q } }`, password))
	}
	configure("first")
	w.Apply()
	configure("second")
	w.Apply().Says(`Forecast for stack "login": at most 0 to add, 1 to change`)
	expectEncoding(t, "the login", heldStack(t, m, "login").Outputs["login"], `"admin:second"`)
}
