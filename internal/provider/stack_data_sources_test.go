package provider_test

import (
	"regexp"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

func TestStackDataSources(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying, func(config *rfsmock.Config) { config.PageSize = 2 })
	w := m.Workspace(factory)
	colleague := m.Colleague()
	mustSucceed(t, colleague.CreateStack("empty", rfsmock.Settings{}))
	mustSucceed(t, colleague.CreateStack("network", rfsmock.Settings{
		Description: "Shared", Agencies: map[string]string{"huaweicloud": "admin"},
	}))
	template := vpcTemplate + "resource \"huaweicloud_vpc_subnet\" \"zone\" {\n  for_each = toset(var.zones)\n" +
		"  name = each.key\n}\n"
	mustSucceed(t, colleague.Deploy("network", rfsmock.Content{
		Template: template, VarsBody: "name = \"first\"\nzones = [\"a\", \"b\"]",
	}))
	m.SetRules("broken", failingOn(engine.OpCreate, "first", "the quota is used up"))
	mustFail(t, colleague.Deploy("broken", vpcContent("first")))

	w.Use(m.As(m.AddCredential(rfsmock.Credential{Rights: rfsmock.ReadOnly})))
	w.Write("network.tf.txt", template)
	w.Config(`
data "rfs_stacks" "all" {}
data "rfs_stack" "each" {
  for_each = { for stack in data.rfs_stacks.all.stacks : stack.name => stack.id }
  name     = each.key
  id       = each.value
}
data "rfs_stack_resources" "network" {
  stack_name         = "network"
  include_attributes = true
}
data "rfs_stack_events" "broken" { stack_name = "broken" }
data "rfs_stack_events" "newest" {
  stack_name = "network"
  limit      = 3
}
data "rfs_stack_events" "subnets" {
  stack_name     = "network"
  types          = ["CREATION_COMPLETE", "CREATION_FAILED"]
  resource_types = ["huaweicloud_vpc_subnet"]
}
data "rfs_stack_events" "named" {
  stack_name     = "network"
  resource_names = ["main", "not-for-rfs"]
  limit          = 1
}
output "subnets" { value = sort(data.rfs_stack_events.subnets.events[*].address) }
output "named"   { value = [for event in data.rfs_stack_events.named.events : "${event.address} ${event.type}"] }
locals {
  network   = data.rfs_stack.each["network"]
  resources = { for resource in data.rfs_stack_resources.network.resources : resource.address => resource }
}
output "stacks"    { value = { for stack in data.rfs_stacks.all.stacks : stack.name => stack.status } }
output "network" {
  value = [local.network.description, local.network.agencies, local.network.vars, local.network.outputs.zones]
}
output "template"  { value = local.network.template_body == file("network.tf.txt") }
output "empty"     { value = [for name in ["outputs", "vars", "template_body"] : data.rfs_stack.each["empty"][name]] }
output "resources" { value = data.rfs_stack_resources.network.resources[*].address }
output "vpc" {
  value = [
    local.resources["huaweicloud_vpc.main"].physical_id == local.network.outputs.vpc_id,
    data.rfs_stack_resources.network.attributes[
      index(data.rfs_stack_resources.network.resources[*].address, "huaweicloud_vpc.main")
    ].cidr,
  ]
  sensitive = true
}
output "failed" {
  value = [for event in data.rfs_stack_events.broken.events : event.address if event.type == "CREATION_FAILED"]
}
output "cause" {
  value = anytrue([
    for event in data.rfs_stack_events.broken.events : strcontains(event.message, "the quota is used up")
  ])
}
output "newest" { value = length(data.rfs_stack_events.newest.events) }
`)
	w.Apply()
	outputs := w.Outputs()
	for name, want := range map[string]string{
		"stacks":   `{"broken":"DEPLOYMENT_FAILED","empty":"CREATION_COMPLETE","network":"DEPLOYMENT_COMPLETE"}`,
		"network":  `["Shared",{"huaweicloud":"admin"},{"name":"first","zones":["a","b"]},["a","b"]]`,
		"template": `true`,
		"empty":    `[{},{},null]`,
		"resources": `["huaweicloud_vpc.main",` +
			`"huaweicloud_vpc_subnet.zone[\"a\"]","huaweicloud_vpc_subnet.zone[\"b\"]"]`,
		"vpc":     `[true,"10.0.0.0/16"]`,
		"failed":  `["huaweicloud_vpc.main"]`,
		"cause":   `true`,
		"newest":  `3`,
		"subnets": `["huaweicloud_vpc_subnet.zone[\"a\"]","huaweicloud_vpc_subnet.zone[\"b\"]"]`,
		"named":   `["huaweicloud_vpc.main CREATION_COMPLETE"]`,
	} {
		expectEncoding(t, name, outputs[name], want)
	}
	filters := map[string]bool{}
	for _, request := range m.Requests("ListStackEvents") {
		filters[request.URL.Query().Get("filter")] = true
	}
	expectEncoding(t, "the filters that RFS was sent", filters,
		`{"":true,"event_type==CREATION_COMPLETE|event_type==CREATION_FAILED,`+
			`resource_type==huaweicloud_vpc_subnet":true}`)

	w.Config(`
data "rfs_stack_events" "misspelt" {
  stack_name     = "network"
  types          = ["error"]
  resource_names = ["huaweicloud_vpc.main"]
}`)
	w.Run("validate").Fails("CREATION_FAILED", "not its address")

	w.Config(`
data "rfs_stack" "absent" { name = "absent" }
data "rfs_stack_events" "other" {
  stack_name = "network"
  stack_id   = "00000000-0000-4000-8000-000000000001"
}`)
	w.TryApply().Fails("RF.10013001", "RF.10011015")
}

