package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

const previewedSetTemplate = rfsProviders + `
variable "cidr" {
  type = string
  validation {
    condition     = can(cidrhost(var.cidr, 0))
    error_message = "That is no CIDR."
  }
}
variable "buckets" { type = set(string) }
variable "password" { sensitive = true }

resource "huaweicloud_vpc" "main" { cidr = var.cidr }
resource "huaweicloud_rds_instance" "main" { vpc_id = huaweicloud_vpc.main.id }
resource "huaweicloud_rds_account" "admin" { description = upper(var.password) }
resource "huaweicloud_obs_bucket" "logs" { for_each = var.buckets }
`

// previewedSet has a canary in account 1, and the other accounts in a later wave.
func previewedSet(buckets, canaryCIDR string, lines ...string) string {
	return selfManaged + fmt.Sprintf(`
		vars = { cidr = "10.0.0.0/16", buckets = split(" ", %q), password = sensitive("pl4nted-%[1]s") }
		targets = {
		  canary = { regions = [%[3]q], domain_ids = [local.id[1]] }
		  rest   = { regions = [%[3]q], domain_ids = [local.id[2], local.id[3]], wave = 1 }
		}
		target_vars = { canary = { cidr = %[2]q } }
		`, buckets, canaryCIDR, north) + strings.Join(lines, "\n")
}

func newPreviewedSetStory(t *testing.T) *setStory {
	t.Helper()
	s := newSetStory(t, withoutEngine)
	s.Write("baseline/main.tf", previewedSetTemplate)
	return s
}

func TestStackSetShowsWhatChangesInEachGroupOfInstances(t *testing.T) {
	t.Parallel()
	s := newPreviewedSetStory(t)
	s.set(previewedSet("audit", "10.1.0.0"))
	s.Run("plan").Fails(`the target "canary"`, "That is no CIDR.")
	s.set(previewedSet("audit", "10.1.0.0/16"))
	s.Apply().Says(
		`Inside stack set "baseline"`,
		"4 to add, 0 to change, 0 to destroy, in each of",
		`+ huaweicloud_obs_bucket.logs["audit"]`,
	)

	s.set(previewedSet("access", "10.2.0.0/16", "preview_values = true"))
	plan := s.Plan()
	plan.Says(
		`cidr = "10.1.0.0/16" -> "10.2.0.0/16"`,
		"description = (sensitive value) -> (sensitive value)",
		"Any change may replace",
	)
	plan.DoesNotSay("PL4NTED")
	s.same("the changes", setChanges(plan), []string{
		`1 create huaweicloud_obs_bucket.logs["access"][]`, `1 delete huaweicloud_obs_bucket.logs["audit"][]`,
		"1 update huaweicloud_rds_account.admin[description]", "1 update huaweicloud_rds_instance.main[vpc_id]",
		"1 update huaweicloud_vpc.main[cidr]",
		`2 create huaweicloud_obs_bucket.logs["access"][]`, `2 delete huaweicloud_obs_bucket.logs["audit"][]`,
		"2 update huaweicloud_rds_account.admin[description]",
	})
	s.Apply(plan.File)
	s.ExpectNoChanges().DoesNotSay("Inside")
	s.Plan("-destroy").Says("0 to add, 0 to change, 4 to destroy, in each of", "- "+shopDatabase)
}

