package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

const protectDatabase = `protected_resources = ["huaweicloud_rds_instance.*"]`

func TestProtectedResourcesHoldAgainstEveryWayOfLosingThem(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t, protectDatabase)
	refusedAtPlan := func(args ...string) {
		t.Helper()
		w.Run(append([]string{"plan"}, args...)...).
			Fails("protected_resources forbids", "huaweicloud_rds_instance.main")
	}

	t.Log("an edit")
	w.Config(shop(protectDatabase, `vars = { zone = "b" }`))
	refusedAtPlan()

	t.Log("an edit without previews")
	w.Config(shop(protectDatabase, `vars = { zone = "b" }`, "preview_changes = false"))
	refusedAtPlan()

	t.Log("an input that is unknown until apply")
	w.Config(shop(protectDatabase, "vars = { zone = terraform_data.zone.output }") +
		`resource "terraform_data" "zone" { input = "b" }`)
	refusedAtPlan()
	w.Config(strings.Replace(shopWithLateTemplate("zone", "b"), "vars =", protectDatabase+"\nvars =", 1))
	w.TryApply().Fails("not known until apply", "protected_resources forbids")

	t.Log("a rename, even one that drops the guard")
	w.Config(renamedShop())
	refusedAtPlan()

	w.Config(shop(protectDatabase))
	t.Log("-replace")
	refusedAtPlan("-replace=rfs_stack.shop")
	t.Log("destroy, with and without a refresh")
	refusedAtPlan("-destroy")
	w.TryApply("-destroy", "-refresh=false").Fails("protected_resources forbids")

	t.Log("taint")
	w.Run("taint", "rfs_stack.shop").Succeeds()
	refusedAtPlan()
	w.TryApply("-refresh=false").Fails("protected_resources forbids", "terraform untaint")
	w.Run("untaint", "rfs_stack.shop").Succeeds()

	t.Log("removal from the configuration")
	w.Config("")
	refusedAtPlan()
	expectNoDeployment(t, m)

	t.Log("a harmless edit passes, and so does the deletion once the guard is lifted")
	w.Config(shop(protectDatabase, `vars = { note = "second" }`))
	w.Apply()
	w.Config(shop(`vars = { note = "second" }`))
	w.Apply()
	w.Apply("-replace=rfs_stack.shop")
	w.Config(renamedShop())
	w.Apply().Says(`Replacing stack "shop" deletes 2 resources`)
	w.Destroy()
}

func TestProtectedResourcesHoldWhereTheTemplateMovesOrImportsThem(t *testing.T) {
	t.Parallel()
	const guard = protectMain
	m, w := deployedShop(t, guard)
	w.Write("shop.hcl", strings.NewReplacer(`"main"`, `"orders"`, ".main.", ".orders.").Replace(shopTemplate)+
		movedDatabase("db", "orders")+movedDatabase("main", "db"))
	w.Config(shop(guard, `vars = { zone = "b" }`))
	w.Run("plan").Fails("protected_resources forbids", "-/+ huaweicloud_rds_instance.orders")

	t.Log("a first deployment would replace the database that it imports")
	importing := shopTemplate + "import {\n to = huaweicloud_rds_instance.main\n id = \"existing\"\n}\n"
	m.SetRules("adopter", engine.Rules{Drift: []engine.Drift{{Set: map[string]any{"availability_zone": "b"}}}})
	w.Config(shop(guard) + stackBlock("adopter", bodyArgument(importing), guard))
	w.TryApply("-target=rfs_stack.adopter").Fails("protected_resources forbids", "-/+ huaweicloud_rds_instance.main")
	expectNoDeployment(t, m)

	w.Config(shop(guard) + stackBlock("adopter", bodyArgument(importing), guard, `vars = { zone = "b" }`))
	w.Apply("-target=rfs_stack.adopter")
	if stack := heldStack(t, m, "adopter"); stack.Deployments != 1 || len(stack.Plans) > 0 {
		t.Errorf("%d deployments and %d previews left, want 1 and none", stack.Deployments, len(stack.Plans))
	}
}

func TestAReplacementHeedsWhatIsProtectedInTheSameChange(t *testing.T) {
	t.Parallel()
	_, w := deployedShop(t)
	w.Config(renamedShop(protectDatabase))
	w.Run("plan").Fails("protected_resources forbids")
	w.Config(shop("retain_all_resources = true"))
	w.Run("plan", "-replace=rfs_stack.shop").Fails("would delete these", shopDatabase, "Apply that first")

	t.Log("a healthy stack is not replaced by taint, which still lets it be destroyed")
	w.Config(shop())
	w.Run("taint", "rfs_stack.shop").Succeeds()
	w.TryApply().Fails("replacing it would lose resources", "terraform untaint")
	t.Log("the safeguard that an earlier plan showed stops one destroy")
	w.TryApply("-destroy").Fails("run this command once more")
	w.Destroy().DoesNotSay("cannot replace")
}

