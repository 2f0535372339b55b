package engine_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/official"
)

// startProvider fails the test if the provider tries to make a request.
func startProvider(t *testing.T, path string) *official.Provider {
	t.Helper()
	provider, err := official.Start(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := provider.Close(); err != nil {
			t.Error(err)
		}
	})
	return provider
}

func bridgedStack(t *testing.T, template string) *stack {
	t.Helper()
	s := newStack(t, template)
	s.Provider = startProvider(t, os.Args[0])
	return s
}

// expectRefusal plans an edited template, and then undoes the edit.
func (s *stack) expectRefusal(from, to, want string) {
	s.Helper()
	before := s.Files
	s.edit(from, to)
	plan, err := s.engine.Plan(s.Context(), s.Input)
	if err != nil || !strings.Contains(fmt.Sprint(plan.Failure), want) {
		s.Errorf("with %s: got %v, %v; want %q", to, plan, err, want)
	}
	s.Files = before
}

const shop = `
provider "huaweicloud" {
  region     = "cn-north-4"
  access_key = "the user's"
}
resource "huaweicloud_vpc" "main" {
  name = "main"
  cidr = "10.0.0.0/16"
  tags = { type = "shop" }
}
resource "huaweicloud_rds_instance" "orders" {
  vpc_id = huaweicloud_vpc.main.id
  db { version = "5.7" }
}
output "database" {
  value = "${huaweicloud_rds_instance.orders.private_ips[1]}:${huaweicloud_rds_instance.orders.db[0].port}"
}
output "mode" { value = huaweicloud_rds_instance.orders.mode }
`

const database = "huaweicloud_rds_instance.orders"

// expectProvidersOwnRules tells a story that an inferred schema would get wrong.
func expectProvidersOwnRules(s *stack) {
	s.Helper()
	s.expectRefusal(`name = "main"`, `names = "main"`, `An argument named "names" is not expected here`)
	s.expectRefusal(`"huaweicloud_rds_instance"`, `"huaweicloud_rsd_instance"`, "Invalid resource type")
	s.expectRefusal("10.0.0.0/16", "10.0.0.0", "with huaweicloud_vpc.main, on main.tf line 8")
	created := s.apply()
	expect(s.T, s.expectPlan().ChangesOutputs, false)

	s.edit("10.0.0.0/16", "10.0.0.0/12")
	s.edit(`"5.7"`, `"8.0"`)
	plan := s.expectPlan("delete create "+database+": db!", "update "+vpc+": cidr")
	expect(s.T, plan.Changes[0].Reason, "replace_because_cannot_update")
	changed := s.apply()
	expect(s.T, ids(changed)[vpc], ids(created)[vpc])
	expect(s.T, ids(changed)[database] == ids(created)[database], false)
}

func TestTheProvidersBinaryValidatesAndPlans(t *testing.T) {
	t.Parallel()
	s := bridgedStack(t, shop)
	expectProvidersOwnRules(s)

	provider := s.Provider
	s.Provider = nil
	s.expectRefusal("main", "main", "The stack was deployed with -provider")
	s.Provider = provider
	s.Files = mainFile(rfsProviders)
	expect(t, len(s.apply().Resources), 0)
}

func TestRulesAndImportsWorkThroughTheBridge(t *testing.T) {
	t.Parallel()
	s := bridgedStack(t, shop+"import {\n to = "+vpc+"\n id = \"vpc-1\"\n}")
	theDatabase := engine.Selector{Type: "huaweicloud_rds_instance"}
	s.Rules.Fail = []engine.Fail{{Selector: theDatabase, On: engine.OpCreate, Message: "sold out"}}
	expect(t, ids(s.try(s.engine.Apply)), map[string]string{vpc: "vpc-1"})
	s.Rules.Fail = nil
	deployed := s.apply()
	expect(t, outputs(deployed)["mode"], `"single"`)
	expect(t, deployed.Resources[1].Attributes[4], engine.Attribute{Name: "tags", Value: []byte(`{"type":"shop"}`)})

	s.Rules.Drift = []engine.Drift{{Selector: theVPC, Set: map[string]any{"tags": map[string]string{"type": "z"}}}}
	s.expectPlan("drift update "+vpc+": tags", "update "+vpc+": tags")
	s.Rules = engine.Rules{Replace: []engine.Replace{{Selector: theVPC, Attributes: []string{"name"}}}}
	s.edit(`name = "main"`, `name = "core"`)
	s.expectPlan("delete create "+database+": vpc_id!", "delete create "+vpc+": name!")
}

func TestEachProviderBlockHasItsOwnSettings(t *testing.T) {
	t.Parallel()
	s := bridgedStack(t, `
provider "huaweicloud" {
  alias            = "replacing"
  enable_force_new = true
}
resource "huaweicloud_quirk" "a" { does = "this" }
resource "huaweicloud_quirk" "b" {
  provider = huaweicloud.replacing
  does     = "that"
}`)
	s.apply()
	s.expectRefusal(`"this"`, `"more"`, "does can't be updated")
	s.expectRefusal(`"this"`, `"crash"`, "the official provider crashed: panic: out of order")
	s.edit(`"that"`, `"more"`)
	s.expectPlan("delete create huaweicloud_quirk.b: does!")
}

func TestInventedValuesSuitTheArgumentsThatTakeThem(t *testing.T) {
	t.Parallel()
	s := bridgedStack(t, `
resource "huaweicloud_quirk" "a" {
  does = "this"
  note = ""
}
resource "huaweicloud_quirk" "b" {
  does   = "that"
  parent = huaweicloud_quirk.a.id
}
output "notes" { value = [huaweicloud_quirk.a.note == "", huaweicloud_quirk.b.note == ""] }`)
	expect(t, outputs(s.apply())["notes"], "[true,false]")
	s.expectPlan()
}

func TestARequestOfTheProviderIsRefusedAndReported(t *testing.T) {
	t.Parallel()
	s := newStack(t, `resource "huaweicloud_quirk" "a" { does = "this" }`)
	var err error
	if s.Provider, err = official.Start(t.Context(), os.Args[0]); err != nil {
		t.Fatal(err)
	}
	s.expectRefusal("this", "call", "403 Forbidden")
	if err := s.Provider.Close(); !strings.Contains(fmt.Sprint(err), "a request was bound for 127.0.0.1") {
		t.Errorf("got %v", err)
	}
}

func TestDataSourcesSuitTheirUse(t *testing.T) {
	t.Parallel()
	const template = `
variable "kind" {}
data "huaweicloud_clusters" "all" { name = "shop" }
locals {
  cluster = one([for c in data.huaweicloud_clusters.all.clusters : c if c.kind == var.kind])
  config  = jsondecode(base64decode(local.cluster.config))
}
output "usable" {
  value = [
    local.config.users[1].user.token != "", cidrhost(local.cluster.range, 1) != "",
    split(":", local.cluster.urn)[3] != "", local.cluster.nodes > 0,
  ]
}`
	for name, s := range map[string]*stack{"inferred": newStack(t, template), "bridged": bridgedStack(t, template)} {
		s.VarFiles = []string{`kind = "turbo"`}
		expect(t, name+outputs(s.apply())["usable"], name+"[true,true,true,true]")
	}
}