func TestStackEventsOfTheDeploymentThatAnErrorNames(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	mustSucceed(t, m.Colleague().Deploy("network", vpcContent("first")))
	m.SetRules("", failingOn(engine.OpUpdate, "second", "the name is reserved"))
	w.Config(vpcStack("network", "second") + importStack("network", "network"))
	failed := w.TryApply().Fails()
	id := regexp.MustCompile(`deployment id (\S+)`).FindStringSubmatch(failed.Output)[1]

	reader := m.Workspace(factory)
	reader.Config(`
data "rfs_stack_events" "failed" {
  stack_name    = "network"
  deployment_id = "` + id + `"
}
output "types" {
  value = [for event in data.rfs_stack_events.failed.events : event.type if strcontains(event.type, "_")]
}`)
	reader.Apply()
	expectEncoding(t, "events", reader.Outputs()["types"], `["UPDATE_FAILED","UPDATE_IN_PROGRESS"]`)
}

func TestStackDataSourcesWithholdCausesThatMayQuoteASecret(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying, func(config *rfsmock.Config) { config.Readings = rfsmock.Readings{} })
	m.SetRules("", failingOn(engine.OpCreate, "admin", "the password pl4nted is too weak"))
	theirs := rfsmock.Content{Template: loginTemplate, Vars: map[string]string{"name": "admin", "password": "pl4nted"}}
	mustFail(t, m.Colleague().Deploy("login", theirs))
	w := m.Workspace(factory)
	w.Config(`
data "rfs_stack" "login" { name = "login" }
data "rfs_stack_events" "login" {
  for_each       = { by_default = null, on_request = true }
  stack_name     = "login"
  include_causes = each.value
}
data "rfs_stack_events" "filtered" {
  stack_name = "login"
  types      = ["LOG", "CREATION_IN_PROGRESS"]
}
output "logs" { value = alltrue([
  for event in data.rfs_stack_events.filtered.events : startswith(event.message, "(withheld") if event.type == "LOG"
]) }
locals { cause = "the password (sensitive value) is too weak" }
output "vars"   { value = data.rfs_stack.login.vars }
output "status" { value = strcontains(data.rfs_stack.login.status_message, local.cause) }
output "events" {
  value = {
    for key, data in data.rfs_stack_events.login : key => strcontains(join(" ", data.events[*].message), local.cause)
  }
}`)
	w.Apply()
	expectEncoding(t, "what is shown", w.Outputs(),
		`{"events":{"by_default":false,"on_request":true},"logs":true,"status":true,"vars":{"name":"admin"}}`)
}
