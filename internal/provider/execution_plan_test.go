package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// reviewedShop is a stack that is deployed only through an approved plan, which has the given further lines.
func reviewedShop(lines ...string) string {
	return `
variable "approved" { default = null }

resource "rfs_stack" "shop" { name = "shop" }

resource "rfs_execution_plan" "release" {
  stack_name    = rfs_stack.shop.name
  stack_id      = rfs_stack.shop.id
  name          = "release"
  template_body = file("shop.hcl")
  approved_id   = var.approved
  ` + strings.Join(lines, "\n  ") + `
}

output "id" { value = rfs_execution_plan.release.id }
output "note" { value = try(rfs_execution_plan.release.outputs.note, "not applied") }
`
}

// reviewedShopWith gives the stack of reviewedShop one more argument.
func reviewedShopWith(stackArgument string) string {
	return strings.Replace(reviewedShop(), `{ name = "shop" }`, "{\n name = \"shop\"\n"+stackArgument+"\n}", 1)
}

func shopAwaitingApproval(t *testing.T) (*acctest.Mock, *acctest.Workspace) {
	t.Helper()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	w.Write("shop.hcl", shopTemplate)
	w.Config(reviewedShop())
	w.Apply()
	return m, w
}

func approval(w *acctest.Workspace) string { return fmt.Sprint("-var=approved=", w.Outputs()["id"]) }

func TestAPlanIsAppliedOnlyOnceItsOwnIDIsApproved(t *testing.T) {
	t.Parallel()
	m, w := shopAwaitingApproval(t)
	release := w.State()["rfs_execution_plan.release"].Attributes
	summary := fmt.Sprint(release["summary"])
	if summary != "map[add:2 change:0 destroy:0 import:0]" || release["expired"] != false {
		t.Errorf("the plan has the summary %s and expired = %v", summary, release["expired"])
	}
	prices := fmt.Sprint(release["prices"])
	if !strings.Contains(prices, "address:huaweicloud_rds_instance.main") || !strings.Contains(prices, "POST_PAID") {
		t.Errorf("the database has no price: %s", prices)
	}
	w.TryApply("-var=approved=yes").Fails("approved_id names no plan that can be applied")
	expectNoDeployment(t, m)

	first := approval(w)
	w.Apply(first).Says(`Inside stack "shop": 2 to add`, "+ "+shopDatabase)
	if note := w.Outputs()["note"]; note != "first" {
		t.Errorf("note = %v", note)
	}
	w.ExpectNoChanges(first)

	t.Log("the same content in another spelling keeps the plan")
	w.Config(reviewedShop(`vars_body = "note = \"first\""`))
	w.Apply(first).Says("0 to add, 1 to change, 0 to destroy")

	t.Log("a changed input makes a new plan, which the old approval does not cover")
	w.Config(reviewedShop(`vars = { note = "second" }`))
	w.Apply(first).Says("must be replaced")
	changes := fmt.Sprint(w.State()["rfs_execution_plan.release"].Attributes["changes"])
	if !strings.Contains(changes, "name:description new:second old:first") || approval(w) == first {
		t.Errorf("the new plan has the changes %s and %s", changes, approval(w))
	}
	expectCalls(t, m, map[string]int{"ApplyExecutionPlan": 1, "DeployStack": 0})

	t.Log("destroying the plan touches no infrastructure")
	w.Config(`resource "rfs_stack" "shop" { name = "shop" }`)
	w.Apply()
	if stack := shopStack(t, m); len(stack.Plans) != 0 || len(stack.Resources) != 2 {
		t.Errorf("%d plans and %d resources are left, want none and 2", len(stack.Plans), len(stack.Resources))
	}
}

