package provider_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

func TestAPlanWithoutAPreviewMayUpdateButNotReplace(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)

	w.Config(shopWithLateTemplate("note", "second"))
	w.Apply().Says("No preview")
	expectEncoding(t, "the note", shopStack(t, m).Outputs["note"], `"second"`)

	w.Config(shopWithLateTemplate("zone", "b"))
	w.TryApply().Fails("Nothing was deployed", "-/+ "+shopDatabase, "Make a new plan").DoesNotSay(blamesProvider)
	expectDeleted(t, m)

	w.Apply().Says(`Inside stack "shop"`, "-/+ "+shopDatabase)
	expectDeleted(t, m, shopDatabase)
	w.ExpectNoChanges()
}

func TestAPlanWithoutAPreviewCannotUseAnotherPlansReview(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	showReplacement := func() {
		w.Config(shop(`vars = { zone = "b" }`))
		w.Plan().Says("-/+ " + shopDatabase)
	}
	planBlindly := func() *acctest.SavedPlan {
		w.Config(shopWithLateTemplate("zone", "b"))
		return w.Plan()
	}

	t.Log("the other plan came first")
	showReplacement()
	state := w.Read("terraform.tfstate")
	w.TryApply(planBlindly().File).Fails("Nothing was deployed").DoesNotSay(blamesProvider)

	t.Log("the other plan came in between, so only Terraform can tell them apart")
	w.Write("terraform.tfstate", state)
	blind := planBlindly()
	showReplacement()
	w.TryApply(blind.File).Fails("make a new plan")
	expectDeleted(t, m)
}

func TestAPlanWithoutARefreshDestroysNothingInsideAStack(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	w.Config(shop(`vars = { note = "second" }`))
	w.Apply("-refresh=false")

	w.Config(shop(`vars = { zone = "b" }`))
	w.TryApply("-refresh=false").Fails("Nothing was deployed", "with a refresh").DoesNotSay(blamesProvider)
	expectDeleted(t, m)
}

func TestAPlanMadeWhileBusySparesWhatTheRunningDeploymentAdds(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	w.Write("shop.hcl", shopTemplate+"# a comment\n")
	release := m.Hold("shop", rfsmock.Deployment)
	mustSucceed(t, m.Colleague().StartDeploy("shop", rfsmock.Content{Template: reportsTemplate}))
	awaitDeployment(t, m, "shop")
	early, late := w.Plan(), w.Plan()

	t.Log("the apply starts while the deployment runs")
	state := w.Read("terraform.tfstate")
	apply := w.Start("apply", early.File)
	awaitPolling(t, m)
	release()
	apply.Wait().Fails("Nothing was deployed", "- huaweicloud_rds_instance.reports").DoesNotSay(blamesProvider)

	t.Log("the apply starts after it")
	w.Write("terraform.tfstate", state)
	w.TryApply(late.File).Fails("Nothing was deployed", "- huaweicloud_rds_instance.reports").DoesNotSay(blamesProvider)
	expectDeleted(t, m)
}

func TestASavedPlanIsBoundToTheFileBehindVarsURI(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	keep := func(names string) string { return m.PutObject("files", "dbs.tfvars", []byte("dbs = "+names)) }
	w.Write("shop.hcl", keyedTemplate)
	w.Config(shop(fmt.Sprintf("vars_uri = %q", keep(`["prod", "staging"]`))))
	w.Apply()

	keep(`["prod"]`)
	plan := w.Plan()
	plan.Says(`- huaweicloud_rds_instance.db["staging"]`)
	keep(`["staging"]`)
	w.TryApply(plan.File).Fails("Nothing was deployed", `- huaweicloud_rds_instance.db["prod"]`).
		DoesNotSay(blamesProvider)
	expectDeleted(t, m)

	keep(`["prod"]`)
	w.Apply()
	expectDeleted(t, m, `huaweicloud_rds_instance.db["staging"]`)
}

func TestASavedDestroyIsBoundToTheStackAsItWas(t *testing.T) {
	t.Parallel()
	for name, args := range map[string][]string{"destroy": {"-destroy"}, "replace": {"-replace=rfs_stack.shop"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, w := deployedShop(t)
			plan := w.Plan(args...)
			mustSucceed(t, m.Colleague().Deploy("shop", rfsmock.Content{Template: reportsTemplate}))

			w.TryApply(plan.File).Fails("Nothing was deleted", "- huaweicloud_rds_instance.reports").
				DoesNotSay(blamesProvider)
			expectDeleted(t, m)
			w.Destroy().Says(`Destroying stack "shop" deletes 3 resources`, "- huaweicloud_rds_instance.reports")
		})
	}
}