func TestProtectedResourcesRefuseWithoutAPreview(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t, protectDatabase)
	w.Use(m.As(m.AddCredential(rfsmock.Credential{Denied: []string{"CreateExecutionPlan"}})))
	w.Config(shop(protectDatabase, `vars = { note = "second" }`))

	w.TryApply().Fails("protected_resources cannot be checked")
	expectNoDeployment(t, m)
}

func TestRetainedResourcesNeedNoProtection(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t, protectDatabase, "retain_all_resources = true")
	w.Destroy().DoesNotSay("deletes")
	if runs := m.Runs(rfsmock.Deletion); len(runs) != 1 || !runs[0].Retain || len(runs[0].Deleted) > 0 {
		t.Errorf("the deletions were %+v, want one that retains everything", runs)
	}
}

func TestPatternsThatCannotMatchAreReported(t *testing.T) {
	t.Parallel()
	_, w := deployedShop(t)

	w.Config(shop(`protected_resources = ["huaweicloud_rds_server.*", "*.db"]`))
	w.Plan().Says("match nothing", "no resource that matches huaweicloud_rds_server.*.")
	w.Config(shop(`protected_resources = ["module.db.huaweicloud_rds_instance.main", "huaweicloud_rds_instance"]`))
	w.Run("validate").Fails("names a module", "does not have the form")
}

func TestAPatternWithAWrongKeyIsAnError(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	w.Write("shop.hcl", keyedTemplate)
	protect := func(index, names string) {
		w.Config(shop(
			fmt.Sprintf("protected_resources = [%q]", "huaweicloud_rds_instance.db"+index),
			"vars = { dbs = "+names+" }",
		))
	}
	protect(`[""]`, `["prod", ""]`)
	w.Apply().DoesNotSay("match nothing")
	protect(`[""]`, `["prod"]`)
	w.Run("plan").Fails("protected_resources forbids")
	protect(`["prod"]`, `["prod"]`)
	w.Apply()

	protect(`['prod']`, `["prod"]`)
	w.Run("validate").Fails("is malformed")
	for _, index := range []string{`["Prod"]`, "[0]"} {
		protect(index, `["prod"]`)
		w.Run("plan").Fails("protects nothing", "only under other keys")
	}

	t.Log("a key that this plan adds is no mistake")
	protect(`["staging"]`, `["prod", "staging"]`)
	w.Plan()
}

func TestSafeguardsThatAreNotAppliedYetStopADestroy(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	safeguards := []string{protectDatabase, "retain_all_resources = true", "enable_deletion_protection = true"}
	for _, safeguard := range safeguards {
		w.Config(shop(safeguard))
		w.TryApply("-destroy").Fails("Nothing was deleted", "Apply it first")
	}
	expectDeleted(t, m)

	w.Config(shop())
	w.Destroy()
}

func TestAnExecutionPlanTakesProtectedResources(t *testing.T) {
	t.Parallel()
	m, w := shopAwaitingApproval(t)
	w.Apply(approval(w))

	w.Config(reviewedShopWith(protectDatabase))
	w.Plan().Says("cover only its deletion")

	w.Config(reviewedShop(protectDatabase, `vars = { zone = "b" }`))
	w.TryApply().Fails("protected_resources forbids", "-/+ "+shopDatabase)

	t.Log("protection that is added to a plan which has been made")
	w.Config(reviewedShop(`vars = { zone = "b" }`))
	w.Apply()
	w.Config(reviewedShop(protectDatabase, `vars = { zone = "b" }`))
	w.TryApply(approval(w)).Fails("protected_resources forbids")
	expectDeleted(t, m)
}

func TestNewProtectionStopsTheDestroyOfABusyStack(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	release := m.Hold("shop", rfsmock.Deployment)
	mustSucceed(t, m.Colleague().StartDeploy("shop", rfsmock.Content{Template: shopTemplate + "# theirs\n"}))
	awaitDeployment(t, m, "shop")
	w.Config(shop(protectDatabase))
	destroy := w.Start("apply", "-destroy", "-auto-approve")
	awaitPolling(t, m)
	release()
	destroy.Wait().Fails("nothing was deleted")
	w.TryApply("-destroy").Fails("Apply it first")
	expectDeleted(t, m)
}

func TestASafeguardThatWasAppliedAndLiftedStopsNoDestroy(t *testing.T) {
	t.Parallel()
	w := acctest.StartMock(t).Workspace(factory)
	for _, setting := range []string{"", "enable_deletion_protection = true", ""} {
		w.Config(stackBlock("shop", setting))
		w.Apply()
	}
	w.Destroy().Says("1 destroyed")
}
