package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// madeInTheConsole makes a self-managed set in accounts 1 and 2, of which the second overrides cidr.
func (s *setStory) madeInTheConsole() rfs.SetRef {
	s.Helper()
	settings := rfs.SetSettings{
		Description: "Network", AdministrationAgency: "admin", ManagedAgency: "member", ParallelOperations: true,
	}
	set, err := s.console().CreateStackSet(s.Context(), baseline, rfs.SelfManaged, settings, rfs.Payload{
		TemplateBody: setTemplate, VarsBody: "cidr = \"10.0.0.0/16\"\n",
	})
	s.must(err)
	s.elsewhere(rfs.OperationRequest{Action: rfs.CreateInstances, Targets: inNorth(1)})
	s.elsewhere(rfs.OperationRequest{
		Action:    rfs.CreateInstances,
		Targets:   inNorth(2),
		Overrides: &rfs.VarOverrides{VarsBody: `cidr = "10.9.0.0/16"`},
	})
	s.mock.ClearRequests()
	return set
}

// madeWithASecret makes a service-managed set, without instances, that holds a sensitive variable.
func (s *setStory) madeWithASecret() {
	s.Helper()
	s.Write("baseline/main.tf", setTemplate+`variable "password" {
		sensitive = true
		default   = ""
	}`)
	payload := rfs.Payload{
		TemplateBody: s.Read("baseline/main.tf"), VarsBody: "cidr = \"10.0.0.0/16\"\npassword = \"planted-secret\"",
	}
	_, err := s.console().CreateStackSet(s.Context(), baseline, rfs.ServiceManaged, rfs.SetSettings{}, payload)
	s.must(err)
}

const (
	consoleSettings = selfManaged + `
		description                = "Network"
		enable_parallel_operations = true
		`
	consoleTargets = `
		targets = {
		  production = { regions = ["cn-north-4"], domain_ids = [local.id[1]] }
		  sandbox    = { regions = ["cn-north-4"], domain_ids = [local.id[2]] }
		}
		target_vars = { sandbox = { cidr = "10.9.0.0/16" } }`
)

const importSet = "import {\n  to = " + setAddress + "\n  id = \"baseline\"\n}"