func TestAnExpiredPlanIsReplacedAndItsApprovalLapses(t *testing.T) {
	t.Parallel()
	m, w := shopAwaitingApproval(t)
	deployElsewhere := func(note string) {
		theirs := rfsmock.Content{Template: shopTemplate, Vars: map[string]string{"note": note}}
		mustSucceed(t, m.Colleague().Deploy("shop", theirs))
	}

	stale := approval(w)
	deployElsewhere("theirs")
	w.TryApply(stale).Fails("the approved plan is outdated", "Nothing was deployed")
	w.Apply().Says("must be replaced")
	expectNoDeployment(t, m)

	t.Log("it can also expire between Terraform's plan and apply")
	plan := w.Plan(approval(w))
	deployElsewhere("theirs again")
	w.TryApply(plan.File).Fails("Nothing was deployed, because the stack has changed")
	w.Apply().Says("must be replaced")
	w.Apply(approval(w))
	if note := w.Outputs()["note"]; note != "first" {
		t.Errorf("note = %v", note)
	}

	t.Log("an applied plan stays, whatever is deployed later")
	deployElsewhere("later")
	w.ExpectNoChanges(approval(w))
}

func TestAFailedApprovedPlanFailsTheApplyAndIsContinuedByTheNext(t *testing.T) {
	t.Parallel()
	m, w := shopAwaitingApproval(t)
	m.SetRules("shop", failingToCreate("huaweicloud_rds_instance", "no capacity in this zone"))
	w.TryApply(approval(w)).Fails("huaweicloud_rds_instance.main", "no capacity in this zone")

	m.SetRules("shop", engine.Rules{})
	w.Apply(approval(w))
	expectCalls(t, m, map[string]int{"ApplyExecutionPlan": 1, "ContinueDeployStack": 1})
	w.ExpectNoChanges(approval(w))
}

func TestAnApprovedPlanThatWasRolledBackSaysHowToMakeAnother(t *testing.T) {
	t.Parallel()
	m, w := shopAwaitingApproval(t)
	w.Config(reviewedShopWith("enable_auto_rollback = true"))
	w.Apply("-replace=rfs_execution_plan.release")
	m.SetRules("shop", failingToCreate("huaweicloud_rds_instance", "no capacity in this zone"))
	w.TryApply(approval(w)).Fails("rolled back")
	w.TryApply(approval(w)).Fails("applied before", "terraform apply -replace=rfs_execution_plan.NAME")
}

func TestAPlanThatRFSCannotMakeIsAnError(t *testing.T) {
	t.Parallel()
	_, w := shopAwaitingApproval(t)
	w.Write("shop.hcl", shopTemplate+`output "broken" { value = tonumber("large") }`)
	w.TryApply().Fails("could not plan", "Invalid function argument")

	w.Write("shop.hcl", shopTemplate)
	w.Apply()
	w.ExpectNoChanges()
}

func TestPlansOfOthersCanBeReadAndImportedWithoutTheirSecrets(t *testing.T) {
	t.Parallel()
	const secret = "s3cr3t-of-a-colleague"
	const withPassword = shopTemplate + `
variable "password" {
  sensitive = true
  default   = ""
}
resource "huaweicloud_compute_instance" "app" {
  admin_pass = var.password
  user_data  = base64encode("echo ${var.password}")
}
`
	m := acctest.StartMock(t, func(c *rfsmock.Config) { c.Readings.SensitiveAttributesInClear = true })
	mustSucceed(t, m.Colleague().Deploy("shop", rfsmock.Content{Template: shopTemplate}))
	content := rfsmock.Content{Template: withPassword, Vars: map[string]string{"note": "second", "password": secret}}
	mustSucceed(t, m.Colleague().CreatePlan("shop", "发布", content))

	w := m.Workspace(factory)
	w.Write("shop.hcl", withPassword)
	w.Config(`
data "rfs_execution_plans" "all" { stack_name = "shop" }
data "rfs_execution_plan" "theirs" {
  stack_name = "shop"
  name       = one(data.rfs_execution_plans.all.execution_plans).name
}
output "actions" {
  value = { for change in nonsensitive(data.rfs_execution_plan.theirs.changes) : change.address => change.action }
}

import {
  to = rfs_execution_plan.theirs
  id = "shop/发布"
}
resource "rfs_execution_plan" "theirs" {
  stack_name    = "shop"
  name          = "发布"
  template_body = file("shop.hcl")
  vars          = { note = "second" }
}`)
	w.Apply().Says("1 to import, 0 to add")
	w.ExpectNoChanges()
	got := fmt.Sprint(w.Outputs()["actions"])
	if got != "map[huaweicloud_compute_instance.app:create huaweicloud_networking_secgroup.db:update]" {
		t.Errorf("actions = %s", got)
	}
	if state := w.Read("terraform.tfstate"); strings.Contains(state, secret) || strings.Contains(state, "ZWNobyBz") {
		t.Errorf("state holds the secret:\n%s", state)
	}
	expectCalls(t, m, map[string]int{"CreateExecutionPlan": 0, "DeleteExecutionPlan": 0})
}

