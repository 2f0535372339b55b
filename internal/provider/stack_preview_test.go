package provider_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

func TestPreviewShowsAReplacementAndApplyRunsThatPlan(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)

	w.Config(shop(`vars = { zone = "b", note = "second" }`))
	plan := w.Plan()
	plan.Says(`Inside stack "shop": 1 to add, 1 to change, 1 to destroy`,
		"-/+ huaweicloud_rds_instance.main (availability_zone", "~ huaweicloud_networking_secgroup.db (description)")
	want := []any{
		map[string]any{
			"address":    "huaweicloud_networking_secgroup.db",
			"action":     "update",
			"attributes": []any{"description"},
			"before":     nil,
			"after":      nil,
		},
		map[string]any{
			"address":    "huaweicloud_rds_instance.main",
			"action":     "replace",
			"attributes": []any{"availability_zone"},
			"before":     nil,
			"after":      nil,
		},
	}
	if got, _ := plannedChanges(plan); !reflect.DeepEqual(got, want) {
		t.Errorf("changes = %v, want %v", got, want)
	}

	w.Apply(plan.File)
	const previewAndReceipt = 2
	expectCalls(t, m, map[string]int{
		"CreateExecutionPlan": previewAndReceipt, "ApplyExecutionPlan": 1, "DeployStack": 0,
	})
	if stack := shopStack(t, m); stack.Deployments != 2 || len(stack.Plans) != 0 {
		t.Errorf("%d deployments and %d plans left, want 2 and none", stack.Deployments, len(stack.Plans))
	}
	if got := w.State()["rfs_stack.shop"].Attributes["changes"]; !reflect.DeepEqual(got, want) {
		t.Errorf("state has the changes %v, want %v", got, want)
	}
	w.ExpectNoChanges().DoesNotSay("Inside stack")
}

func TestApplyStopsIfAColleagueHasDeployedSinceThePlan(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	w.Config(shop(`vars = { note = "ours" }`, `description = "new"`))
	plan := w.Plan()

	theirs := rfsmock.Content{Template: shopTemplate, VarsBody: `note = "theirs"`}
	mustSucceed(t, m.Colleague().Deploy("shop", theirs))
	w.TryApply(plan.File).Fails("changed by someone else since this plan was made").DoesNotSay("inconsistent")
	expectNoDeployment(t, m)
	expectCalls(t, m, map[string]int{"UpdateStack": 0})

	w.Apply().Says(`"theirs" -> "ours"`)
}

func TestApplyStopsIfAColleagueDeploysAtTheLastMoment(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	w.Config(shop(`vars = { note = "ours" }`))
	m.Inject(rfsmock.Fault{Operation: "ApplyExecutionPlan", Callback: func() {
		theirs := rfsmock.Content{Template: shopTemplate, VarsBody: `note = "theirs"`}
		if err := m.Colleague().Deploy("shop", theirs); err != nil {
			t.Error(err)
		}
	}})

	w.TryApply().Fails("changed by someone else since this plan was made")
	if note := string(shopStack(t, m).Outputs["note"]); note != `"theirs"` {
		t.Errorf("the note is %s: the colleague's deployment was overwritten", note)
	}
}

func TestAPreviewThatIsGoneIsMadeAgainAndMustMatch(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	planAndLosePreview := func(note string) *acctest.SavedPlan {
		w.Config(shop(fmt.Sprintf("vars = { note = %q }", note)))
		plan := w.Plan()
		mustSucceed(t, m.Colleague().DeletePlan("shop", shopStack(t, m).Plans[0].Name))
		return plan
	}

	w.Apply(planAndLosePreview("second").File)
	expectCalls(t, m, map[string]int{"CreateExecutionPlan": 2, "ApplyExecutionPlan": 1, "DeployStack": 0})

	plan := planAndLosePreview("third")
	m.ClearRequests()
	m.SetRules("shop", engine.Rules{
		Drift: []engine.Drift{{Selector: engine.Selector{Type: "huaweicloud_rds_instance"}, Vanished: true}},
	})
	w.TryApply(plan.File).Fails("make a new plan")
	expectNoDeployment(t, m)
}

func TestAPreviewAfterNewSettingsMustDoWhatWasReviewed(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	w.Config(shop(`vars = { note = "second" }`, `description = "new"`))
	plan := w.Plan()

	m.SetRules("shop", engine.Rules{
		Drift: []engine.Drift{{Selector: engine.Selector{Type: "huaweicloud_rds_instance"}, Vanished: true}},
	})
	w.TryApply(plan.File).Fails("no longer do what was reviewed", "+ huaweicloud_rds_instance.main")
	expectNoDeployment(t, m)
	if got := w.State()["rfs_stack.shop"].Attributes["description"]; got != "new" {
		t.Errorf("state has the description %v, though RFS has the new one", got)
	}
}

