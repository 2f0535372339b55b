package provider_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

const waived = "preview_changes = false"

var withRenamedDatabase = strings.Replace(previewedSetTemplate, `"main" { vpc_id`, `"renamed" { vpc_id`, 1)

// deploysElsewhere gives the set this template and these buckets behind Terraform's back, in one account.
func (s *setStory) deploysElsewhere(account int, template, buckets string) {
	s.Helper()
	vars := "cidr = \"10.0.0.0/16\"\npassword = \"theirs\"\nbuckets = " + buckets
	payload := rfs.Payload{TemplateBody: template, VarsBody: vars}
	s.elsewhere(rfs.OperationRequest{Action: rfs.DeploySet, Targets: inNorth(account), Payload: payload})
}

// withholdsTemplate has RFS refuse to show the set's template that many times.
func (s *setStory) withholdsTemplate(times int) {
	s.mock.Inject(rfsmock.Fault{
		Operation: "ShowStackSetTemplate", Kind: rfsmock.Refused, Status: http.StatusForbidden, Count: times,
	})
}

// setWithLateTemplate configures a set whose template is not known until apply.
func (s *setStory) setWithLateTemplate(settings string) {
	s.Helper()
	s.setWith("template_body = terraform_data.later.output\n"+settings,
		`resource "terraform_data" "later" { input = file("baseline/main.tf") }`)
}

// newDeployedSet has sent nothing since its creation.
func newDeployedSet(t *testing.T, settings string) *setStory {
	t.Helper()
	s := newPreviewedSetStory(t)
	s.set(settings)
	s.Apply()
	s.mock.ClearRequests()
	return s
}

// newSetStoppedAtItsCanary has failed to roll a new template out, for a cause that has since been mended.
func newSetStoppedAtItsCanary(t *testing.T) *setStory {
	t.Helper()
	s := newDeployedSet(t, previewedSet("audit", "10.1.0.0/16"))
	s.Write("baseline/main.tf", previewedSetTemplate+"# edited\n")
	s.mock.FailInstance(north, member(1), "the canary fails")
	s.TryApply().Fails("the canary fails")
	s.mock.FailInstance(north, member(1), "")
	return s
}

func TestStackSetRedeploysNoInstanceWithoutAPreview(t *testing.T) {
	t.Parallel()
	s := newSetStoppedAtItsCanary(t)
	s.Plan().DoesNotSay("No preview inside")

	t.Log("a colleague gives one account a bucket, with content that RFS then forgets")
	s.deploysElsewhere(3, previewedSetTemplate+"# hotfix\n", `["audit", "evidence"]`)
	s.deploysElsewhere(2, previewedSetTemplate+"# hotfix\n", `["audit"]`)
	s.mock.ClearRequests()
	plan := s.Plan()
	plan.Says("No preview inside 1 instance", north+"/"+member(3), "The apply cannot roll out")
	s.TryApply(plan.File).Fails("There is no preview for 1 instance", north+"/"+member(3), waived)
	s.sent()

	t.Log("the others can go on without it")
	s.set(previewedSet("audit", "10.1.0.0/16", `abandoned_instances = ["cn-north-4/${local.id[3]}"]`))
	s.Apply().DoesNotSay("No preview inside")

	t.Log("it is redeployed once the preview is waived")
	s.set(previewedSet("audit", "10.1.0.0/16", waived))
	s.rollsOut("~north/3", "No preview inside 1 instance")
	s.ExpectNoChanges()
}

// RFS looks the same after a Terraform that was killed in its first wave.
func TestStackSetPreviewsTheInstancesThatSomeoneElsesRolloutDidNotReach(t *testing.T) {
	t.Parallel()
	for name, theirs := range map[string]string{
		"new values":   previewedSetTemplate,
		"new template": previewedSetTemplate + "# theirs\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newDeployedSet(t, previewedSet("audit", "10.1.0.0/16"))
			s.deploysElsewhere(1, theirs, `["audit"]`)
			s.Apply("-refresh-only")

			s.set(previewedSet("access", "10.1.0.0/16"))
			plan := s.Plan()
			plan.DoesNotSay("No preview inside")
			s.same("the changes", setChanges(plan), []string{
				`3 create huaweicloud_obs_bucket.logs["access"][]`, `3 delete huaweicloud_obs_bucket.logs["audit"][]`,
				"3 update huaweicloud_rds_account.admin[description]",
			})
			s.Apply(plan.File)
			s.ExpectNoChanges()
		})
	}
}

func TestStackSetThatDeletesAnInstanceMayNotDeleteUnseenResourcesToo(t *testing.T) {
	t.Parallel()
	s := newDeployedSet(t, previewedSet("audit", "10.1.0.0/16"))

	s.Write("baseline/main.tf", withRenamedDatabase)
	s.setWithLateTemplate(strings.Replace(previewedSet("audit", "10.1.0.0/16"), ", local.id[3]", "", 1))
	s.TryApply().Fails("inconsistent final plan", "deletes 1 instance")
	s.sent()
	s.rollsOut("~north/1 ~north/2 -north/3", "- huaweicloud_rds_instance.main")
}

