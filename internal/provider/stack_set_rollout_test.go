package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// bucketTemplate names a bucket that must never be destroyed. It names no provider, so RFS holds it ported.
func bucketTemplate(name, variables string) string {
	return variables + `
resource "huaweicloud_obs_bucket" "logs" {
  bucket = ` + name + `
  lifecycle {
    prevent_destroy = true
  }
}
`
}

func TestStackSetKeepsABucketWhileItsVariableIsEdited(t *testing.T) {
	t.Parallel()
	s := newSetStory(t)
	configure := func(template, variable, placeholder, name string) {
		s.Write("baseline/main.tf", template)
		arguments := `targets = { all = { regions = ["cn-north-4"], domain_ids = [local.id[1], local.id[2]] } }`
		if variable != "" {
			arguments += fmt.Sprintf("\nvars = { %s = %q }\ntarget_vars = { all = { %[1]s = %[3]q } }",
				variable, placeholder, name)
		}
		s.set(selfManaged + "\n" + arguments)
	}
	configure(bucketTemplate(`"logs"`, ""), "", "", "")
	s.Apply()

	// The literal becomes a variable, which is then renamed.
	configure(bucketTemplate("var.name", `variable "name" {}`), "name", "placeholder", "logs")
	s.rollsOut("~north/1 ~north/2", "starts with preparatory steps")
	configure(bucketTemplate("var.bucket", `variable "bucket" {}`), "bucket", "placeholder", "logs")
	s.rollsOut("~north/1 ~north/2")

	// The last variable becomes a literal: the default of one that the set does not give.
	configure(bucketTemplate("var.name", `variable "name" { default = "logs" }`), "", "", "")
	s.rollsOut("~north/1 ~north/2")

	// That default changes, and the instances pin the old value.
	renewed := bucketTemplate("var.name", `variable "name" { default = "new-logs" }`)
	configure(renewed, "name", "new-logs", "logs")
	s.rollsOut("~north/1 ~north/2")
	s.ExpectNoChanges()
	for _, run := range s.mock.Runs() {
		if run.Failure != "" || len(run.Deleted) > 0 {
			t.Errorf("a run deleted %v, and ended in %q", run.Deleted, run.Failure)
		}
	}

	// Any other name would have been noticed.
	configure(renewed, "name", "new-logs", "placeholder")
	s.TryApply().Fails("prevent_destroy")
}

// inWaves has a canary in wave 1, which the target of wave 2 selects too.
func (s *setStory) inWaves(cidr string) {
	s.set(selfManaged + `
		vars                  = { cidr = "` + cidr + `" }
		operation_preferences = { failure_tolerance_count = 5 }
		targets = {
		  canary = { regions = ["cn-north-4"], domain_ids = [local.id[2], local.id[3]], wave = 1 }
		  all    = { regions = ["cn-north-4"], domain_ids = slice(local.id, 1, 4), wave = 2 }
		}`)
}

//nolint:paralleltest // The provider looks at TF_LOG_PROVIDER to see whether anyone would read its progress.
func TestStackSetSparesLaterWavesAndResumes(t *testing.T) {
	t.Setenv("TF_LOG_PROVIDER", "INFO")
	s := newSetStory(t, withoutEngine, func(config *rfsmock.Config) { config.Readings.ToleratedFailureFails = false })
	s.inWaves("10.0.0.0/16")
	s.Apply()

	s.mock.FailInstance(north, member(2), "The agency member does not exist")
	s.inWaves("10.1.0.0/16")
	s.TryApply().Fails(
		`The rollout of stack set "baseline" has 2 waves`, "Wave 1, 2 instances: "+north+"/"+member(2),
		"The rollout stopped after wave 1", "These waves were spared: Wave 2, 1 instance: "+north+"/"+member(1))
	s.hasCIDR(north, 3, "10.1.0.0/16")
	if deployments := s.mock.StackInstances("baseline")[north+"/"+member(1)].Deployments; deployments != 1 {
		t.Errorf("wave 2 has been deployed %d times", deployments)
	}

	s.mock.FailInstance(north, member(2), "")
	log := s.Apply(s.plans("~north/1 ~north/2").File).Log
	for _, message := range []string{
		"Wave 1: " + north + "/" + member(2) + " has ended as OPERATION_COMPLETE (1 of 1)",
		"has ended as OPERATION_COMPLETE", "Wave 1 has succeeded",
		"Wave 2: " + north + "/" + member(1) + " has ended", "Wave 2 has succeeded",
	} {
		var found bool
		if _, log, found = strings.Cut(log, message); !found {
			t.Fatalf("the log does not go on with %q", message)
		}
	}
}

