package provider_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func TestStackSetReadsDirectoriesAndLinks(t *testing.T) {
	t.Parallel()
	s := newSetStory(t)
	s.mock.CreateBucket("artifacts", rfsmock.Region)
	s.Use(s.mock.Service, `artifact_bucket = "artifacts"`)
	s.Write("baseline/main.tf", "variable \"cidr\" {}\nmodule \"network\" {\n  source = \"./network\"\n  cidr   = var.cidr\n}\n")
	s.Write("baseline/network/main.tf", setTemplate)
	put := func(key, text string) string { return s.mock.PutObject("inputs", key, []byte(text)) }
	configure := func(template, vars, accounts string) {
		s.setWith(fmt.Sprintf(selfManaged+`
			%s
			vars_uri = %q
			targets  = { all = { regions = ["cn-north-4"], domain_ids_uri = %q } }`, template, vars, accounts))
	}
	vars := put("baseline.tfvars", `cidr = "10.0.0.0/16"`)
	configure(fmt.Sprintf("template_dir = %q", filepath.Join(s.Dir, "baseline")), vars, put("accounts.csv", member(1)))
	s.rollsOut("+north/1")

	// The list is edited in Excel, at the same address.
	accounts := put("accounts.csv", "\ufeff"+member(1)+",\r\n\r\n"+member(2)+",\r\n")
	s.rollsOut("+north/2")

	link := put("baseline.tf", setTemplate)
	configure(fmt.Sprintf("template_uri = %q", link), vars, accounts)
	s.rollsOut("~north/1 ~north/2")

	// Neither a new signature nor an expired one is new content.
	expired := func(key string) string { return s.mock.SignedLink("inputs", key, -time.Minute) }
	configure(fmt.Sprintf("template_uri = %q", expired("baseline.tf")), expired("baseline.tfvars"), s.mock.SignedLink("inputs", "accounts.csv", 2*time.Hour))
	result := s.ExpectNoChanges().Says("Cannot read the template_uri", "Cannot read the vars_uri")
	if strings.Contains(result.Output+result.Log, "Signature=") {
		t.Error("a signature was shown")
	}

	// A list that cannot be read is never taken for an empty one.
	configure(fmt.Sprintf("template_uri = %q", link), vars, expired("accounts.csv"))
	s.Run("plan").Fails(`Target "all": reading its list of accounts`).DoesNotSay("Signature=")
	s.Destroy("-refresh=false")

	// Links that only RFS can read are passed on, and judged by their address.
	s.mock.Inject(rfsmock.Fault{Operation: "GetObject", Kind: rfsmock.Refused, Status: http.StatusForbidden, Count: rfsmock.Always})
	passOn := func(vars string) {
		s.setWith(fmt.Sprintf(selfManaged+`
			template_uri = %q
			vars_uri     = %q
			targets      = { all = { regions = ["cn-north-4"], domain_ids = [local.id[1]] } }`, link, vars))
	}
	passOn(vars)
	s.rollsOut("+north/1", "Cannot read the template_uri")
	s.ExpectNoChanges()
	passOn(put("other.tfvars", `cidr = "10.1.0.0/16"`))
	s.rollsOut("~north/1")
	s.hasCIDR(north, 1, "10.1.0.0/16")
	s.Write("main.tf", strings.Replace(s.Read("main.tf"), "targets ", `target_vars = { all = { cidr = "10.9.0.0/16" } }`+"\ntargets", 1))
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
			fmt.Sprintf(`resource "terraform_data" "later" { input = { accounts = [local.id[2]], run = %q } }`, lifetime))
		s.Apply()
	}
	s.sent("CreateStackInstance")
}