func TestStackSetDeletesNothingThatItsForecastCouldNotSee(t *testing.T) {
	t.Parallel()
	s := newPreviewedSetStory(t)
	s.setWith(dirArgument(s.Workspace, "baseline") + selfManaged + `
		vars    = { cidr = "10.0.0.0/16", buckets = ["audit"], password = "theirs" }
		targets = { all = { regions = ["cn-north-4"], domain_ids = [local.id[1], local.id[2]] } }`)
	s.Apply()
	s.deploysElsewhere(1, previewedSetTemplate+"# theirs\n", `["audit"]`)
	s.mock.ClearRequests()

	// Only once its values are known does the configuration tell what the second instance runs.
	s.edit(`"10.0.0.0/16"`, "terraform_data.later.output")
	s.edit("targets = {", `target_vars = { two = { buckets = ["access"] } }
		targets = { two = { regions = ["cn-north-4"], domain_ids = [local.id[2]] },`)
	s.edit(", local.id[2]]", "]")
	s.Write("later.tf", `resource "terraform_data" "later" { input = "10.0.0.0/16" }`)
	s.TryApply().Fails("inconsistent final plan", "No preview inside 1 instance")
	s.sent()
	s.Plan().Says(`- huaweicloud_obs_bucket.logs["audit"]`)
}

func TestStackSetKeepsWhatInstancesRunThroughARefusedApply(t *testing.T) {
	t.Parallel()
	s := newSetStoppedAtItsCanary(t)

	s.withholdsTemplate(rfsmock.Always)
	s.TryApply().Fails("There is no preview for 3 instances")
	s.mock.ClearFaults()
	s.rollsOut("~north/1 ~north/2 ~north/3")
}

func TestStackSetDestroysNothingAfterAPlanThatCouldNotReadItsTemplate(t *testing.T) {
	t.Parallel()
	renameDatabase := func(s *setStory) { s.Write("baseline/main.tf", withRenamedDatabase) }
	for name, story := range map[string]struct {
		edit            func(*setStory)
		refusalsAtApply int
		want            string
	}{
		"a deletion": {edit: renameDatabase, want: "inconsistent final plan"},
		"an update, which may be a replacement": {
			edit: func(s *setStory) { s.edit("10.1.0.0/16", "10.2.0.0/16") },
			want: "inconsistent final plan",
		},
		"a forecast": {
			edit: func(s *setStory) {
				renameDatabase(s)
				s.edit(`"10.0.0.0/16"`, "terraform_data.later.output")
				s.Write("later.tf", `resource "terraform_data" "later" { input = "10.0.0.0/16" }`)
			},
			want: "inconsistent final plan",
		},
		"access that returns during the apply": {
			edit: renameDatabase, refusalsAtApply: 1, want: "There is no preview for 3 instances",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newDeployedSet(t, previewedSet("audit", "10.1.0.0/16"))
			story.edit(s)
			s.withholdsTemplate(rfsmock.Always)
			plan := s.Plan()
			plan.Says("The apply cannot roll out")

			s.mock.ClearFaults()
			if story.refusalsAtApply > 0 {
				s.withholdsTemplate(story.refusalsAtApply)
			}
			s.TryApply(plan.File).Fails(story.want)
			s.sent()
			s.Apply().Says("Inside stack set", "huaweicloud_rds_instance.main")
		})
	}
}

func TestStackSetStopsThoughItsUnpreviewedInstanceNoLongerNeedsADeployment(t *testing.T) {
	t.Parallel()
	settings := selfManaged + `
		vars    = { cidr = "10.0.0.0/16", buckets = ["audit"], password = "theirs" }
		targets = { all = { regions = ["cn-north-4"], domain_ids = [local.id[1], local.id[2], local.id[3]] } }`
	s := newDeployedSet(t, settings)
	s.mock.FailInstance(north, member(3), "their first try fails")
	s.deploysElsewhere(3, withRenamedDatabase, `["audit"]`)
	s.mock.FailInstance(north, member(3), "")

	s.Write("baseline/main.tf", withRenamedDatabase)
	s.setWithLateTemplate(settings)
	plan := s.Plan()
	s.deploysElsewhere(3, withRenamedDatabase, `["audit"]`)
	s.mock.ClearRequests()
	s.TryApply(plan.File).Fails("There is no preview for 1 instance")
	s.sent()
}

