package provider_test

import (
	"fmt"
	"strings"
	"testing"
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

func TestStackSetShowsWhatChangesInEachGroupOfInstances(t *testing.T) {
	t.Parallel()
	s := newSetStory(t, withoutEngine)
	s.Write("baseline/main.tf", previewedSetTemplate)
	s.set(previewedSet("audit", "10.1.0.0"))
	s.Run("plan").Fails(`the target "canary"`, "That is no CIDR.")
	s.set(previewedSet("audit", "10.1.0.0/16"))
	s.Apply().Says(`Inside stack set "baseline"`, "4 to add, 0 to change, 0 to destroy, in each of", `+ huaweicloud_obs_bucket.logs["audit"]`)

	s.set(previewedSet("access", "10.2.0.0/16", "preview_values = true"))
	plan := s.Plan()
	plan.Says(`cidr = "10.1.0.0/16" -> "10.2.0.0/16"`, "description = (sensitive value) -> (sensitive value)", "Any change may replace")
	plan.DoesNotSay("PL4NTED")
	var got []string
	for _, element := range plan.Change(setAddress).After.(map[string]any)["changes"].([]any) {
		change := element.(map[string]any)
		got = append(got, fmt.Sprint(change["instance_count"], " ", change["action"], " ", change["address"], change["attributes"]))
	}
	s.same("the changes", got, []string{
		`1 create huaweicloud_obs_bucket.logs["access"][]`, `1 delete huaweicloud_obs_bucket.logs["audit"][]`,
		"1 update huaweicloud_rds_account.admin[description]", "1 update huaweicloud_rds_instance.main[vpc_id]", "1 update huaweicloud_vpc.main[cidr]",
		`2 create huaweicloud_obs_bucket.logs["access"][]`, `2 delete huaweicloud_obs_bucket.logs["audit"][]`,
		"2 update huaweicloud_rds_account.admin[description]",
	})
	s.Apply(plan.File)
	s.ExpectNoChanges().DoesNotSay("Inside")
	s.Plan("-destroy").Says("0 to add, 0 to change, 4 to destroy, in each of", "- "+shopDatabase)
}

func TestStackSetRefusesAnyChangeToAProtectedResource(t *testing.T) {
	t.Parallel()
	s := newSetStory(t, withoutEngine)
	s.Write("baseline/main.tf", previewedSetTemplate)
	s.set(previewedSet("audit", "10.1.0.0/16", protectDatabase))
	s.Apply()
	refused := func(args ...string) {
		t.Helper()
		s.Run(append([]string{"plan"}, args...)...).Fails("protected_resources forbids", shopDatabase)
	}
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
	s.set(strings.Replace(previewedSet("audit", "10.1.0.0/16", protectDatabase), `split(" ", "audit")`, "terraform_data.late.output", 1),
		`resource "terraform_data" "late" { input = ["access"] }`)
	s.Plan().Says(`Forecast for stack set "baseline"`, `- huaweicloud_obs_bucket.logs["audit"]`, "+ huaweicloud_obs_bucket.logs[*]")

	t.Log("a rollout that fails at the canary can be mended, although RFS no longer has the old template")
	s.Write("baseline/main.tf", previewedSetTemplate+`resource "huaweicloud_identity_role" "broken" {}`)
	s.set(previewedSet("audit", "10.1.0.0/16", protectDatabase))
	s.mock.FailInstance(north, member(1), "the role is refused")
	s.TryApply().Fails("the role is refused")
	s.mock.FailInstance(north, member(1), "")
	s.Write("baseline/main.tf", previewedSetTemplate+`resource "huaweicloud_identity_role" "mended" {}`)
	s.Apply().Says("+ huaweicloud_identity_role.mended", "an unfinished rollout")
	s.ExpectNoChanges()
}
