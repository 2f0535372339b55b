package provider_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

var noMoreVPCs = failingToCreate("huaweicloud_vpc", "VPC quota exceeded")

func TestStackSetRetriesFailedAndCancelledInstancesOnly(t *testing.T) {
	t.Parallel()
	s := newSetStory(t, func(config *rfsmock.Config) { config.Readings.ToleratedFailureFails = false })
	s.Write("baseline/main.tf", setTemplate+`variable "password" { sensitive = true }`)
	configure := func(cidr, tolerance string) {
		s.set(selfManaged + `
			vars                  = { cidr = "` + cidr + `", password = sensitive("planted-secret") }
			targets               = { all = { regions = ["cn-north-4"], domain_ids = slice(local.id, 1, 5) } }
			operation_preferences = { failure_tolerance_count = ` + tolerance + ` }`)
	}
	configure("10.0.0.0/16", "2")
	s.Apply()

	// RFS calls this operation complete, since the failures are within the tolerance.
	s.mock.FailInstance(north, member(2), "The agency member does not exist")
	s.mock.FailInstance(north, member(4), "The password planted-secret is too weak")
	configure("10.1.0.0/16", "2")
	failed := s.TryApply().Fails(north + "/" + member(2) + " The agency member does not exist")
	failed.Says(north+"/"+member(4)+" The password", "is too weak").DoesNotSay("planted-secret", "The rollout stopped")
	s.plans("~north/2 ~north/4")

	// This one stops at a failure inside the first stack.
	s.mock.FailInstance(north, member(2), "")
	s.mock.FailInstance(north, member(4), "")
	s.mock.SetRules("", noMoreVPCs)
	configure("10.1.0.0/16", "0")
	s.TryApply().Fails(
		"1 instance failed: "+north+"/"+member(2),
		"VPC quota exceeded",
		"1 instance cancelled or not started: "+north+"/"+member(4),
	)
	s.mock.SetRules("", engine.Rules{})
	s.rollsOut("~north/2 ~north/4", `"OPERATION_FAILED" ->`, `"CANCEL_COMPLETE" ->`)
	s.ExpectNoChanges()
}

func TestStackSetShowsNothingOfItsSecrets(t *testing.T) {
	t.Parallel()
	s := newSetStory(t)
	s.Write("baseline/main.tf", setTemplate+`variable "password" { sensitive = true }`)
	configure := func(password, override string, more ...string) {
		s.set(fmt.Sprintf(selfManaged+`
			vars        = { cidr = "10.0.0.0/16", password = sensitive(%q) }
			target_vars = { b = { password = sensitive(%q) } }
			targets = {
				a = { regions = ["cn-north-4"], domain_ids = [local.id[1]] }
				b = { regions = ["cn-north-4"], domain_ids = [local.id[2]] }
			}`,
			password, override), more...)
	}
	configure("secret-one", "secret-two")
	s.Apply()
	digests := s.State()[setAddress].Attributes["instances"]

	// Plans print the digests, so a guess at a password must not be testable against them.
	configure("secret-three", "secret-four")
	s.rollsOut("~north/1 ~north/2")
	if diff := cmp.Diff(digests, s.State()[setAddress].Attributes["instances"]); diff != "" {
		t.Errorf("the digests depend on the passwords:\n%s", diff)
	}

	// A failure may quote the override that an instance had, or the one that it was to get.
	s.mock.FailInstance(north, member(2), "Cannot go from secret-four to secret-five")
	configure("secret-three", "secret-five")
	s.TryApply().Fails("Cannot go from").DoesNotSay("secret-f")
	configure("secret-three", "secret-five", `
		data "rfs_stack_set" "main" { name = "baseline" }
		output "cause" { value = data.rfs_stack_set.main.instances[1].status_message }`)
	s.plans("~north/2").Says("withheld").DoesNotSay("secret-f")
}

func TestStackSetSurvivesOneFailureInItsFirstRollout(t *testing.T) {
	t.Parallel()
	s := newSetStory(t)
	s.set(selfManaged + `
		vars                  = { cidr = "10.0.0.0/16" }
		targets = {
			all = { regions = ["cn-north-4", "cn-east-3"], domain_ids = slice(local.id, 1, 101) }
		}
		operation_preferences = { failure_tolerance_percentage = 100, max_concurrent_percentage = 100 }`)
	s.mock.FailInstance(east, member(7), "The agency member does not exist")
	s.TryApply().Fails("1 instance failed", "terraform untaint rfs_stack_set.NAME")
	if !s.State()[setAddress].Tainted {
		t.Fatal("the set is not tainted")
	}

	s.mock.FailInstance(east, member(7), "")
	s.TryApply().Fails(
		"did not finish", `Replacing stack set "baseline" deletes 200 instances`, "199 instances that succeeded",
		"terraform untaint rfs_stack_set.NAME",
	)
	s.Run("untaint", setAddress).Succeeds()
	s.rollsOut("~east/7", "+ huaweicloud_vpc.main")
	s.sent("CreateStackInstance", "UpdateStackInstances")
	s.ExpectNoChanges().DoesNotSay("did not finish")
}

