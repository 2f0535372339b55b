package provider_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func TestStackSetTouchesOnlyWhatDiffers(t *testing.T) {
	t.Parallel()
	s := newSetStory(t)
	const common = selfManaged + `
		vars                  = { cidr = "10.0.0.0/16" }
		operation_preferences = {
			region_order            = ["cn-east-3", "cn-north-4"]
			failure_tolerance_count = 1
			max_concurrent_count    = 2
		}
		`
	s.set(common + `targets = { all = { regions = ["cn-north-4"], domain_ids = [local.id[1]] } }`)
	s.rollsOut("+north/1")

	// An account and a region come.
	s.set(common +
		`targets = { all = { regions = ["cn-north-4", "cn-east-3"], domain_ids = [local.id[1], local.id[2]] } }`)
	s.rollsOut("+north/2 +east/1 +east/2")

	// Regrouping, and another spelling of the template.
	const regrouped = common + `targets = {
		production = { regions = ["cn-east-3", "cn-north-4"], domain_ids = [local.id[1]] }
		sandbox    = { regions = ["cn-east-3", "cn-north-4"], domain_ids = [local.id[2], local.id[2]] }
	}
	`
	s.Write("baseline/main.tf", "\ufeff"+strings.ReplaceAll(setTemplate, "\n", "\r\n"))
	s.set(regrouped)
	s.rollsOut("")

	// An override comes, outlasts a new value for the set, and goes.
	s.set(regrouped + `target_vars = { sandbox = { cidr = "10.9.0.0/16" } }`)
	s.rollsOut("~north/2 ~east/2")
	s.set(strings.Replace(regrouped, "10.0.", "10.1.", 1) + `target_vars = { sandbox = { cidr = "10.9.0.0/16" } }`)
	s.rollsOut("~north/1 ~east/1")
	s.hasCIDR(east, 2, "10.9.0.0/16")
	s.set(strings.Replace(regrouped, "10.0.", "10.1.", 1))
	s.rollsOut("~north/2 ~east/2")
	s.hasCIDR(east, 2, "10.1.0.0/16")

	// An account and a region go, though not while the set is protected.
	shrunk := strings.Replace(common, "10.0.", "10.1.", 1) +
		`targets = { all = { regions = ["cn-north-4"], domain_ids = [local.id[1]] } }
	`
	s.set(shrunk + "enable_deletion_protection = true")
	s.Run("plan").Fails("enable_deletion_protection is on", "no longer selects 3 instances")
	s.set(shrunk)
	s.rollsOut("-north/2 -east/1 -east/2", `Updating stack set "baseline" deletes 3 instances`)
	s.ExpectNoChanges()
	s.ExpectQuietRefresh()

	s.Destroy().Says(`Destroying stack set "baseline" deletes 1 instance`)
	sets, err := rfs.Collect(s.console().StackSets(t.Context(), ""))
	if len(sets) > 0 || err != nil || len(s.mock.Runs(rfsmock.Deletion)) != 4 {
		t.Errorf("after the destroy: sets %v, %v; deletions %v", sets, err, s.mock.Runs(rfsmock.Deletion))
	}
	sent := s.mock.Requests("CreateStackInstance", "UpdateStackInstances", "DeployStackSet", "DeleteStackInstance")
	for _, request := range sent {
		if !strings.Contains(string(request.Body), `"max_concurrent_count":2`) ||
			!strings.Contains(string(request.Body), `"region_order"`) {
			t.Errorf("%s was sent without the preferences: %s", request.Operation, request.Body)
		}
	}
}