func TestStackSetSparesLaterRegions(t *testing.T) {
	t.Parallel()
	s := newSetStory(t, withoutEngine)
	configure := func(cidr string) {
		s.set(selfManaged + `
			vars                  = { cidr = "` + cidr + `" }
			operation_preferences = { region_order = ["cn-north-4", "cn-east-3", "cn-south-1"] }
			targets = {
			  a = { regions = ["cn-north-4", "cn-south-1"], domain_ids = [local.id[1]] }
			  b = { regions = ["cn-east-3"], domain_ids = [local.id[2]] }
			}`)
	}
	configure("10.0.0.0/16")
	s.Apply()
	s.mock.FailInstance(east, member(2), "The agency member does not exist")
	configure("10.1.0.0/16")
	s.TryApply().Fails("1 instance cancelled or not started: cn-south-1/" + member(1))
	s.hasCIDR(north, 1, "10.1.0.0/16")
	s.hasCIDR("cn-south-1", 1, "10.0.0.0/16")
}

func TestStackSetRecoversFromACanaryThatFailsWithItsOwnValues(t *testing.T) {
	t.Parallel()
	s := newSetStory(t, withoutEngine)
	configure := func(variable, vars, canary string) {
		s.Write("baseline/main.tf", strings.ReplaceAll(setTemplate, "cidr", variable))
		s.set(fmt.Sprintf(selfManaged+`
			vars        = { %s }
			target_vars = { canary = { %s }, rest = { %s = "10.2.0.0/16" } }
			targets = {
			  canary = { regions = ["cn-north-4"], domain_ids = [local.id[1]] }
			  rest   = { regions = ["cn-north-4"], domain_ids = [local.id[2]], wave = 1 }
			}`, vars, canary, variable))
	}
	configure("cidr", `cidr = "unset"`, `cidr = "10.1.0.0/16"`)
	s.Apply()

	// The second deployment of a rename is the one that changes the canary.
	fail := func() { s.mock.FailInstance(north, member(1), "The template is broken") }
	s.mock.Inject(rfsmock.Fault{Operation: "DeployStackSet", Nth: 2, Callback: fail})
	configure("range", `range = "unset"`, `range = "10.1.0.0/16"`)
	s.TryApply().Fails("The template is broken", "These waves were spared: Wave 1")
	s.Run("apply", "-refresh-only", "-auto-approve").Succeeds()
	if vars := fmt.Sprint(s.State()[setAddress].Attributes["vars"]); strings.Contains(vars, "10.1.") {
		t.Errorf("state has the canary's value as the set's: %s", vars)
	}

	// Going back takes one apply, and leaves the later wave alone.
	s.mock.FailInstance(north, member(1), "")
	configure("cidr", `cidr = "unset"`, `cidr = "10.1.0.0/16"`)
	s.rollsOut("~north/1")
	s.hasCIDR(north, 1, "10.1.0.0/16")

	// After a change that failed, nobody knows what the canary runs.
	fail()
	configure("cidr", `cidr = "unset"`, `cidr = "10.9.0.0/16"`)
	s.TryApply().Fails("The template is broken")
	configure("range", `range = "unset"`, `range = "10.1.0.0/16"`)
	s.Run("plan").Fails("No order of operations is safe",
		`keep the present overrides of "cidr" for `+north+"/"+member(1))
}

func TestStackSetGoesOnWithoutAnAccountThatHasLeft(t *testing.T) {
	t.Parallel()
	s := newSetStory(t, withoutEngine)
	s.mock.PlaceAccount(member(1), rfsmock.RootID)
	s.mock.PlaceAccount(member(2), rfsmock.RootID)
	configure := func(cidr, abandoned string) {
		s.set(fmt.Sprintf(serviceManaged+`
			vars                = { cidr = %q }
			targets             = { all = { regions = ["cn-north-4"], organizational_unit_ids = [%q] } }
			abandoned_instances = [%s]`, cidr, rfsmock.RootID, abandoned))
	}
	configure("10.0.0.0/16", "")
	s.Apply()
	s.mock.ExpelAccount(member(1))
	s.TryApply().Fails("name its instances in abandoned_instances")

	configure("10.1.0.0/16", `"cn-north-4/${local.id[1]}"`)
	s.Apply().Says(`-> "ABANDONED"`)
	s.hasCIDR(north, 2, "10.1.0.0/16")
	s.ExpectNoChanges()
	s.Run("plan", "-replace="+setAddress).Fails("cannot be replaced under its name")

	s.Destroy().Says(`Destroying stack set "baseline" deletes 1 instance`, `The stack set "baseline" stays in RFS`)
	if left := s.mock.StackInstances("baseline"); len(left) != 1 || left[north+"/"+member(1)].Deployments != 1 {
		t.Errorf("only the abandoned instance should be left, untouched: %v", left)
	}
}