func TestAForcedReplacementNamesWhatItDeletes(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	plan := w.Plan("-replace=rfs_stack.shop")
	plan.Says(`+ action = "delete"`, fmt.Sprintf("+ address = %q", shopDatabase))
	w.Apply(plan.File)
	expectDeleted(t, m, "huaweicloud_networking_secgroup.db", shopDatabase)
	w.ExpectNoChanges()
}

func TestASavedChangeOfSettingsUndoesNobodysSettings(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	w.Config(shop(`description = "ours"`))
	plan := w.Plan()
	mustSucceed(t, m.Colleague().UpdateSettings("shop", func(settings *rfsmock.Settings) {
		settings.DeletionProtection, settings.Agencies = true, map[string]string{"huaweicloud": "theirs"}
	}))

	w.TryApply(plan.File).Fails("changed by someone else since this plan was made").DoesNotSay(blamesProvider)
	expectCalls(t, m, map[string]int{"UpdateStack": 0})
}

func TestIgnoreChangesCoversDirectoriesAndLinks(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	publish := func(template, note string) (templateLink, varsLink string) {
		w.Write("code/main.tf", template)
		return m.PutPublicObject("files", "main.tf", []byte(template)),
			m.PutPublicObject("files", "shop.tfvars", fmt.Appendf(nil, "note = %q", note))
	}
	templateLink, varsLink := publish(shopTemplate, "first")
	const ignore = "lifecycle { ignore_changes = all }"
	links := fmt.Sprintf("template_uri = %q\nvars_uri = %q", templateLink, varsLink)
	w.Config(stackBlock("dir", dirArgument(w, "code"), ignore) + stackBlock("link", links, ignore))
	w.Apply()

	publish(shopTemplate+"# edited\n", "second")
	w.ExpectNoChanges()

	for _, name := range []string{"dir", "link"} {
		mustSucceed(t, m.Colleague().Deploy(name, rfsmock.Content{Template: reportsTemplate}))
	}
	w.Apply()
	w.ExpectNoChanges()
	expectDeployments(t, m, map[string]int{"dir": 2, "link": 2})
}

func TestAPinnedHashAdmitsNoOtherTemplate(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	pin := fmt.Sprintf("template_sha256 = %q", w.State()["rfs_stack.shop"].Attributes["template_sha256"])
	w.Write("shop.hcl", reportsTemplate)

	w.Config(shop(pin))
	w.Run("validate").Fails("only the template with the hash")

	link := m.PutObject("files", "main.tf", []byte(reportsTemplate))
	w.Config(stackBlock("other", fmt.Sprintf("template_uri = %q", link), pin) + stackBlock("empty", pin))
	w.Run("plan").Fails("only the template with the hash", "there is no template to pin")
	expectNoDeployment(t, m)
}

func TestSettingsAloneNeverDeployAHalfDeletedStack(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	m.SetRules("shop", failingOn(engine.OpDelete, "db", "the group is in use"))
	w.TryApply("-destroy").Fails("the group is in use")
	expectDeleted(t, m, shopDatabase)

	for _, setting := range []string{`timeouts { delete = "2h" }`, "retain_all_resources = true"} {
		w.Config(shop(setting))
		w.Apply().Says(`stack "shop" is half deleted`)
	}
	expectDeployments(t, m, map[string]int{"shop": 1})
	w.Destroy()
	expectDeployments(t, m, map[string]int{})
}

func TestShowDisplaysChangesThatAreLikeTheLastOnes(t *testing.T) {
	t.Parallel()
	_, w := deployedShop(t)
	w.Config(shop(`vars = { zone = "b" }`))
	w.Apply()

	w.Config(shop(`vars = { zone = "c" }`))
	w.Run("show", w.Plan().File).Succeeds().Says(`+ action = "replace"`, fmt.Sprintf("+ address = %q", shopDatabase))

	t.Log("nor does a plan that deploys nothing show them")
	w.Config(shop(`vars = { zone = "b" }`, `description = "new"`))
	if changes, unknown := plannedChanges(w.Plan()); changes != nil || unknown {
		t.Errorf("changes = %v, unknown: %t", changes, unknown)
	}
}

