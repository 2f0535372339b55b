package provider_test

import (
	"regexp"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

const untaintCommand = "terraform untaint rfs_stack.NAME"

func TestStackFailedCreation(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	m.SetRules("", failingOn(engine.OpCreate, "first", "VPC.0114: the quota is used up"))
	w.Config(vpcStack("resumed", "first") + vpcStack("restarted", "first", "enable_auto_rollback = true"))
	failed := w.TryApply().Fails(
		`Cannot create stack "resumed"`, "huaweicloud_vpc.main", "VPC.0114: the quota is used up", "rolled back",
		untaintCommand,
	)
	if !regexp.MustCompile(`request id \S+`).MatchString(failed.Output) {
		t.Errorf("no request id in:\n%s", failed.Output)
	}
	resumed, restarted := heldStack(t, m, "resumed"), heldStack(t, m, "restarted")
	if saved := w.State()["rfs_stack.resumed"]; !saved.Tainted || saved.Attributes["id"] != resumed.ID {
		t.Fatalf("state has the id %v, tainted %v", saved.Attributes["id"], saved.Tainted)
	}

	m.SetRules("", engine.Rules{})
	w.Run("untaint", "rfs_stack.resumed").Succeeds()
	w.Apply().Says(`The creation of stack "restarted" did not finish`, untaintCommand)
	expectDeployments(t, m, map[string]int{"resumed": 2, "restarted": 1})
	if heldStack(t, m, "resumed").ID != resumed.ID || heldStack(t, m, "restarted").ID == restarted.ID {
		t.Error("only the stack that stayed tainted should have been replaced")
	}
	w.ExpectNoChanges().DoesNotSay("Warning")
}

func TestStackFailedUpdateIsPlannedAgain(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	config := func(vpcName string) string {
		return vpcStack("plain", vpcName) + vpcStack("careful", vpcName, "enable_auto_rollback = true")
	}
	w.Config(config("first"))
	w.Apply()

	w.Config(config("second"))
	m.SetRules("", failingOn(engine.OpUpdate, "second", "the first cause"))
	w.TryApply().Fails("DEPLOYMENT_FAILED", "ROLLBACK_COMPLETE", "huaweicloud_vpc.main", "the first cause").
		DoesNotSay("untaint")
	m.SetRules("", failingOn(engine.OpUpdate, "second", "the second cause"))
	w.TryApply("-refresh=false").Fails("0 to add, 2 to change, 0 to destroy", "the second cause").
		DoesNotSay("the first cause")

	// Even the content from before has to be deployed again, since the status is still a failed one.
	m.SetRules("", engine.Rules{})
	w.Config(vpcStack("plain", "second") + vpcStack("careful", "first", "enable_auto_rollback = true"))
	w.Apply()
	expectDeployments(t, m, map[string]int{"plain": 4, "careful": 4})
	w.ExpectNoChanges()
}

func TestStackKeepsItsOutputsThroughAFailure(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying, func(config *rfsmock.Config) { config.Readings.NoOutputsAfterFailure = true })
	w := m.Workspace(factory)
	w.Config(vpcStack("network", "first") + networkNameOutput)
	w.Apply()

	m.SetRules("", failingOn(engine.OpUpdate, "second", "out of addresses"))
	w.Config(vpcStack("network", "second") + networkNameOutput)
	w.TryApply().Fails("out of addresses")
	w.Write("reader.tf", `data "rfs_stack" "network" { name = "network" }`)
	w.Apply("-refresh-only").Says(`The last run of stack "network" failed`)
	expectEncoding(t, "the output", w.Outputs()["name"], `"first"`)
}

func TestStackFailedDeletionStaysInState(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	w.Config(vpcStack("network", "first"))
	w.Apply()
	m.SetRules("", failingOn(engine.OpDelete, "first", "the VPC still has subnets"))
	w.TryApply("-destroy").Fails(`Cannot delete stack "network"`, "huaweicloud_vpc.main", "the VPC still has subnets")
	m.SetRules("", engine.Rules{})
	w.Destroy()
	expectDeployments(t, m, map[string]int{})
}