func TestStackSetImportTouchesNothing(t *testing.T) {
	t.Parallel()
	s := newSetStory(t)
	s.madeInTheConsole()
	s.set(consoleSettings+`vars = { cidr = "10.0.0.0/16" }`+consoleTargets, importSet, `
		data "rfs_stack_set" "main" { name = rfs_stack_set.main.name }
		data "rfs_stack_sets" "all" {}
		data "rfs_stack_set_operations" "main" { stack_set_name = "baseline" }
		output "set" {
			value = join(" ", [
				data.rfs_stack_set.main.status,
				data.rfs_stack_set.main.vars.cidr,
				data.rfs_stack_set.main.template_sha256 == rfs_stack_set.main.template_sha256,
			])
		}
		output "instances" {
			value = join(" ", [
				for i in data.rfs_stack_set.main.instances :
				"${i.region}/${i.domain_id}=${i.status}" if i.stack_id != null
			])
		}
		output "sets" {
			value = join(" ", [for s in data.rfs_stack_sets.all.stack_sets : "${s.name}=${s.permission_model}"])
		}
		output "actions" { value = join(",", data.rfs_stack_set_operations.main.operations[*].action) }`)
	s.rollsOut("")
	s.ExpectNoChanges()
	s.sent()
	for name, want := range map[string]string{
		"set": "IDLE 10.0.0.0/16 true",
		"instances": fmt.Sprintf(
			"%s/%s=OPERATION_COMPLETE %[1]s/%[3]s=OPERATION_COMPLETE", north, member(1), member(2),
		),
		"sets":    "baseline=SELF_MANAGED",
		"actions": "CREATE_STACK_INSTANCES,CREATE_STACK_INSTANCES",
	} {
		if got := s.Outputs()[name]; got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestStackSetOfADelegatedAdministrator(t *testing.T) {
	t.Parallel()
	s := newSetStory(t, func(config *rfsmock.Config) { config.Readings.UndelegatedCallIs404 = true })
	unit := s.mock.AddUnit(rfsmock.RootID, "workloads")
	s.mock.PlaceAccount(member(1), unit)
	s.madeWithASecret()
	s.elsewhere(rfs.OperationRequest{
		Action: rfs.CreateInstances, Targets: rfs.Targets{Regions: []string{north}, Units: []string{unit}},
	})
	administrator := s.mock.As(s.mock.DelegateAdministrator(member(100)))
	configure := func(identity, password string, more ...string) {
		s.set(fmt.Sprintf(serviceManaged+`
			call_identity = %s
			vars          = { cidr = "10.0.0.0/16", %s }
			targets       = { all = { regions = ["cn-north-4"], organizational_unit_ids = [%q] } }`,
			identity, password, unit), more...)
	}

	// The import does not copy the password, and no plan drops it unseen.
	s.Use(administrator)
	configure(`"DELEGATED_ADMIN"`, "")
	s.Run("import", setAddress, "baseline,call_identity=DELEGATED_ADMIN").Succeeds()
	if strings.Contains(s.Read("terraform.tfstate"), "planted-secret") {
		t.Error("the import copied a sensitive variable")
	}
	s.Run("plan").Fails(`a value for the sensitive variable "password"`)
	const password = `password = "planted-secret"`
	configure(`"DELEGATED_ADMIN"`, password)
	s.mock.PlaceAccount(member(2), unit)
	s.rollsOut("+north/2")

	// Neither the wrong identity nor another account's credentials make the set look gone.
	s.Use(s.mock.Service)
	configure("null", password)
	s.Apply().Says("No changes")
	s.Use(s.mock.As(s.mock.AddCredential(rfsmock.Credential{DomainID: member(200)})))
	s.Run("plan").Fails("use the credentials of the account that holds it")
	s.Use(administrator)
	configure(`"DELEGATED_ADMIN"`, password)
	s.ExpectNoChanges().Says(`only with call_identity = "DELEGATED_ADMIN"`)
	s.Destroy().Says("1 destroyed")
	if instances := s.mock.StackInstances("baseline"); len(instances) > 0 {
		t.Errorf("%v are left", instances)
	}
}

func TestStackSetWithoutInstancesKeepsASecretThatWasNotImported(t *testing.T) {
	t.Parallel()
	s := newSetStory(t)
	s.madeWithASecret()
	configure := func(password string) {
		s.set(serviceManaged+"\n"+`vars = { cidr = "10.0.0.0/16", `+password+" }", importSet)
	}
	configure("")
	s.Run("plan").Fails(`a value for the sensitive variable "password"`, "null to drop it")
	configure("password = null")
	s.Plan().Says(`The empty stack set "baseline" is replaced`)
	configure(`password = "planted-secret"`)
	s.Apply().Says("1 imported, 0 added, 1 changed, 0 destroyed")
}

func TestStackSetMovesFromTheOfficialProvider(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.MovedAcrossTypes)
	s := newSetStory(t)
	set := s.madeInTheConsole()
	s.OfficialState(map[string]map[string]any{"huaweicloud_rfs_stack_set.main": {
		"id": "baseline", "stack_set_name": "baseline", "stack_set_id": set.ID, "region": north,
		"stack_set_description": "Network",
		"permission_model":      "SELF_MANAGED", "administration_agency_name": "admin", "administration_agency_urn": "",
		"managed_agency_name":     "member",
		"managed_operation":       []any{map[string]any{"enable_parallel_operation": true}},
		"organizational_unit_ids": []any{}, "call_identity": nil,
		"template_body": setTemplate, "template_uri": nil, "vars_body": "cidr = \"10.0.0.0/16\"\n", "vars_uri": nil,
		"vars_uri_content": "",
	}})
	const moved = consoleSettings + `vars_body = "cidr = \"10.0.0.0/16\"\n"`
	s.set(moved, "moved {\n  from = huaweicloud_rfs_stack_set.main\n  to   = rfs_stack_set.main\n}")
	s.Apply().Says("has moved to", "0 added, 0 changed, 0 destroyed")
	s.ExpectNoChanges()
	s.sent()

	// Without targets, a new template reaches the instances that exist, and they keep their overrides.
	s.Write("baseline/main.tf", setTemplate+"output \"id\" { value = huaweicloud_vpc.main.id }\n")
	s.rollsOut("~north/1 ~north/2")
	s.hasCIDR(north, 2, "10.9.0.0/16")
	s.set(moved + consoleTargets)
	s.rollsOut("")
}

func TestStackSetsAreDiscovered(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.ListResources)
	s := newSetStory(t)
	s.madeInTheConsole()
	s.Write("sets.tfquery.hcl", `list "rfs_stack_set" "all" { provider = rfs }`)
	s.Run("query", "-generate-config-out=generated.tf").Succeeds().Says("baseline")
	if generated := s.Read("generated.tf"); !strings.Contains(generated, "identity = {") {
		t.Errorf("the import is not by identity:\n%s", generated)
	}
	s.Apply().Says("1 imported, 0 added, 0 changed, 0 destroyed")
	s.ExpectNoChanges()
	s.sent()
}
