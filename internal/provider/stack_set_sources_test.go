package provider_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func TestStackSetReadsDirectoriesAndLinks(t *testing.T) {
	t.Parallel()
	s := newSetStory(t)
	s.mock.CreateBucket("artifacts", rfsmock.Region)
	s.Use(s.mock.Service, `artifact_bucket = "artifacts"`)
	s.Write("baseline/main.tf", `variable "cidr" {}
module "network" {
  source = "./network"
  cidr   = var.cidr
}
`)
	s.Write("baseline/network/main.tf", setTemplate)
	configure := func(template, vars, accounts string) {
		s.setWith(fmt.Sprintf(selfManaged+`
			%s
			vars_uri = %q
			targets  = { all = { regions = ["cn-north-4"], domain_ids_uri = %q } }`, template, vars, accounts))
	}
	vars := s.put("baseline.tfvars", `cidr = "10.0.0.0/16"`)
	configure(dirArgument(s.Workspace, "baseline"), vars, s.put("accounts.csv", member(1)))
	s.rollsOut("+north/1")

	// The list is edited in Excel, at the same address.
	accounts := s.put("accounts.csv", "\ufeff"+member(1)+",\r\n\r\n"+member(2)+",\r\n")
	s.rollsOut("+north/2")

	link := s.put("baseline.tf", setTemplate)
	configure(fmt.Sprintf("template_uri = %q", link), vars, accounts)
	s.rollsOut("~north/1 ~north/2")

	// Neither a new signature nor an expired one is new content.
	expired := func(key string) string { return s.mock.SignedLink("inputs", key, -time.Minute) }
	configure(
		fmt.Sprintf("template_uri = %q", expired("baseline.tf")),
		expired("baseline.tfvars"),
		s.mock.SignedLink("inputs", "accounts.csv", 2*time.Hour),
	)
	result := s.ExpectNoChanges().Says("Cannot read the template_uri", "Cannot read the vars_uri")
	if strings.Contains(result.Output+result.Log, "Signature=") {
		t.Error("a signature was shown")
	}

	// A list that cannot be read is never taken for an empty one.
	configure(fmt.Sprintf("template_uri = %q", link), vars, expired("accounts.csv"))
	s.Run("plan").Fails(`Target "all": reading its list of accounts`).DoesNotSay("Signature=")
	s.Destroy("-refresh=false")

	// Links that only RFS can read are passed on, and judged by their address.
	s.mock.Inject(rfsmock.Fault{
		Operation: "GetObject", Kind: rfsmock.Refused, Status: http.StatusForbidden, Count: rfsmock.Always,
	})
	passOn := func(vars string) {
		s.setWith(fmt.Sprintf(selfManaged+`
			template_uri = %q
			vars_uri     = %q
			targets      = { all = { regions = ["cn-north-4"], domain_ids = [local.id[1]] } }`, link, vars))
	}
	passOn(vars)
	s.rollsOut("+north/1", "Cannot read the template_uri")
	s.ExpectNoChanges()
	passOn(s.put("other.tfvars", `cidr = "10.1.0.0/16"`))
	s.TryApply().Fails("There is no preview for 1 instance")
	s.edit("targets ", waived+"\ntargets ")
	s.rollsOut("~north/1")
	s.hasCIDR(north, 1, "10.1.0.0/16")
	s.edit("targets ", `target_vars = { all = { cidr = "10.9.0.0/16" } }`+"\ntargets")
	s.Run("plan").Fails(`vars_uri, which may give "cidr", cannot be read`)
}

func TestStackSetTakesANewSignatureBesideAnUnknownTarget(t *testing.T) {
	t.Parallel()
	s := newSetStory(t)
	s.mock.PutObject("inputs", "accounts.csv", []byte(member(1)))
	for _, lifetime := range []time.Duration{time.Hour, 2 * time.Hour} {
		s.set(fmt.Sprintf(selfManaged+`
			vars    = { cidr = "10.0.0.0/16" }
			targets = {
			  listed = { regions = ["cn-north-4"], domain_ids_uri = %q }
			  later  = { regions = ["cn-north-4"], domain_ids = terraform_data.later.output.accounts }
			}`, s.mock.SignedLink("inputs", "accounts.csv", lifetime)),
			fmt.Sprintf(
				`resource "terraform_data" "later" { input = { accounts = [local.id[2]], run = %q } }`, lifetime,
			))
		s.Apply()
	}
	s.sent("CreateStackInstance")
}

// edit replaces the first occurrence of some text in the configuration.
func (s *setStory) edit(old, replacement string) {
	s.Write("main.tf", strings.Replace(s.Read("main.tf"), old, replacement, 1))
}

// linked configures two instances whose template and variables are behind links.
func (s *setStory) linked(template, vars string, more ...string) {
	s.setWith(fmt.Sprintf(selfManaged+`
		template_uri = %q
		vars_uri     = %q
		targets      = { all = { regions = ["cn-north-4"], domain_ids = [local.id[1], local.id[2]] } }
		%s`, template, vars, strings.Join(more, "\n")))
}

func (s *setStory) put(key, text string) string { return s.mock.PutObject("inputs", key, []byte(text)) }

