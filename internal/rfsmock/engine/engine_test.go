package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// A stack carries the state from one run to the next, as the service does.
type stack struct {
	*testing.T
	engine.Input
	engine *engine.Engine
}

var rfsProviders = requiring("huaweicloud", officialSource, ">= 1.40.0")

func newStack(t *testing.T, template string) *stack {
	t.Helper()
	cli, err := engine.ChooseCLI(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	e, err := engine.New(cli.Path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	if strings.Contains(template, `"huaweicloud_`) && !strings.Contains(template, "required_providers") {
		template += "\n" + rfsProviders
	}
	return &stack{T: t, engine: e, Input: engine.Input{Files: mainFile(template), Seed: t.Name()}}
}

func mainFile(text string) map[string][]byte {
	if strings.HasPrefix(text, "{") {
		return map[string][]byte{"main.tf.json": []byte(text)}
	}
	return map[string][]byte{"main.tf": []byte(text)}
}

func (s *stack) edit(from, to string) {
	s.Helper()
	if !strings.Contains(string(s.Files["main.tf"]), from) {
		s.Fatalf("the template has no %q", from)
	}
	s.Files = mainFile(strings.ReplaceAll(string(s.Files["main.tf"]), from, to))
}

func (s *stack) try(run func(context.Context, engine.Input) (*engine.Result, error)) *engine.Result {
	s.Helper()
	result, err := run(s.Context(), s.Input)
	if err != nil {
		s.Fatal(err)
	}
	s.State = result.State
	return result
}

func (s *stack) apply() *engine.Result {
	s.Helper()
	result := s.try(s.engine.Apply)
	if result.Failure != nil {
		s.Fatal(result.Failure)
	}
	return result
}

func (s *stack) destroy() {
	s.Helper()
	if result := s.try(s.engine.Destroy); result.Failure != nil || len(result.Resources) > 0 {
		s.Fatalf("destroy left %v: %v", result.Resources, result.Failure)
	}
}

// expectPlan compares a plan with lines such as "update a.b: name tags", in which "!" marks what forces replacement.
func (s *stack) expectPlan(want ...string) *engine.Plan {
	s.Helper()
	plan, err := s.engine.Plan(s.Context(), s.Input)
	if err != nil || plan.Failure != nil {
		s.Fatal(err, plan)
	}
	var got []string
	for _, drift := range plan.Drift {
		got = append(got, "drift "+describe(drift))
	}
	for _, change := range plan.Changes {
		if !change.Actions.NoOp() {
			got = append(got, describe(change))
		}
	}
	expect(s.T, got, want)
	return plan
}

func describe(change engine.Change) string {
	words := []string{strings.Trim(fmt.Sprint(change.Actions), "[]"), change.String() + ":"}
	for _, attribute := range change.Attributes {
		switch {
		case attribute.ForcesReplacement:
			words = append(words, attribute.Name+"!")
		case attribute.Changed() && change.Actions.Update():
			words = append(words, attribute.Name)
		}
	}
	return strings.Join(words, " ")
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func outputs(result *engine.Result) map[string]string {
	values := map[string]string{}
	for _, output := range result.Outputs {
		values[output.Name] = string(output.Value)
	}
	return values
}

func ids(result *engine.Result) map[string]string {
	byAddress := map[string]string{}
	for _, resource := range result.Resources {
		byAddress[resource.String()] = resource.ID
	}
	return byAddress
}

func events(result *engine.Result) (lines []string) {
	for _, event := range result.Events {
		if event.Resource.Type == "" {
			lines = append(lines, event.Message)
		} else {
			lines = append(lines, fmt.Sprint(event.Kind, " ", event.Action, " ", event.Resource))
		}
	}
	return lines
}

const network = `
terraform {
  required_version = "= 1.5.2"
  required_providers {
    huaweicloud = { source = "huawei.com/provider/huaweicloud", version = "1.41.0" }
  }
}
provider "huaweicloud" { region = "cn-north-4" }
resource "huaweicloud_vpc" "main" {
  name = "main"
  cidr = "10.0.0.0/16"
  tags = { team = "a" }
}
resource "huaweicloud_vpc_subnet" "app" {
  for_each = toset(["a"])
  name     = "app"
  vpc_id   = huaweicloud_vpc.main.id
  timeouts {}
}
`

const (
	vpc    = "huaweicloud_vpc.main"
	subnet = `huaweicloud_vpc_subnet.app["a"]`
)

func TestLifeOfAStack(t *testing.T) {
	t.Parallel()
	s := newStack(t, network)
	plan := s.expectPlan("create "+vpc+":", "create "+subnet+":")
	expect(t, plan.Changes[0].Provider, "huawei.com/provider/huaweicloud")
	expect(t, plan.Changes[0].Attributes[:2], []engine.AttributeChange{
		{Name: "cidr", After: json.RawMessage(`"10.0.0.0/16"`)}, {Name: "id", Unknown: true},
	})

	created := s.apply()
	expect(t, events(created), []string{
		"apply_start create " + vpc, "apply_complete create " + vpc,
		"apply_start create " + subnet, "apply_complete create " + subnet,
		"Apply complete! Resources: 2 added, 0 changed, 0 destroyed.",
	})
	expect(t, created.Events[1].IDValue, ids(created)[vpc])
	if err := uuid.Validate(ids(created)[vpc]); err != nil {
		t.Error(err)
	}

	s.edit(`tags = { team = "a" }`, "")
	s.expectPlan("update " + vpc + ": tags")
	expect(t, ids(s.apply()), ids(created))

	s.edit("10.0.", "10.1.")
	plan = s.expectPlan("delete create "+vpc+": cidr!", "delete create "+subnet+": vpc_id!")
	expect(t, plan.Changes[0].Reason, "replace_because_cannot_update")
	expect(t, plan.Changes[0].ID, ids(created)[vpc])

	s.Files = mainFile(`resource "terraform_data" "marker" { input = 1 }`)
	s.expectPlan("delete "+vpc+":", "delete "+subnet+":", "create terraform_data.marker:")
	s.apply()
	s.destroy()
}

func TestIDsAreDistinctAndRepeatable(t *testing.T) {
	t.Parallel()
	s := newStack(t, `resource "huaweicloud_vpc_eip" "twin" { count = 2 }`)
	deploy := func(seed string) []string {
		s.Seed = seed
		result := s.apply()
		return slices.Sorted(slices.Values([]string{result.Resources[0].ID, result.Resources[1].ID}))
	}
	first := deploy("a")
	s.Rules.Drift = []engine.Drift{{Vanished: true}}
	recreated := deploy("a")
	s.State = nil
	otherStack := deploy("b")
	if all := slices.Concat(first, recreated, otherStack); len(slices.Compact(slices.Sorted(slices.Values(all)))) != 6 {
		t.Errorf("ids repeat: %v", all)
	}
	s.State = nil
	expect(t, deploy("a"), first)
}

func TestValuesSurviveFromVariablesToOutputs(t *testing.T) {
	t.Parallel()
	s := newStack(t, `
variable "big" { type = number }
variable "text" { type = string }
variable "password" { sensitive = true }
resource "huaweicloud_rds_instance" "db" {
  size = var.big
  db { password = var.password }
}
output "big" {
  description = "A large number"
  value       = tolist([huaweicloud_rds_instance.db.size])
}
output "password" {
  sensitive = true
  value     = var.password
}
output "text" { value = var.text }`)
	s.VarFiles = []string{"big = 123456789012345678901234567890\ntext = 1", `password = "hunter2"`}
	s.StringVars = map[string]string{"text": "${x} 说明"}
	result := s.apply()
	expect(t, result.Outputs, []engine.Output{
		{
			Name:        "big",
			Description: "A large number",
			Type:        []byte(`["list","number"]`),
			Value:       []byte("[123456789012345678901234567890]"),
		},
		{Name: "password", Type: []byte(`"string"`), Value: []byte(`"hunter2"`), Sensitive: true},
		{Name: "text", Type: []byte(`"string"`), Value: []byte(`"${x} 说明"`)},
	})
	expect(t, result.Resources[0].Attributes[0], engine.Attribute{
		Name: "db", Value: []byte(`[{"password":"hunter2"}]`), Sensitive: true,
	})
	s.expectPlan()

	s.VarFiles[1] = `password = "other"`
	plan := s.expectPlan("update huaweicloud_rds_instance.db: db")
	if db := plan.Changes[0].Attributes[0]; !db.BeforeSensitive || !db.AfterSensitive || !plan.ChangesOutputs {
		t.Errorf("got %+v", plan)
	}
}

func TestModules(t *testing.T) {
	t.Parallel()
	const source = "rf://rfs.cn-north-4.myhuaweicloud.com/private/0123/network?version==1.0.0"
	s := newStack(t, `
module "site" {
  source = "./modules/site/"
  count  = 1
}
output "gateway" { value = can(cidrhost("${module.site[0].subnet.gateway_ip}/32", 0)) }`)
	s.Files["modules/site/main.tf"] = []byte(`
module "net" { source = "` + source + `" }
output "subnet" { value = module.net.subnet }`)
	expect(t, engine.ModuleSources(s.Files), []string{source})
	expect(t, s.try(s.engine.Apply).Failure.Error(),
		`Module not found, on modules/site/main.tf line 2: There is no private module at "`+source+`".`)

	s.Modules = map[string]map[string][]byte{source: {
		"main.tf": []byte(`
module "inner" { source = "./inner" }
output "subnet" { value = module.inner.subnet }`),
		"inner/main.tf": []byte(rfsProviders + `
resource "huaweicloud_vpc_subnet" "s" {}
output "subnet" { value = huaweicloud_vpc_subnet.s }`),
	}}
	result := s.apply()
	expect(t, result.Resources[0].String(), "module.site[0].module.net.module.inner.huaweicloud_vpc_subnet.s")
	expect(t, outputs(result)["gateway"], "true")

	s.Modules[source]["main.tf"] = []byte(`output "subnet" { value = file("main.tf") }`)
	refused := s.try(s.engine.Apply)
	expect(t, refused.Failure.Diagnostics[0].Summary, "Unsupported function")
	expect(t, ids(refused), ids(result))
}

func TestImport(t *testing.T) {
	t.Parallel()
	s := newStack(t, network+"import {\n to = "+vpc+"\n id = \"vpc-1\"\n}")
	plan := s.expectPlan("update "+vpc+": cidr name tags", "create "+subnet+":")
	expect(t, plan.Changes[0].Importing, true)
	expect(t, ids(s.apply())[vpc], "vpc-1")
	s.expectPlan()
}

func TestTerraformsErrorsAreFailures(t *testing.T) {
	t.Parallel()
	const badSource = `{"terraform": {"required_providers": {"a": {"source": "a/b/c/d"}}}}`
	for template, want := range map[string]string{
		"\nvariable \"name\" {}":                   "No value for required variable, on main.tf line 2",
		`terraform { required_version = ">= 99" }`: "on main.tf line 1",
		`output "a" { value = huaweicloud_vpc.b }`: "Reference to undeclared resource, on main.tf line 1",
		badSource: "Invalid provider source string, on main.tf.json line 1",
	} {
		s := newStack(t, template)
		plan, err := s.engine.Plan(t.Context(), s.Input)
		if err != nil || !strings.Contains(fmt.Sprint(plan.Failure), want) {
			t.Errorf("%s: got %v, %v; want %q", template, plan, err, want)
		}
	}
}

func TestARunWithTooManyInstancesChangesNothing(t *testing.T) {
	t.Parallel()
	s := newStack(t, `resource "terraform_data" "a" { count = 1 }`)
	before := s.apply()
	s.edit("count = 1", "count = 1025")
	const want = "Too many instances, with terraform_data.a: count and for_each may make 1024."
	plan, err := s.engine.Plan(t.Context(), s.Input)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, fmt.Sprint(plan.Failure), want)
	after := s.try(s.engine.Apply)
	expect(t, fmt.Sprint(after.Failure), want)
	expect(t, after.Resources, before.Resources)
}

func TestOnlyConfigurationReachesTerraform(t *testing.T) {
	t.Setenv("TF_VAR_name", "from the environment")
	temp := t.TempDir()
	s := newStack(t, "variable \"name\" { default = \"default\" }\noutput \"name\" { value = var.name }")
	s.Files["terraform.tfvars"] = []byte(`name = "from a file"`)
	s.Files["main.tofu"] = []byte(`output "name" { value = "unchecked" }`)
	s.Files["../outside.tf"] = nil
	t.Setenv("TMPDIR", filepath.Dir(temp)) // short enough for a socket
	expect(t, outputs(s.apply()), map[string]string{"name": `"default"`})
	if left, err := os.ReadDir(filepath.Dir(temp)); err != nil || len(left) != 1 {
		t.Errorf("the run left %v, %v", left, err)
	}
}

func TestCancellingAndClosing(t *testing.T) {
	t.Parallel()
	s := newStack(t, network)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.engine.Apply(ctx, s.Input); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}

	ended := make(chan error)
	go func() {
		var err error
		for err == nil {
			_, err = s.engine.Apply(t.Context(), s.Input)
		}
		ended <- err
	}()
	s.expectPlan("create "+vpc+":", "create "+subnet+":") // by now the other runs are under way
	s.engine.Close()
	if err := <-ended; !errors.Is(err, engine.ErrClosed) {
		t.Errorf("closed: got %v", err)
	}
}