func TestStackSetOnlyAddsWhileItsTemplateIsUnknown(t *testing.T) {
	t.Parallel()
	s := newDeployedSet(t, previewedSet("audit", "10.1.0.0/16"))
	s.Write("baseline/main.tf", previewedSetTemplate+`resource "huaweicloud_vpc" "spare" {}`)
	s.setWithLateTemplate(previewedSet("audit", "10.1.0.0/16"))
	s.Apply().Says("Its template is not known until apply", "+ huaweicloud_vpc.spare")

	t.Log("an update waits for a plan that shows it, since it may be a replacement")
	moveSpare := func(cidr string) {
		s.Write("baseline/main.tf", previewedSetTemplate+`resource "huaweicloud_vpc" "spare" { cidr = "`+cidr+`" }`)
		s.mock.ClearRequests()
	}
	moveSpare("10.8.0.0/16")
	s.TryApply().Fails("inconsistent final plan", "In that case, make a new plan")
	s.sent()
	s.rollsOut("~north/1 ~north/2 ~north/3", "~ huaweicloud_vpc.spare (cidr)")

	t.Log("unless the preview is waived")
	moveSpare("10.9.0.0/16")
	s.setWithLateTemplate(previewedSet("audit", "10.1.0.0/16", waived))
	s.Apply().DoesNotSay("In that case, make a new plan")
	s.ExpectNoChanges()
}

func TestStackSetSaysWhyItHasNoPreviewAndTakesAWaiver(t *testing.T) {
	t.Parallel()
	for name, story := range map[string]struct{ from, to, warning string }{
		"targets": {"[local.id[1]]", "terraform_data.later.output.canaries", "What its targets select"},
		"preview_values": {
			"target_vars", "preview_values = terraform_data.later.output.show\ntarget_vars",
			"Its preview_values is not known",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newDeployedSet(t, previewedSet("audit", "10.1.0.0/16"))
			s.Write("later.tf", `resource "terraform_data" "later" {
				input = { canaries = [local.id[1]], show = true, inEveryPlan = timestamp() }
			}`)
			s.edit(story.from, story.to)
			s.edit("10.1.0.0/16", "10.2.0.0/16")
			s.TryApply().Fails(story.warning, "inconsistent final plan")
			s.sent()

			s.edit("target_vars", waived+"\ntarget_vars")
			s.Apply().Says(story.warning, "Since preview_changes is false")
			s.sent("UpdateStackInstances")
		})
	}
}

func TestStackSetHoldsAForecastToTheFileBehindItsVarsURI(t *testing.T) {
	t.Parallel()
	const file = "cidr = \"10.0.0.0/16\"\nbuckets = [\"audit\"]\n"
	for name, story := range map[string]struct {
		unreadableAtPlan bool
		fileAtApply      string
	}{
		"a file that changes":             {false, strings.Replace(file, "audit", "other", 1)},
		"an unreadable file that changes": {true, strings.Replace(file, "audit", "other", 1)},
		"an unreadable file that stays":   {true, file},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newPreviewedSetStory(t)
			link := s.put("set.tfvars", file)
			s.set(selfManaged + fmt.Sprintf(`
				vars_uri = %q
				vars     = { password = "first" }
				targets  = { all = { regions = ["cn-north-4"], domain_ids = [local.id[1]] } }`, link))
			s.Apply()
			s.edit(`"first"`, "terraform_data.later.output")
			s.Write("later.tf", `resource "terraform_data" "later" { input = "second" }`)
			if story.unreadableAtPlan {
				const triesOfTheLink = 2 // The set's own template is downloaded after these.
				s.mock.Inject(rfsmock.Fault{
					Operation: "GetObject", Kind: rfsmock.Refused, Status: http.StatusForbidden, Count: triesOfTheLink,
				})
			}
			plan := s.Plan()
			plan.Says("Forecast for", "0 to destroy")
			if plan.Contains("Cannot read the vars_uri") != story.unreadableAtPlan {
				t.Fatalf("the link was not read as the story has it:\n%s", plan.Output)
			}

			s.mock.ClearFaults()
			s.put("set.tfvars", story.fileAtApply)
			s.mock.ClearRequests()
			if story.fileAtApply == file {
				s.Apply(plan.File)
				s.ExpectNoChanges()
				return
			}
			s.TryApply(plan.File).Fails("inconsistent final plan", "vars_uri_sha256")
			s.sent()
		})
	}
}

func TestStackSetAppliesAForecastThatChangesNothingAfterItsFileGotAComment(t *testing.T) {
	t.Parallel()
	s := newSetStory(t, withoutEngine)
	s.set(selfManaged + fmt.Sprintf(`
		vars_uri = %q
		vars     = { size = 2 }
		targets  = { all = { regions = ["cn-north-4"], domain_ids = [local.id[1]] } }`,
		s.put("set.tfvars", `cidr = "10.0.0.0/16"`)))
	s.Apply()
	s.mock.ClearRequests()

	s.put("set.tfvars", `cidr = "10.0.0.0/16" # for all accounts`)
	s.edit("size = 2", "size = terraform_data.later.output")
	s.Write("later.tf", `resource "terraform_data" "later" { input = 2 }`)
	s.Apply()
	s.sent()
	s.ExpectNoChanges()
}

func TestStackSetAppliesItsPreviewThoughItsWaiverWasUnknown(t *testing.T) {
	t.Parallel()
	s := newDeployedSet(t, previewedSet("audit", "10.1.0.0/16"))
	s.set(previewedSet("audit", "10.2.0.0/16", "preview_changes = terraform_data.later.output"),
		`resource "terraform_data" "later" { input = false }`)
	s.rollsOut("~north/1", "~ huaweicloud_vpc.main (cidr)")
}