func TestPlansMoveOverFromTheOfficialProvider(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.MovedAcrossTypes)
	m := acctest.StartMock(t)
	colleague := m.Colleague()
	one := rfsmock.Content{Template: shopTemplate, VarsBody: `note = "one"`}
	two := rfsmock.Content{Template: shopTemplate, Vars: map[string]string{"note": "two"}}
	mustSucceed(t, colleague.Deploy("shop", rfsmock.Content{Template: shopTemplate}))
	mustSucceed(t, colleague.CreatePlan("shop", "one", one))
	mustSucceed(t, colleague.CreatePlan("shop", "two", two))
	stack := shopStack(t, m)
	w := m.Workspace(factory)
	w.Write("shop.hcl", shopTemplate)
	w.OfficialState(map[string]map[string]any{
		"huaweicloud_rfs_execution_plan.one": {
			"id": stack.Plans[1].ID, "name": "one", "stack_name": "shop", "stack_id": stack.ID, "region": nil,
			"template_body": shopTemplate, "vars_body": `note = "one"`,
		},
		"huaweicloud_rfs_execution_plan_v2.two": {
			"id": "two", "execution_plan_id": stack.Plans[0].ID, "execution_plan_name": "two", "stack_name": "shop",
			"region":        rfsmock.Region,
			"template_body": shopTemplate, "vars_body": "", "description": "",
			"vars_structure": []any{map[string]any{"var_key": "note", "var_value": "two", "encryption": []any{}}},
		},
	})
	w.Config(`
moved {
  from = huaweicloud_rfs_execution_plan.one
  to   = rfs_execution_plan.one
}
resource "rfs_execution_plan" "one" {
  stack_name    = "shop"
  name          = "one"
  template_body = file("shop.hcl")
  vars_body     = "note = \"one\""
}
moved {
  from = huaweicloud_rfs_execution_plan_v2.two
  to   = rfs_execution_plan.two
}
resource "rfs_execution_plan" "two" {
  stack_name    = "shop"
  name          = "two"
  template_body = file("shop.hcl")
  vars          = { note = "two" }
}`)
	w.Apply().Says("0 added, 0 changed, 0 destroyed")
	w.ExpectNoChanges()
	expectCalls(t, m, map[string]int{"CreateExecutionPlan": 0, "DeleteExecutionPlan": 0, "ApplyExecutionPlan": 0})
}

func TestPricesTellModuleCallsApart(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	m.CreateBucket("artifacts", rfsmock.Region)
	w := m.Workspace(factory)
	w.Use(m.Service, `artifact_bucket = "artifacts"`)
	w.Write("code/shop/main.tf", shopTemplate)
	w.Write("code/main.tf", "module \"east\" { source = \"./shop\" }\nmodule \"west\" { source = \"./shop\" }\n")
	w.Config(strings.Replace(reviewedShop(), `template_body = file("shop.hcl")`, dirArgument(w, "code"), 1))
	w.Apply()

	prices := fmt.Sprint(w.State()["rfs_execution_plan.release"].Attributes["prices"])
	for _, module := range []string{"east", "west"} {
		if !strings.Contains(prices, "address:module."+module+"."+shopDatabase) {
			t.Errorf("the database of %s has no price: %s", module, prices)
		}
	}
}