func TestAChangeToOutputsAloneDeploys(t *testing.T) {
	t.Parallel()
	_, w := deployedShop(t)
	w.Write("shop.hcl", shopTemplate+`output "greeting" { value = "hello" }`)
	w.Config(shop() + `output "greeting" { value = rfs_stack.shop.outputs.greeting }`)

	w.Apply().Says("only outputs, variables or the template's text change").DoesNotSay("\ufffd")
	if got := w.Outputs()["greeting"]; got != "hello" {
		t.Errorf("greeting = %v", got)
	}
	w.ExpectNoChanges()
}

func TestAnEmptyPreviewThatRFSWillNotApplyLetsNoLaterDriftThrough(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	m.Configure(func(config *rfsmock.Config) { config.Readings.EmptyPlanRefused = true })
	w.Write("shop.hcl", shopTemplate+`output "greeting" { value = "hello" }`)
	plan := w.Plan()

	m.SetRules("shop", engine.Rules{Drift: []engine.Drift{{
		Selector: engine.Selector{Type: "huaweicloud_rds_instance"}, Set: map[string]any{"availability_zone": "b"},
	}}})
	w.TryApply(plan.File).Fails("no longer do what was reviewed", "-/+ huaweicloud_rds_instance.main")
	expectDeployments(t, m, map[string]int{"shop": 1})
	m.SetRules("shop", engine.Rules{})
	w.Apply()
	expectDeployments(t, m, map[string]int{"shop": 2})
}

func TestSettingsAndTemplateChangeTogetherAndRepairABrokenAgency(t *testing.T) {
	t.Parallel()
	const guard = `protected_resources = ["huaweicloud_rds_instance.*"]`
	m, w := deployedShop(t, `agencies = { huaweicloud = "old" }`, guard)

	w.Config(shop(
		`agencies = { huaweicloud = "old" }`, guard, `description = "new"`, `enable_auto_rollback = true`,
		`vars = { note = "second" }`,
	))
	w.Apply().Says("0 to add, 1 to change, 0 to destroy")
	if settings := shopStack(t, m).Settings; settings.Description != "new" || !settings.AutoRollback {
		t.Errorf("the stack has %+v", settings)
	}
	expectEncoding(t, "the note", shopStack(t, m).Outputs["note"], `"second"`)

	m.BreakAgency("old")
	w.Config(shop(`agencies = { huaweicloud = "new" }`, guard, `vars = { note = "third" }`))
	w.Apply().Says(`No preview inside stack "shop"`)
	if stack := shopStack(t, m); stack.Settings.Agencies["huaweicloud"] != "new" || len(stack.Plans) > 0 {
		t.Errorf("the stack has %+v and %d plans", stack.Settings, len(stack.Plans))
	}
	expectEncoding(t, "the note", shopStack(t, m).Outputs["note"], `"third"`)
	w.ExpectNoChanges()
}

func TestAReadOnlyCallerCanPlanWithoutAPreview(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	w.Use(m.As(m.AddCredential(rfsmock.Credential{Rights: rfsmock.ReadOnly})))
	w.Config(shop(`vars = { zone = "b" }`))

	plan := w.Plan()
	plan.Says(`No preview inside stack "shop"`, "1 to change").DoesNotSay("Inside stack \"shop\":")
	if _, unknown := plannedChanges(plan); !unknown {
		t.Error("changes is known, though nothing was previewed")
	}
}

func TestACallerWhoMayOnlyDeployByPlanCanUpdate(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	w.Use(m.As(m.AddCredential(rfsmock.Credential{Rights: rfsmock.DeployByPlan})))
	w.Config(shop(`vars = { note = "second" }`))

	w.Apply().Says("1 to change").DoesNotSay("Cannot delete")
	w.ExpectNoChanges()
}

func TestPreviewsCanBeSwitchedOff(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	w.Use(m.Service, "preview_changes = false")

	w.Config(shop(`vars = { note = "second" }`))
	w.Apply().DoesNotSay("Warning")
	expectCalls(t, m, map[string]int{"CreateExecutionPlan": 0, "DeployStack": 1})
	if changes := w.State()["rfs_stack.shop"].Attributes["changes"]; changes != nil {
		t.Errorf("changes = %v, though nothing was previewed", changes)
	}

	w.Config(shop(`vars = { note = "third" }`, "preview_changes = true"))
	w.Plan().Says(`Inside stack "shop"`)
}

func TestATemplateThatRFSCannotPlanFailsThePlanButNotADestroy(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	w.Write("shop.hcl", shopTemplate+`output "broken" { value = tonumber("large") }`)

	w.Run("plan").Fails(
		"RFS could not plan the template", "Invalid function argument", "terraform destroy -refresh=false",
	)
	if plans := shopStack(t, m).Plans; len(plans) > 0 {
		t.Errorf("the failed preview was left behind: %+v", plans)
	}
	w.Destroy("-refresh=false").Says(`Destroying stack "shop" deletes 2 resources`)
	if _, exists := m.Stack("shop"); exists {
		t.Error("the stack still exists")
	}
}