func TestStackSetRefusesAnyChangeToAProtectedResource(t *testing.T) {
	t.Parallel()
	s := newPreviewedSetStory(t)
	s.set(previewedSet("audit", "10.1.0.0/16"))
	s.Apply()
	refused := func(args ...string) {
		t.Helper()
		s.Run(append([]string{"plan"}, args...)...).Fails("protected_resources forbids", shopDatabase)
	}
	s.set(previewedSet("audit", "10.1.0.0/16", protectDatabase))
	refused("-replace=" + setAddress)
	s.Apply()
	refused("-destroy")
	refused("-replace=" + setAddress)
	s.set(previewedSet("audit", "10.2.0.0/16", protectDatabase))
	refused()
	s.set(strings.Replace(previewedSet("audit", "10.1.0.0/16", protectDatabase), ", local.id[3]", "", 1))
	refused()
	s.set(previewedSet("audit", "10.1.0.0/16", `protected_resources = ["huaweicloud_rds_instance.primary"]`))
	s.Run("plan").Fails("the template has no resource that matches")

	t.Log("a value that is unknown until apply")
	s.set(strings.Replace(previewedSet("audit", "late", protectDatabase), `"late"`, "terraform_data.late.output", 1),
		`resource "terraform_data" "late" { input = "10.2.0.0/16" }`)
	refused()
	protected := previewedSet("audit", "10.1.0.0/16", protectDatabase)
	s.set(strings.Replace(protected, `split(" ", "audit")`, "terraform_data.late.output", 1),
		`resource "terraform_data" "late" { input = ["access"] }`)
	s.Plan().Says(
		`Forecast for stack set "baseline"`,
		`- huaweicloud_obs_bucket.logs["audit"]`,
		"+ huaweicloud_obs_bucket.logs[*]",
	)

	t.Log("a rollout that fails at the canary can be mended, although RFS no longer has the old template")
	s.Write("baseline/main.tf", previewedSetTemplate+`resource "huaweicloud_identity_role" "broken" {}`)
	s.set(previewedSet("audit", "10.1.0.0/16", protectDatabase))
	s.mock.FailInstance(north, member(1), "the role is refused")
	s.TryApply().Fails("the role is refused")
	s.mock.FailInstance(north, member(1), "")
	s.Write("baseline/main.tf", previewedSetTemplate+`resource "huaweicloud_identity_role" "mended" {}`)
	s.Apply().Says("+ huaweicloud_identity_role.mended", "- huaweicloud_identity_role.broken")
	s.ExpectNoChanges()
}

func TestStackSetRefusesAProtectedKeyThatNoTargetHas(t *testing.T) {
	t.Parallel()
	s := newPreviewedSetStory(t)
	configure := func(key string) {
		protection := `protected_resources = ["huaweicloud_obs_bucket.logs[` + key + `]"]`
		arguments := previewedSet("audit", "10.1.0.0/16", protection)
		s.set(strings.Replace(arguments, "canary = { cidr", `canary = { buckets = ["trial"], cidr`, 1))
	}
	configure("Trial")
	s.Run("plan").Fails("huaweicloud_obs_bucket.logs[Trial]", "only under other keys")
	configure("trial")
	s.Plan()
}

func TestStackSetKeepsAMoveThatALaterWaveHasYetToMake(t *testing.T) {
	t.Parallel()
	s := newPreviewedSetStory(t)
	s.set(previewedSet("audit", "10.1.0.0/16", protectDatabase))
	s.Apply()

	renamed := strings.Replace(previewedSetTemplate, `_rds_instance" "main"`, `_rds_instance" "shop"`, 1)
	s.Write("baseline/main.tf", renamed+movedDatabase("main", "shop"))
	s.mock.FailInstance(north, member(2), "no agency")
	s.TryApply().Fails("no agency")
	s.Write("baseline/main.tf", renamed)
	s.Run("plan").Fails("protected_resources forbids", "- "+shopDatabase)
}

func TestStackSetPreviewsWhatEachInstanceRunsAfterARolloutHasStopped(t *testing.T) {
	t.Parallel()
	s := newPreviewedSetStory(t)
	s.set(previewedSet("audit", "10.1.0.0/16"))
	s.Apply()
	s.Write("baseline/main.tf", previewedSetTemplate+`resource "huaweicloud_identity_role" "broken" {}`)
	s.set(previewedSet("access", "10.1.0.0/16"))
	s.mock.FailInstance(north, member(1), "the role is refused")
	s.TryApply().Fails("the role is refused")
	s.TryApply().Fails("the role is refused")

	t.Log("the later wave still has the bucket that the stopped rollout was to delete, and never got the role")
	s.Write("baseline/main.tf", previewedSetTemplate+"# mended\n")
	s.same("the changes", setChanges(s.Plan()), []string{
		`1 create huaweicloud_obs_bucket.logs["access"][]`, `1 delete huaweicloud_obs_bucket.logs["audit"][]`,
		"1 update huaweicloud_rds_account.admin[description]", "1 delete huaweicloud_identity_role.broken[]",
		`2 create huaweicloud_obs_bucket.logs["access"][]`, `2 delete huaweicloud_obs_bucket.logs["audit"][]`,
		"2 update huaweicloud_rds_account.admin[description]",
	})

	t.Log("going back changes only the canary")
	s.Write("baseline/main.tf", previewedSetTemplate)
	s.set(previewedSet("audit", "10.1.0.0/16"))
	s.same("the changes", setChanges(s.Plan()), []string{
		"1 delete huaweicloud_identity_role.broken[]", `1 delete huaweicloud_obs_bucket.logs["access"][]`,
		`1 create huaweicloud_obs_bucket.logs["audit"][]`, "1 update huaweicloud_rds_account.admin[description]",
	})
	s.mock.FailInstance(north, member(1), "")
	s.Apply()
	s.ExpectNoChanges()
}

