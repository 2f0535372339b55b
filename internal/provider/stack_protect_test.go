package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

const protectDatabase = `protected_resources = ["huaweicloud_rds_instance.*"]`

func TestProtectedResourcesHoldAgainstEveryWayOfLosingThem(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t, protectDatabase)
	refusedAtPlan := func(args ...string) {
		t.Helper()
		w.Run(append([]string{"plan"}, args...)...).Fails("protected_resources forbids", "huaweicloud_rds_instance.main")
	}

	t.Log("an edit")
	w.Config(shop(protectDatabase, `vars = { zone = "b" }`))
	refusedAtPlan()

	t.Log("an edit without previews")
	w.Config(shop(protectDatabase, `vars = { zone = "b" }`, "preview_changes = false"))
	refusedAtPlan()

	t.Log("an input that is unknown until apply")
	w.Config(shop(protectDatabase, "vars = { zone = terraform_data.zone.output }") + `resource "terraform_data" "zone" { input = "b" }`)
	w.TryApply().Fails("not known until apply", "protected_resources forbids")

	t.Log("a rename, even one that drops the guard")
	w.Config(strings.Replace(shop(), `= "shop"`, `= "store"`, 1))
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
	w.Config(strings.Replace(shop(), `= "shop"`, `= "store"`, 1))
	w.Apply().Says(`Replacing stack "shop" deletes 2 resources`)
	w.Destroy()
}

func TestProtectedResourcesHoldWhereTheTemplateMovesOrImportsThem(t *testing.T) {
	t.Parallel()
	const guard = `protected_resources = ["huaweicloud_rds_instance.main"]`
	m, w := deployedShop(t, guard)
	moved := func(from, to string) string {
		return fmt.Sprintf("moved {\n from = huaweicloud_rds_instance.%s\n to = huaweicloud_rds_instance.%s\n}\n", from, to)
	}
	w.Write("shop.hcl", strings.NewReplacer(`"main"`, `"orders"`, ".main.", ".orders.").Replace(shopTemplate)+moved("db", "orders")+moved("main", "db"))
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
	w.Config(strings.Replace(shop(protectDatabase), `= "shop"`, `= "store"`, 1))
	w.Run("plan").Fails("protected_resources forbids")
	w.Config(shop("retain_all_resources = true"))
	w.Run("plan", "-replace=rfs_stack.shop").Fails("would delete 2 resources", "apply that first")

	t.Log("the plan announces that a healthy stack is not replaced by taint, which still lets it be destroyed")
	w.Config(shop())
	w.Run("taint", "rfs_stack.shop").Succeeds()
	w.Plan().Says(`A taint cannot replace stack "shop"`, "terraform untaint")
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