func TestAPreviewShowsKeysAndNoValues(t *testing.T) {
	t.Parallel()
	const secret = "hunter2-Tr0ub4dor"
	_, w := deployedShop(t)
	const taggedVPC = `resource "huaweicloud_vpc" "main" { tags = { (var.note) = var.note } }`
	w.Write("shop.hcl", shopTemplate+keyedDatabases+taggedVPC)
	w.Write("terraform.tfvars", fmt.Sprintf("note = %q", secret))
	w.Config(shop(`vars = { note = var.note, dbs = ["prod"] }`) + `variable "note" { sensitive = true }`)

	plan := w.Plan()
	plan.Says(`+ huaweicloud_rds_instance.db["prod"]`, "~ huaweicloud_networking_secgroup.db (description)")
	changes, _ := plannedChanges(plan)
	if shown := plan.Output + fmt.Sprint(changes); strings.Contains(shown, secret) {
		t.Errorf("the preview shows the secret:\n%s", shown)
	}
}

func TestPreviewsWithSecretsAreNeverLeftBehind(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.WriteOnlyArguments, acctest.EphemeralValues)
	m, w := deployedShop(t)
	w.Write("shop.hcl", shopTemplate+`
variable "password" { sensitive = true }
resource "huaweicloud_rds_account" "app" { password = var.password }`)
	w.Config(shop("vars_wo = { password = var.password }", "vars_wo_version = 1") +
		`variable "password" { ephemeral = true }`)

	plan := w.Plan("-var=password=at-plan")
	plan.Says("+ huaweicloud_rds_account.app")
	if plans := fmt.Sprint(shopStack(t, m).Plans); strings.Contains(plans, "at-plan") {
		t.Errorf("the plan left the secret in %s", plans)
	}
	w.Apply("-var=password=at-apply", plan.File)
	if stack := shopStack(t, m); !strings.Contains(stack.Content.VarsBody, "at-apply") || len(stack.Plans) > 0 {
		t.Errorf("deployed %q and left %d previews", stack.Content.VarsBody, len(stack.Plans))
	}

	m.ClearRequests()
	w.Use(m.As(m.AddCredential(rfsmock.Credential{Rights: rfsmock.DeployByPlan})))
	w.Config(shop("vars_wo = { password = var.password }", "vars_wo_version = 2") +
		`variable "password" { ephemeral = true }`)
	w.Plan("-var=password=next").Says("No preview", "you may not delete execution plans")
	expectCalls(t, m, map[string]int{"CreateExecutionPlan": 0})
}

func TestDetectDriftRedeploysOnlyADriftedStack(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t, "detect_drift = true")
	w.ExpectNoChanges()
	if plans := shopStack(t, m).Plans; len(plans) > 0 {
		t.Errorf("looking for drift left %d previews", len(plans))
	}

	m.SetRules("shop", engine.Rules{Drift: []engine.Drift{{
		Selector: engine.Selector{Type: "huaweicloud_networking_secgroup"},
		Set:      map[string]any{"description": "edited in the console"},
	}}})
	w.Apply().Says(
		"0 to add, 1 to change, 0 to destroy",
		"~ huaweicloud_networking_secgroup.db (description)",
		"changed outside RFS",
	)
	expectCalls(t, m, map[string]int{"ApplyExecutionPlan": 1, "DeployStack": 0})
	w.ExpectNoChanges()
}

func TestTwoHundredPlansLeaveAFewPreviewsAndOtherPlansAlone(t *testing.T) {
	t.Parallel()
	const users, plansEach = 2, 100
	m, first := deployedShop(t)
	theirs := []string{"release-review", "tf-preview-lookalike"}
	for _, name := range theirs {
		mustSucceed(t, m.Colleague().CreatePlan("shop", name, rfsmock.Content{Template: shopTemplate}))
	}

	workspaces := make([]*acctest.Workspace, users)
	for user := range workspaces {
		workspaces[user] = m.Workspace(factory)
		workspaces[user].Write("terraform.tfstate", first.Read("terraform.tfstate"))
		workspaces[user].Write("shop.hcl", shopTemplate)
	}
	for edit := range plansEach {
		var plans []*acctest.Command
		for user, w := range workspaces {
			w.Config(shop(fmt.Sprintf(`vars = { note = "edit %d of user %d" }`, edit, user)))
			plans = append(plans, w.Start("plan"))
		}
		for _, plan := range plans {
			plan.Wait().Succeeds().Says(`Inside stack "shop": 0 to add, 1 to change`)
		}
	}

	var names []string
	for _, plan := range shopStack(t, m).Plans {
		names = append(names, plan.Name)
	}
	if len(names) > len(theirs)+2+users || !slices.Contains(names, theirs[0]) || !slices.Contains(names, theirs[1]) {
		t.Errorf("the stack is left with the plans %q", names)
	}
}