func TestAnEmptiedFileOfVariablesDeploysNoDefaults(t *testing.T) {
	t.Parallel()
	s := newSetStory(t, withoutEngine)
	template, vars := s.put("main.tf", `variable "size" { default = 0 }`), s.put("main.tfvars", "size = 2")
	s.linked(template, vars)
	s.Apply()
	s.put("main.tfvars", "")
	s.Run("plan").Fails(`Cannot plan stack set "baseline"`, "vars_uri: the file sets no variable")

	s.put("main.tfvars", "# Exported on Monday\n")
	s.Config(stackBlock("main", fmt.Sprintf("template_uri = %q", template), fmt.Sprintf("vars_uri = %q", vars)))
	s.Run("plan").Fails(`Cannot plan stack "main"`, "vars_uri: the file sets no variable")
}

func TestStackSetUnderIgnoreChangesStaysAsItIs(t *testing.T) {
	t.Parallel()
	s := newSetStory(t, withoutEngine)
	template, vars := s.put("main.tf", setTemplate), s.put("main.tfvars", `cidr = "10.0.0.0/16"`)
	s.linked(template, vars, "lifecycle { ignore_changes = all }")
	s.Apply()

	s.put("main.tf", setTemplate+"# edited\n")
	s.put("main.tfvars", `cidr = "10.1.0.0/16"`)
	s.ExpectNoChanges()

	// A colleague tries something on one instance. It is neither undone nor taken to the other.
	theirs := rfs.Payload{TemplateBody: setTemplate + "# theirs\n", VarsBody: `cidr = "10.3.0.0/16"`}
	s.elsewhere(rfs.OperationRequest{Action: rfs.DeploySet, Targets: inNorth(1), Payload: theirs})
	s.Apply().Says("No changes", "has not reached 1 instance")
	s.ExpectNoChanges()

	// Where only the content is ignored, a new instance gets what the set holds.
	s.linked(template, vars, "lifecycle { ignore_changes = [template_sha256, vars_uri_sha256] }")
	s.edit("local.id[2]", "local.id[2], local.id[3]")
	s.rollsOut("+north/3")
	s.hasCIDR(north, 3, "10.3.0.0/16")

	// Neither RFS nor the links have what the second instance runs any longer.
	s.linked(template, vars, waived)
	s.rollsOut("~north/1 ~north/2 -north/3", "No preview inside 1 instance")
	s.hasCIDR(north, 1, "10.1.0.0/16")
}

func TestStackSetKeepsItsDirectoryUnderIgnoreChanges(t *testing.T) {
	t.Parallel()
	s := newSetStory(t, withoutEngine)
	s.setWith(fmt.Sprintf(selfManaged+`
		template_dir = %q
		vars         = { cidr = "10.0.0.0/16" }
		targets      = { all = { regions = ["cn-north-4"], domain_ids = [local.id[1]] } }
		lifecycle { ignore_changes = all }`, filepath.Join(s.Dir, "baseline")))
	s.Apply()
	s.Write("baseline/main.tf", setTemplate+"# edited\n")
	s.ExpectNoChanges()
	theirs := rfs.Payload{TemplateBody: setTemplate + "# theirs\n", VarsBody: `cidr = "10.3.0.0/16"`}
	s.elsewhere(rfs.OperationRequest{Action: rfs.DeploySet, Targets: inNorth(1), Payload: theirs})
	s.ExpectNoChanges()
}

func TestStackSetTakesALinkThatBecomesReadableAfterThePlan(t *testing.T) {
	t.Parallel()
	s := newSetStory(t, withoutEngine)
	unreadable := func() {
		s.mock.Inject(rfsmock.Fault{
			Operation: "GetObject", Kind: rfsmock.Refused, Status: http.StatusForbidden, Count: rfsmock.Always,
		})
	}
	readableAtApply := func(want string) {
		plan := s.plans(want)
		plan.Says("Cannot read the template_uri")
		s.mock.ClearFaults()
		s.Apply(plan.File)
		s.ExpectNoChanges()
	}
	template := s.put("main.tf", setTemplate)
	s.linked(template, s.put("first.tfvars", `cidr = "10.0.0.0/16"`))
	unreadable()
	readableAtApply("+north/1 +north/2")

	// Links that were passed on unread are not new content once they can be read.
	s.linked(s.put("second.tf", setTemplate), s.put("second.tfvars", `cidr = "10.1.0.0/16"`), waived)
	unreadable()
	s.Apply()
	s.edit("local.id[2]", "local.id[2], local.id[3]")
	readableAtApply("+north/3")

	// A file that turns out to have changed is deployed only by a plan that has seen it.
	s.put("second.tfvars", `cidr = "10.2.0.0/16"`)
	s.edit("local.id[3]", "local.id[3], local.id[4]")
	unreadable()
	plan := s.plans("+north/4")
	s.mock.ClearFaults()
	s.TryApply(plan.File).Fails("inconsistent final plan")
	s.rollsOut("~north/1 ~north/2 ~north/3 +north/4")

	// A link that has expired is of no use to RFS either.
	s.put("third.tfvars", `cidr = "10.3.0.0/16"`)
	s.linked(template, s.mock.SignedLink("inputs", "third.tfvars", -time.Minute))
	s.Run("plan").Fails("vars_uri: the link has expired")
}