func TestAPreviewThatCannotBeTrustedStopsTheApply(t *testing.T) {
	t.Parallel()
	for kind, says := range map[rfsmock.FaultKind]string{
		rfsmock.PlanItemsMissing:   "are not those that it counts",
		rfsmock.PlanActionsUnknown: "an action that this provider does not know",
	} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			m, w := deployedShop(t)
			m.Inject(rfsmock.Fault{Operation: "GetExecutionPlan", Kind: kind, Count: rfsmock.Always})
			for _, config := range []string{shop(`vars = { zone = "b" }`), shopWithLateTemplate("zone", "b")} {
				w.Config(config)
				w.TryApply().Fails(says).DoesNotSay(blamesProvider)
			}
			expectNoDeployment(t, m)
		})
	}
}

func TestWithoutTheRightToPreviewOnlyAWaiverDeploys(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	w.Use(m.As(m.AddCredential(rfsmock.Credential{Denied: []string{"CreateExecutionPlan"}})))
	w.Config(shop(`vars = { zone = "b" }`))
	w.TryApply().Fails("it is not known what that would destroy", "preview_changes = false")
	expectNoDeployment(t, m)

	w.Config(shop(`vars = { zone = "b" }`, "preview_changes = false"))
	w.Apply()
	expectDeleted(t, m, shopDatabase)
}

func TestAReceiptCannotBeApplied(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	w.Config(shop(`vars = { zone = "b" }`))
	w.Plan()
	m.Settle()

	plans := shopStack(t, m).Plans
	receipt := slices.IndexFunc(plans, func(plan rfsmock.Plan) bool { return strings.Contains(plan.Name, "receipt") })
	if receipt < 0 || m.Colleague().ApplyPlan("shop", plans[receipt].Name) == nil {
		t.Errorf("the stack has no receipt, or it can be applied: %+v", plans)
	}
	expectDeployments(t, m, map[string]int{"shop": 1})
}

func TestAFailedStackWithANewNameIsNotDeletedUnshown(t *testing.T) {
	t.Parallel()
	cases := map[string]string{"delete first": "", "create first": "lifecycle { create_before_destroy = true }"}
	for name, lifecycle := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := acctest.StartMock(t)
			w := m.Workspace(factory)
			w.Write("shop.hcl", shopTemplate)
			m.SetRules("shop", failingOn(engine.OpCreate, "db", "sold out"))
			w.Config(shop(lifecycle))
			w.TryApply().Fails("sold out")

			w.Config(renamedShop(lifecycle))
			w.TryApply().Fails("Nothing was deleted", "- "+shopDatabase, untaintCommand)
			expectDeleted(t, m)
			w.Run("untaint", "rfs_stack.shop") // It may fail: create_before_destroy has deposed the tainted stack.
			w.Apply().Says("- " + shopDatabase)
			expectDeleted(t, m, shopDatabase)
		})
	}
}

func TestARenameUnderCreateBeforeDestroyDeletesWhatItShowed(t *testing.T) {
	t.Parallel()
	const lifecycle = "lifecycle { create_before_destroy = true }"
	m, w := deployedShop(t, lifecycle)
	w.Config(renamedShop(lifecycle))
	w.Apply().Says("- " + shopDatabase)
	expectDeployments(t, m, map[string]int{"store": 1})
}

func TestAnUnknownInputThatTurnsOutUnchangedKeepsTheHashOfVarsURI(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	w.Write("shop.hcl", shopTemplate)
	link := m.PutObject("files", "shop.tfvars", []byte(`zone = "a"`))
	w.Config(shop(fmt.Sprintf("vars_uri = %q", link), "vars = { note = terraform_data.late.output }") +
		`resource "terraform_data" "late" { input = "first" }`)
	w.Apply()
	m.PutObject("files", "shop.tfvars", []byte("# a comment\nzone = \"a\""))
	w.Apply("-replace=terraform_data.late")

	t.Log("state without the hash")
	w.Write("terraform.tfstate", regexp.MustCompile(`"vars_uri_sha256": ?"\w+"`).
		ReplaceAllString(w.Read("terraform.tfstate"), `"vars_uri_sha256": null`))
	w.ExpectNoChanges()
	w.Apply("-replace=terraform_data.late")
	expectDeployments(t, m, map[string]int{"shop": 1})
}

func TestACleanDriftCheckLeavesASavedPlanAlone(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t, "detect_drift = true")
	w.Config(shop("detect_drift = true", `vars = { zone = "b" }`))
	plan := w.Plan()
	w.Config(shop("detect_drift = true"))
	w.ExpectNoChanges()

	w.Apply(plan.File)
	expectDeleted(t, m, shopDatabase)
}
