package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func TestStackLifecycle(t *testing.T) {
	t.Parallel()
	service := acctest.StartService(t)
	const address = "rfs_stack.network"
	name := service.Name("network")
	config := func(arguments ...string) string {
		return fmt.Sprintf("resource \"rfs_stack\" \"network\" {\n  name = %q\n  %s\n  %s\n}\n", name,
			bodyArgument(vpcTemplate), strings.Join(arguments, "\n  "))
	}
	status, outputs := tfjsonpath.New("status"), tfjsonpath.New("outputs")
	secondZone := outputs.AtMapKey("zones").AtSliceIndex(1)
	updates := plancheck.ExpectResourceAction(address, plancheck.ResourceActionUpdate)

	service.Test(factory, resource.TestCase{Steps: []resource.TestStep{
		{
			Config: config(`vars = { name = "first", zones = ["a", "b"] }`, `description = "共享网络"`,
				"enable_auto_rollback = true", "enable_deletion_protection = true"),
			ConfigPlanChecks: resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{
				plancheck.ExpectUnknownValue(address, outputs.AtMapKey("vpc_id")),
			}},
			ConfigStateChecks: []statecheck.StateCheck{
				statecheck.ExpectKnownValue(address, status, knownvalue.StringExact("DEPLOYMENT_COMPLETE")),
				statecheck.ExpectKnownValue(address, secondZone, knownvalue.StringExact("b")),
			},
		},
		{
			ResourceName:            address,
			ImportState:             true,
			ImportStateId:           name,
			ImportStateVerify:       true,
			ImportStateVerifyIgnore: []string{"changes"},
		},
		{ResourceName: address, ImportState: true, ImportStateKind: resource.ImportBlockWithID},
		{
			// Settings that are taken out are cleared, and the outputs stay known meanwhile.
			Config: config(`vars = { name = "first", zones = ["a", "b"] }`),
			ConfigPlanChecks: resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{
				updates, plancheck.ExpectKnownValue(address, outputs.AtMapKey("name"), knownvalue.StringExact("first")),
			}},
			ConfigStateChecks: []statecheck.StateCheck{
				statecheck.ExpectKnownValue(address, tfjsonpath.New("description"), knownvalue.Null()),
			},
		},
		{
			Config:           config(`vars = { name = "second" }`),
			ConfigPlanChecks: resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{updates}},
			ConfigStateChecks: []statecheck.StateCheck{
				statecheck.ExpectKnownValue(address, outputs.AtMapKey("name"), knownvalue.StringExact("second")),
				statecheck.ExpectKnownValue(address, outputs.AtMapKey("zones"), knownvalue.ListSizeExact(1)),
			},
		},
	}})
}

func TestStackDisappears(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	m.Test(factory, resource.TestCase{
		Steps: []resource.TestStep{
			{Config: vpcStack("network", "first")},
			{
				PreConfig: func() { mustSucceed(t, m.Colleague().Delete("network")) },
				Config:    vpcStack("network", "first"),
				ConfigPlanChecks: resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{
					plancheck.ExpectResourceAction("rfs_stack.network", plancheck.ResourceActionCreate),
				}},
			},
		},
		CheckDestroy: func(*terraform.State) error {
			if left := m.Stacks(); len(left) > 0 {
				return fmt.Errorf("stack %q is left", left[0].Name)
			}
			return nil
		},
	})
}

func TestStackReplacementAndDeletion(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	renamed := func(name string) string {
		return strings.Replace(vpcStack("renamed", "first"), `name = "renamed"`, fmt.Sprintf("name = %q", name), 1)
	}
	kept := vpcStack("replaced", "first") + vpcStack("retained", "first", "retain_all_resources = true")
	w.Config(kept + renamed("old") + vpcStack("locked", "first", "enable_deletion_protection = true"))
	w.Apply()
	replaced := heldStack(t, m, "replaced").ID

	w.Config(kept)
	w.TryApply().Fails(`stack "locked"`, "first apply enable_deletion_protection = false")
	if runs := m.Runs(rfsmock.Deletion); len(runs) > 0 {
		t.Fatalf("a plan that failed deleted %q", runs[0].Stack)
	}

	w.Config(kept + renamed("新的") + vpcStack("locked", "first"))
	w.Apply("-replace=rfs_stack.replaced").Says(`Replacing stack "old" deletes 1 resource`)
	expectDeployments(t, m, map[string]int{"新的": 1, "replaced": 1, "retained": 1, "locked": 1})
	if heldStack(t, m, "replaced").ID == replaced {
		t.Error("-replace kept the stack")
	}

	w.Destroy()
	expectDeployments(t, m, map[string]int{})
	for _, run := range m.Runs(rfsmock.Deletion) {
		if kept := len(run.Deleted) == 0; kept != (run.Stack == "retained") {
			t.Errorf("deleting %q destroyed %v", run.Stack, run.Deleted)
		}
	}
}

func TestStackWithoutTemplateLeavesContentToOthers(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	config := func(arguments ...string) string {
		return stackBlock("shell", append(arguments, "vars = {}")...) +
			`output "outputs" { value = keys(rfs_stack.shell.outputs) }`
	}
	w.Config(config(`agencies = { huaweicloud = "rf_admin_trust" }`))
	w.Apply()
	expectEncoding(t, "outputs", w.Outputs()["outputs"], `[]`)

	mustSucceed(t, m.Colleague().Deploy("shell", vpcContent("first")))
	w.Config(config(`agencies = {}`, `description = ""`))
	w.Apply()
	expectEncoding(t, "outputs", w.Outputs()["outputs"], `["name","vpc_id","zones"]`)
	w.ExpectNoChanges()
	if stack := heldStack(t, m, "shell"); stack.Deployments != 1 || len(stack.Settings.Agencies) > 0 {
		t.Errorf("the stack has %d deployments and the agencies %v", stack.Deployments, stack.Settings.Agencies)
	}
}