func TestStackSetExplainsADestroyThatFails(t *testing.T) {
	t.Parallel()
	s := newSetStory(t, withoutEngine)
	s.Write("baseline/main.tf", setTemplate+`variable "password" { sensitive = true }`)
	s.set(selfManaged + `
		vars    = { cidr = "cn-north-4", size = 1, password = sensitive("planted-secret") }
		targets = { all = { regions = ["cn-north-4"], domain_ids = [local.id[1]] } }`)
	s.Apply()
	s.mock.FailInstance(north, member(1), "1 VPC in cn-north-4 refuses planted-secret")
	s.Run("destroy", "-auto-approve").
		Fails("1 instance failed: " + north + "/" + member(1) + " 1 VPC in cn-north-4 refuses (sensitive value)")
}

func TestStackSetImportRedeploysWhatARolloutDidNotReach(t *testing.T) {
	t.Parallel()
	s := newSetStory(t, withoutEngine)
	s.madeInTheConsole()
	s.Write("baseline/main.tf", setTemplate+"# second edition\n")
	payload := rfs.Payload{TemplateBody: s.Read("baseline/main.tf"), VarsBody: `cidr = "10.0.0.0/16"`}
	s.elsewhere(rfs.OperationRequest{Action: rfs.DeploySet, Targets: inNorth(1), Payload: payload})
	s.set(consoleSettings+`vars = { cidr = "10.0.0.0/16" }`+consoleTargets, importSet)
	s.Plan().Says(`"UNVERIFIED" ->`, "Cannot verify 1 instance")
	s.TryApply().Fails("There is no preview for 1 instance")
	s.set(consoleSettings + `vars = { cidr = "10.0.0.0/16" }` + consoleTargets + "\n" + waived)
	s.rollsOut("~north/2", `"UNVERIFIED" ->`)
}

func TestStackSetImportKeepsASensitiveOverride(t *testing.T) {
	t.Parallel()
	s := newSetStory(t, withoutEngine)
	s.mock.PlaceAccount(member(1), rfsmock.RootID)
	s.madeWithASecret()
	s.elsewhere(rfs.OperationRequest{
		Action: rfs.CreateInstances, Targets: rfs.Targets{Regions: []string{north}, Units: []string{rfsmock.RootID}},
		Overrides: &rfs.VarOverrides{VarsBody: "cidr = \"10.9.0.0/16\"\npassword = \"own-secret\""},
	})
	configure := func(overrides string) {
		s.set(fmt.Sprintf(serviceManaged+`
			vars    = { cidr = "10.0.0.0/16", password = sensitive("planted-secret") }
			targets = { all = { regions = ["cn-north-4"], organizational_unit_ids = [%q] } }
			%s`, rfsmock.RootID, overrides), importSet)
	}
	configure("")
	s.Run("plan").Fails(`the sensitive variable "password"`, north+"/"+member(1)).DoesNotSay("own-secret")
	configure(`target_vars = { all = { password = sensitive("own-secret") } }`)
	s.plans("~north/1").Says(`drops overrides of "cidr"`)
	configure(`target_vars = { all = { cidr = "10.9.0.0/16", password = sensitive("own-secret") } }`)
	s.rollsOut("")
}

func TestStackSetKeepsAPinnedAttributeWhoseDefaultChanges(t *testing.T) {
	t.Parallel()
	s := newSetStory(t)
	configure := func(fallback, override string) {
		declaration := fmt.Sprintf(`variable "logs" { type = object({ name = optional(string, %q) }) }`, fallback)
		s.Write("baseline/main.tf", bucketTemplate("var.logs.name", declaration))
		s.set(selfManaged + `
			vars        = { logs = {} }
			targets     = { all = { regions = ["cn-north-4"], domain_ids = [local.id[1]] } }
			target_vars = { all = { logs = ` + override + ` } }`)
	}
	configure("logs", "{}")
	s.Apply()
	configure("new-logs", `{ name = "logs" }`)
	s.Apply().DoesNotSay("Inside stack set")
}