func TestStackSetFollowsTheOrganization(t *testing.T) {
	t.Parallel()
	s := newSetStory(t)
	workloads, sandbox := s.mock.AddUnit(rfsmock.RootID, "workloads"), s.mock.AddUnit(rfsmock.RootID, "sandbox")
	nested, empty := s.mock.AddUnit(workloads, "nested"), s.mock.AddUnit(rfsmock.RootID, "empty")
	for account, unit := range map[int]string{1: workloads, 2: nested, 3: sandbox, 4: sandbox} {
		s.mock.PlaceAccount(member(account), unit)
	}
	target := func(filter, accounts string, units ...string) {
		list, _ := json.Marshal(units)
		s.set(fmt.Sprintf(serviceManaged+`
			vars    = { cidr = "10.0.0.0/16" }
			targets = {
				all = {
					regions                 = ["cn-north-4"]
					organizational_unit_ids = %s
					domain_id_filter_type   = %q
					domain_ids              = %s
				}
			}`,
			list, filter, accounts))
	}

	target("NONE", "null", workloads, empty)
	s.rollsOut("+north/1 +north/2")

	// One account joins the unit, and another leaves it for one that the set has never heard of.
	s.mock.PlaceAccount(member(5), nested)
	s.mock.PlaceAccount(member(1), sandbox)
	s.rollsOut("+north/5 -north/1")

	// A unit comes with an exclusion list, which is then edited.
	target("DIFFERENCE", "[local.id[1], local.id[3]]", workloads, sandbox)
	s.rollsOut("+north/4")
	target("DIFFERENCE", "[local.id[1], local.id[4]]", workloads, sandbox)
	s.rollsOut("+north/3 -north/4")

	// A unit goes, but for one account. RFS itself refuses UNION on a creation.
	target("UNION", "[local.id[1]]", workloads)
	s.rollsOut("+north/1 -north/3")

	// The root holds the management account, which is never a target.
	target("INTERSECTION", fmt.Sprintf("[local.id[1], local.id[2], local.id[9], %q]", rfsmock.DomainID), rfsmock.RootID)
	s.rollsOut("-north/5")

	target("NONE", "null", "ou-misspelt")
	s.Run("plan").Fails(`Target "all": listing the organizational unit ou-misspelt`)
}

func TestStackSetUndoesWhatOthersChange(t *testing.T) {
	t.Parallel()
	s := newSetStory(t)
	const rest = `
		vars    = { cidr = "10.0.0.0/16" }
		targets = { all = { regions = ["cn-north-4"], domain_ids = slice(local.id, 1, 5) } }`
	s.set(selfManaged + "\ndescription = \"Ours\"" + rest)
	s.Apply()

	s.elsewhere(rfs.OperationRequest{Action: rfs.DeleteInstances, Targets: inNorth(1)})
	s.elsewhere(rfs.OperationRequest{Action: rfs.CreateInstances, Targets: inNorth(9)})
	s.elsewhere(rfs.OperationRequest{
		Action:    rfs.UpdateInstances,
		Targets:   inNorth(2),
		Overrides: &rfs.VarOverrides{VarsBody: `cidr = "10.2.0.0/16"`},
	})
	s.rollsOut("+north/1 ~north/2 -north/9", "deletes 1 instance")
	s.hasCIDR(north, 2, "10.0.0.0/16")

	s.elsewhere(rfs.OperationRequest{
		Action: rfs.DeploySet, Targets: inNorth(3),
		Payload: rfs.Payload{TemplateBody: setTemplate + "# theirs\n", VarsBody: `cidr = "10.3.0.0/16"`},
	})
	s.must(s.console().UpdateStackSet(t.Context(), baseline, rfs.SetSettings{}, rfs.SetSettings{Description: "Theirs"}))
	s.rollsOut("~north/3", "# theirs", `"10.3.0.0/16" -> "10.0.0.0/16"`, `"Theirs" -> "Ours"`)

	// Settings change without a deployment.
	s.set(`
		administration_agency      = "iam::` + rfsmock.DomainID + `:agency:admin"
		managed_agency             = "other"
		enable_parallel_operations = true
		enable_deletion_protection = true` + rest)
	s.rollsOut("")
	s.ExpectNoChanges()
	s.Run("destroy", "-auto-approve").Fails("enable_deletion_protection is on", "4 instances")
	s.Run("plan", "-replace="+setAddress).Fails("enable_deletion_protection is on")
	s.Run("taint", setAddress).Succeeds()
	s.Run("plan").Fails("enable_deletion_protection is on")

	// Another set takes the name.
	s.elsewhere(rfs.OperationRequest{Action: rfs.DeleteInstances, Targets: inNorth(1, 2, 3, 4)})
	s.must(s.console().DeleteStackSet(t.Context(), baseline))
	_, err := s.console().CreateStackSet(t.Context(), baseline, rfs.ServiceManaged, rfs.SetSettings{}, rfs.Payload{
		TemplateBody: `variable "a" { default = 1 }`,
	})
	s.must(err)
	s.TryApply().Fails("1 to add", "to = rfs_stack_set.NAME", `id = "cn-north-4/baseline"`)
}