func TestStackSetIsReplacedIfNothingSucceeded(t *testing.T) {
	t.Parallel()
	s := newSetStory(t)
	s.set(selfManaged + `
		vars    = { cidr = "10.0.0.0/16" }
		targets = { all = { regions = ["cn-north-4"], domain_ids = [local.id[1], local.id[2]] } }`)
	s.mock.SetRules("", noMoreVPCs)
	s.TryApply().Fails("VPC quota exceeded")
	s.mock.SetRules("", engine.Rules{})
	s.Apply().Says("1 added, 0 changed, 1 destroyed")

	// A replacement that is asked for, and a destroy, are meant to delete what has succeeded.
	s.Apply(s.plans("~north/1 ~north/2", "-replace="+setAddress).File).Says("1 added, 0 changed, 1 destroyed")
	s.set(serviceManaged + "\n" + `vars = { cidr = "10.0.0.0/16" }`)
	s.Plan().Says(`"SERVICE_MANAGED" # forces replacement`, `Replacing stack set "baseline" deletes 2 instances`)
	s.Run("taint", setAddress).Succeeds()
	s.Destroy()
}

func TestStackSetOutlastsLostRepliesAndCtrlC(t *testing.T) {
	t.Parallel()
	s := newSetStory(t)
	configure := func(cidr string) {
		s.set(selfManaged + `
			vars    = { cidr = "` + cidr + `" }
			targets = { all = { regions = ["cn-north-4"], domain_ids = [local.id[1], local.id[2]] } }`)
	}
	s.mock.Inject(rfsmock.Fault{Operation: "CreateStackSet", Kind: rfsmock.ResetAfter})
	s.mock.Inject(rfsmock.Fault{Operation: "CreateStackInstance", Kind: rfsmock.ErrorAfter})
	configure("10.0.0.0/16")
	s.Apply()
	s.sent("CreateStackInstance")

	// The first look at the operations is before the rollout, and the second while it runs.
	configure("10.1.0.0/16")
	plan, release := s.Plan(), s.mock.Hold("")
	polling, polled := context.WithCancel(t.Context())
	s.mock.Inject(rfsmock.Fault{Operation: "ListStackSetOperations", Nth: 2, Callback: polled})
	apply := s.Start("apply", plan.File)
	<-polling.Done()
	apply.Interrupt()
	apply.Wait().Fails("goes on in RFS")
	if state := s.Read("terraform.tfstate"); strings.Count(state, `"WAIT_IN_PROGRESS"`) != 2 {
		t.Errorf("state does not say that both instances are unfinished:\n%s", state)
	}
	s.plans("~north/1 ~north/2").Says(`The stack set "baseline" is busy`)

	release()
	s.Apply()
	s.sent("DeployStackSet")
	s.hasCIDR(north, 2, "10.1.0.0/16")
	s.ExpectNoChanges()
}

func TestStackSetHidesASensitiveOverrideThatOnlyRFSHolds(t *testing.T) {
	t.Parallel()
	s := newSetStory(t, withoutEngine)
	s.mock.PlaceAccount(member(1), rfsmock.RootID)
	s.madeWithASecret()
	s.elsewhere(rfs.OperationRequest{
		Action: rfs.CreateInstances, Targets: rfs.Targets{Regions: []string{north}, Units: []string{rfsmock.RootID}},
		Overrides: &rfs.VarOverrides{VarsBody: `password = "own-secret"`, Inherited: []string{"cidr"}},
	})
	s.mock.FailInstance(north, member(1), "The password own-secret is too weak")
	s.set(serviceManaged+"\n"+`vars = { cidr = "10.1.0.0/16", password = sensitive("planted-secret") }`, importSet)
	s.TryApply().Fails("The cause is withheld").DoesNotSay("own-secret")
	s.Run("destroy", "-auto-approve").Fails("The cause is withheld").DoesNotSay("own-secret")
}