func TestStackUnfinishedCreationIsNotThrownAway(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		arguments []string
		interrupt bool
		says      string
	}{
		"Ctrl-C":  {interrupt: true, says: "interrupted"},
		"timeout": {arguments: []string{`timeouts { create = "10s" }`}, says: "timeouts block"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := acctest.StartMock(t, replaying)
			w := m.Workspace(factory)
			release := m.Hold("network", rfsmock.Deployment)
			w.Config(vpcStack("network", "first", test.arguments...) + networkNameOutput)
			apply := w.Start("apply", "-auto-approve")
			if test.interrupt {
				awaitDeployment(t, m, "network")
				m.ClearRequests()
				awaitCondition(t, "the apply polls", func() bool { return len(m.Requests()) > 0 })
				apply.Interrupt()
			}
			apply.Wait().Fails("goes on in RFS", test.says, untaintCommand)
			release()
			m.Settle()

			w.TryApply().Fails("its deployment has turned out well", untaintCommand)
			w.Run("untaint", "rfs_stack.network").Succeeds()
			w.Apply().Says("0 added, 0 changed, 0 destroyed", `name = "first"`)
			expectDeployments(t, m, map[string]int{"network": 1})
		})
	}
}

func TestStackInterruptedUpdateIsNotRepeated(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	w.Config(vpcStack("network", "first") + networkNameOutput)
	w.Apply()

	release := m.Hold("network", rfsmock.Deployment)
	w.Config(vpcStack("network", "second") + networkNameOutput)
	apply := w.Start("apply", "-auto-approve")
	awaitDeployment(t, m, "network")
	apply.Interrupt()
	apply.Wait().Fails()

	m.ClearRequests()
	apply = w.Start("apply", "-auto-approve")
	awaitCondition(t, "the apply waits", func() bool { return len(m.Requests("GetStackMetadata", "ListStacks")) > 3 })
	release()
	apply.Wait().Succeeds().Says(`stack "network" is busy`, `name = "second"`)
	expectDeployments(t, m, map[string]int{"network": 2})
	w.ExpectNoChanges()
}

func TestStackWithImportsIsNotReplacedByTaint(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	m.SetRules("", failingOn(engine.OpCreate, "apps", "no addresses are left"))
	w.Config(stackBlock("network", `vars = { name = "first" }`, bodyArgument(vpcTemplate+`
import {
  to = huaweicloud_vpc.main
  id = "00000000-0000-4000-8000-000000000001"
}
resource "huaweicloud_vpc_subnet" "apps" {
  name = "apps"
}`)))
	w.TryApply().Fails("no addresses are left")
	w.TryApply().Fails("import blocks", untaintCommand)
	if runs := m.Runs(rfsmock.Deletion); len(runs) > 0 {
		t.Fatal("the stack was deleted")
	}

	// A destroy that is asked for goes ahead.
	w.Destroy()
	expectDeployments(t, m, map[string]int{})
}

func TestStackSurvivesLostRepliesAndOutages(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	m.Inject(rfsmock.Fault{Operation: "CreateStack", Stack: "created", Kind: rfsmock.ResetAfter})
	m.Inject(rfsmock.Fault{Operation: "DeployStack", Stack: "deployed", Kind: rfsmock.ErrorAfter})
	m.Inject(rfsmock.Fault{Operation: "DeployStack", Stack: "awaited", Callback: func() {
		m.Inject(rfsmock.Fault{Operation: "GetStackMetadata", Stack: "awaited", Kind: rfsmock.Unavailable})
	}})
	w.Config(vpcStack("created", "first") + vpcStack("deployed", "first") + vpcStack("awaited", "first"))
	w.Apply()
	expectDeployments(t, m, map[string]int{"created": 1, "deployed": 1, "awaited": 1})
	struck := 0
	for _, request := range m.Requests() {
		if request.Fault != "" {
			struck++
		}
	}
	if struck != 3 {
		t.Errorf("%d faults struck, want 3", struck)
	}
	w.ExpectNoChanges()
}

func TestStackNameTakenGivesTheImportBlock(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	mustSucceed(t, m.Colleague().Deploy("NAME", vpcContent("first")))
	w.Config(vpcStack("NAME", "first"))
	failed := w.TryApply().Fails(`Cannot create stack "NAME"`)
	block := regexp.MustCompile(`(?s)import \{.*?\}`).FindString(failed.Output)

	w.Write("import.tf", block)
	w.Apply().Says("1 imported, 0 added, 0 changed, 0 destroyed")
	expectDeployments(t, m, map[string]int{"NAME": 1})
}