func TestStackSetStopsAtADeploymentSinceItsPlan(t *testing.T) {
	t.Parallel()
	s := newSetStory(t)
	configure := func(accounts int, otherVars string) {
		s.set(fmt.Sprintf(selfManaged+`
			vars_body = "cidr = \"10.0.0.0/16\"\n%s"
			targets   = { all = { regions = ["cn-north-4"], domain_ids = slice(local.id, 1, 1 + %d) } }`,
			otherVars, accounts))
	}
	configure(1, "")
	s.Apply()

	// A value that the file holds for another template is no reason to redeploy.
	configure(2, "zone = 1")
	plan := s.plans("+north/2")
	s.elsewhere(rfs.OperationRequest{
		Action: rfs.DeploySet, Targets: inNorth(1),
		Payload: rfs.Payload{TemplateBody: setTemplate + "# hotfix\n", VarsBody: `cidr = "10.3.0.0/16"`},
	})
	s.TryApply(plan.File).Fails("Someone else has given the stack set another template", "make a new plan")
	s.hasCIDR(north, 1, "10.3.0.0/16")
	s.rollsOut("~north/1 +north/2", "# hotfix")
}

func TestStackSetWithoutInstancesIsReplacedForNewContent(t *testing.T) {
	t.Parallel()
	s := newSetStory(t)
	s.set(selfManaged + "\n" + `vars = { cidr = "10.0.0.0/16", size = 2 }`)
	s.Apply()
	id := s.State()[setAddress].Attributes["id"]

	s.set(selfManaged + "\n" + `vars_body = "size = \"2\"\r\ncidr = \"10.0.0.0/16\""`)
	s.Apply().Says("1 to change, 0 to destroy")

	// The new value is not known until apply, and neither are the targets.
	s.set(selfManaged+`
		vars    = { cidr = terraform_data.later.output.cidr }
		targets = { all = { regions = ["cn-north-4"], domain_ids = terraform_data.later.output.accounts } }`,
		`resource "terraform_data" "later" { input = { cidr = "10.1.0.0/16", accounts = [local.id[1]] } }`)
	s.Apply().Says(`The empty stack set "baseline" is replaced`)
	s.hasCIDR(north, 1, "10.1.0.0/16")
	if s.State()[setAddress].Attributes["id"] == id {
		t.Error("the set was not replaced")
	}
	id = s.State()[setAddress].Attributes["id"]

	// With an instance it is updated in place, even if that one overrides all that changes.
	overridden := func(cidr string) {
		s.set(selfManaged+`
			vars        = { cidr = "`+cidr+`" }
			target_vars = { all = { cidr = terraform_data.later.output } }
			targets     = { all = { regions = ["cn-north-4"], domain_ids = [local.id[1]] } }`,
			`resource "terraform_data" "later" { input = "10.9.0.0/16" }`)
	}
	overridden("10.1.0.0/16")
	s.rollsOut("~north/1")
	overridden("10.2.0.0/16")
	s.rollsOut("~north/1")
	s.ExpectNoChanges()
	if s.State()[setAddress].Attributes["id"] != id {
		t.Error("a set with an instance was replaced")
	}
}
