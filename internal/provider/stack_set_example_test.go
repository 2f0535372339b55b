package provider_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func TestStackSetOrganizationBaselineExample(t *testing.T) {
	t.Parallel()
	s := newSetStory(t)
	example, err := filepath.Abs("../../examples/organization-baseline")
	s.must(err)
	inPlace := strings.NewReplacer("${path.module}", filepath.ToSlash(example), `provider "rfs" {}`, "",
		"huaweicloud-rfs/rfs", acctest.ProviderAddress)
	for _, file := range []string{"main.tf", "variables.tf"} {
		text, err := os.ReadFile(filepath.Join(example, file))
		s.must(err)
		s.Write(file, inPlace.Replace(string(text)))
	}
	s.Write("provider.tf", s.mock.ProviderBlock())
	s.Write("terraform.tfvars", fmt.Sprintf("root_id = %q\nsandbox_accounts = [%q]\ncanary_accounts = [%q]",
		rfsmock.RootID, member(2), member(1)))
	s.mock.PlaceAccount(member(1), s.mock.AddUnit(rfsmock.RootID, "workloads"))
	s.mock.PlaceAccount(member(2), rfsmock.RootID)

	s.Apply().Says("Wave 0, 1 instance: "+east+"/"+member(1), "Wave 1, 2 instances")
	var retention []string
	for address, instance := range s.mock.StackInstances("organization-baseline") {
		retention = append(retention, shortAddress(address)+"="+instance.Vars["log_retention_days"])
	}
	s.same("the organization", retention, []string{"east/1=180", "north/1=180", "east/2=7"})
	s.ExpectNoChanges()
}