// setChanges gives the instance count, the action, the address and the attributes of each planned change.
func setChanges(plan *acctest.SavedPlan) (lines []string) {
	for _, element := range plan.Change(setAddress).After.(map[string]any)["changes"].([]any) {
		change := element.(map[string]any)
		lines = append(lines, fmt.Sprint(
			change["instance_count"], " ", change["action"], " ", change["address"], change["attributes"],
		))
	}
	return lines
}

func TestStackSetAsksForANewPlanAfterSomeoneElsesTemplate(t *testing.T) {
	t.Parallel()
	s := newSetStory(t, withoutEngine)
	s.inWaves("10.0.0.0/16")
	s.Apply()
	s.inWaves("10.1.0.0/16")
	plan := s.Plan()
	hotfix := rfs.Payload{TemplateBody: setTemplate + "# hotfix\n", VarsBody: `cidr = "10.3.0.0/16"`}
	s.elsewhere(rfs.OperationRequest{Action: rfs.DeploySet, Targets: inNorth(1), Payload: hotfix})
	s.TryApply(plan.File).Fails("has given the stack set another template", "make a new plan").
		DoesNotSay(blamesProvider)
}

func TestStackSetWithUnknownTargetsDeletesNoInstanceUnshown(t *testing.T) {
	t.Parallel()
	s := newSetStory(t, withoutEngine)
	deployTo := func(members string) {
		s.set(selfManaged+fmt.Sprintf(`
			vars    = { cidr = "10.0.0.0/16" }
			targets = { all = { regions = [%q], domain_ids = terraform_data.late.output } }`, north),
			`resource "terraform_data" "late" { input = `+members+` }`)
	}
	deployTo("[local.id[1]]")
	s.Apply()
	deployTo("[local.id[1], local.id[2]]")
	s.Apply().Says("not known until apply")

	deployTo("[local.id[2]]")
	s.TryApply().Fails("inconsistent final plan", "In that case, make a new plan", "deletes 1 instance")
	if instances := s.mock.StackInstances("baseline"); len(instances) != 2 {
		t.Fatalf("%d instances are left", len(instances))
	}
	s.rollsOut("-north/1", "deletes 1 instance")
}

func TestStackSetShowsWhatIsReplacedWhenAVariableBecomesSensitive(t *testing.T) {
	t.Parallel()
	s := newSetStory(t)
	const template = rfsProviders + `
		variable "cidr" {}
		resource "huaweicloud_vpc" "main" { cidr = var.cidr }
		data "huaweicloud_vpc_subnet" "one" { vpc_id = huaweicloud_vpc.main.id }
		resource "huaweicloud_rds_instance" "main" { subnet_id = data.huaweicloud_vpc_subnet.one.id }`
	s.Write("baseline/main.tf", template)
	s.set(selfManaged + `
		vars    = { cidr = "10.0.0.0/16" }
		targets = { all = { regions = ["cn-north-4"], domain_ids = [local.id[1]] } }
		` + protectDatabase)
	s.Apply()
	s.Write("baseline/main.tf", strings.Replace(template, `"cidr" {}`, `"cidr" { sensitive = true }`, 1))
	s.Run("plan").Fails("protected_resources forbids", shopDatabase)
}

func TestStackSetWarnsOfACanaryThatSelectsNothing(t *testing.T) {
	t.Parallel()
	s := newPreviewedSetStory(t)
	s.set(previewedSet("audit", "10.1.0.0/16"))
	s.Plan().DoesNotSay("has no instance")
	s.set(strings.Replace(previewedSet("audit", "10.1.0.0/16"), "[local.id[1]]", "[]", 1))
	s.Plan().Says(`Wave 0 of stack set "baseline" has no instance`)
}
