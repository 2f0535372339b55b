package provider_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

const rfsProviders = `terraform {
  required_providers {
    huaweicloud = { source = "huawei.com/provider/huaweicloud" }
  }
}
`

const vpcTemplate = rfsProviders + `
variable "name" {
  type = string
}
variable "zones" {
  type    = list(string)
  default = ["a"]
}
variable "mtu" {
  type    = number
  default = 1500
}

resource "huaweicloud_vpc" "main" {
  name = var.name
  cidr = "10.0.0.0/16"
}

output "vpc_id" {
  value = huaweicloud_vpc.main.id
}
output "name" {
  value = var.name
}
output "zones" {
  value = var.zones
}
`

// loginTemplate has a required sensitive variable, which reaches a resource and a sensitive output.
const loginTemplate = rfsProviders + `
variable "name" {
  type = string
}
variable "password" {
  type      = string
  sensitive = true
}

resource "huaweicloud_rds_account" "admin" {
  name     = var.name
  password = var.password
}

output "name" {
  value = var.name
}
output "login" {
  value     = "${var.name}:${var.password}"
  sensitive = true
}
`

const networkNameOutput = `output "name" { value = rfs_stack.network.outputs.name }`

// blamesProvider is in Terraform's own error for an apply that differs from its plan.
const blamesProvider = "bug in the provider"

// replaying lets stacks with the same content share one run of the mock's CLI.
func replaying(config *rfsmock.Config) { config.Replay = true }

func hclQuoted(text string) string {
	return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
}

// stackBlock is an rfs_stack whose label is its name.
func stackBlock(name string, arguments ...string) string {
	return fmt.Sprintf("resource \"rfs_stack\" %q {\n  name = %[1]q\n  %s\n}\n", name, strings.Join(arguments, "\n  "))
}

func bodyArgument(template string) string { return "template_body = " + hclQuoted(template) }

// vpcStack deploys vpcTemplate.
func vpcStack(name, vpcName string, arguments ...string) string {
	content := []string{bodyArgument(vpcTemplate), fmt.Sprintf("vars = { name = %q }", vpcName)}
	return stackBlock(name, append(content, arguments...)...)
}

func vpcContent(vpcName string) rfsmock.Content {
	return rfsmock.Content{Template: vpcTemplate, VarsBody: fmt.Sprintf("name = %q\n", vpcName)}
}

// lateValue is a terraform_data whose output is unknown until apply, again whenever trigger changes. input is HCL.
func lateValue(label, input string, trigger any) string {
	const block = "resource \"terraform_data\" %q {\n  input = %s\n  triggers_replace = %#v\n}\n"
	return fmt.Sprintf(block, label, input, trigger)
}

func importStack(name, id string) string {
	return fmt.Sprintf("import {\n  to = rfs_stack.%s\n  id = %q\n}\n", name, id)
}

// failingOn makes an operation fail on the resources that have the given name.
func failingOn(operation engine.Operation, name, message string) engine.Rules {
	failure := engine.Fail{On: operation, Message: message}
	failure.Where = map[string]string{"name": name}
	return engine.Rules{Fail: []engine.Fail{failure}}
}

func failingToCreate(resourceType, message string) engine.Rules {
	return engine.Rules{
		Fail: []engine.Fail{{Selector: engine.Selector{Type: resourceType}, On: engine.OpCreate, Message: message}},
	}
}

func mustSucceed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustFail(t *testing.T, err error) {
	t.Helper()
	if err == nil {
		t.Fatal("the call was meant to fail")
	}
}

func heldStack(t *testing.T, m *acctest.Mock, name string) rfsmock.Stack {
	t.Helper()
	stack, exists := m.Stack(name)
	if !exists {
		t.Fatalf("RFS holds no stack %q", name)
	}
	return stack
}

// expectDeployments checks which stacks there are, and how often each has been deployed.
func expectDeployments(t *testing.T, m *acctest.Mock, want map[string]int) {
	t.Helper()
	got := map[string]int{}
	for _, stack := range m.Stacks() {
		got[stack.Name] = stack.Deployments
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("deployments (-want +got):\n%s", diff)
	}
}

func expectCalls(t *testing.T, m *acctest.Mock, want map[string]int) {
	t.Helper()
	// Where RFS refuses the stamp, the provider repeats the call without it. That counts as one call.
	stampRefused := func(request rfsmock.Request) bool { return request.Code == "RF.10011051" }
	for operation, count := range want {
		if got := len(slices.DeleteFunc(m.Requests(operation), stampRefused)); got != count {
			t.Errorf("%s was called %d times, want %d", operation, got, count)
		}
	}
}

func expectNoDeployment(t *testing.T, m *acctest.Mock) {
	t.Helper()
	expectCalls(t, m, map[string]int{
		"DeployStack": 0, "ApplyExecutionPlan": 0, "DeleteStack": 0, "DeleteStackEnhanced": 0,
	})
}

// expectDeleted checks all that RFS has deleted or replaced so far.
func expectDeleted(t *testing.T, m *acctest.Mock, want ...string) {
	t.Helper()
	var deleted []string
	for _, run := range m.Runs() {
		deleted = append(deleted, run.Deleted...)
	}
	slices.Sort(deleted)
	if !slices.Equal(deleted, want) {
		t.Fatalf("RFS has deleted %q, want %q", deleted, want)
	}
}

// expectEncoding compares a value with compact JSON text, whose keys are sorted.
func expectEncoding(t *testing.T, what string, got any, want string) {
	t.Helper()
	text, err := json.Marshal(got)
	if err != nil || string(text) != want {
		t.Errorf("%s:\n got %s (%v)\nwant %s", what, text, err, want)
	}
}

// plannedActions gives the actions of each resource that a plan changes, such as "delete,create".
func plannedActions(plan *acctest.SavedPlan) map[string]string {
	actions := map[string]string{}
	for _, resource := range plan.JSON().ResourceChanges {
		if resource.Change.Actions.NoOp() {
			continue
		}
		var names []string
		for _, action := range resource.Change.Actions {
			names = append(names, string(action))
		}
		actions[resource.Name] = strings.Join(names, ",")
	}
	return actions
}

// awaitCondition polls the mock for something that a running command brings about.
func awaitCondition(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func awaitDeployment(t *testing.T, m *acctest.Mock, name string) {
	t.Helper()
	awaitCondition(t, "a deployment shows", func() bool {
		stack, _ := m.Stack(name)
		return stack.Status == "DEPLOYMENT_IN_PROGRESS"
	})
}

// awaitPolling returns once a running command waits for a busy stack.
func awaitPolling(t *testing.T, m *acctest.Mock) {
	t.Helper()
	m.ClearRequests()
	awaitCondition(t, "the command waits", func() bool { return len(m.Requests("GetStackMetadata", "ListStacks")) > 4 })
}
