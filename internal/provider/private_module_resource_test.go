package provider_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

func privateModule(moduleArguments, source string) string {
	return `
resource "rfs_private_module" "main" {
  ` + moduleArguments + `
}
resource "rfs_private_module_version" "main" {
  module_name = rfs_private_module.main.name
  module_id   = rfs_private_module.main.id
  version     = "1.2.0"
  ` + source + `
}
`
}

func TestPrivateModuleIsCalledByAStack(t *testing.T) {
	t.Parallel()
	s := newLibraryStory(t)
	modules, ref := s.colleague.Modules(), rfs.Ref{Name: "greeter"}
	for path, text := range nestedGreeting("from the module") {
		s.Write("code/"+path, text)
	}
	s.Write("code/terraform.tfvars", `secret = "stays here"`)
	const caller = `
resource "rfs_stack" "caller" {
  name          = "caller"
  template_body = <<-EOT
    module "greeter" {
      source = "${rfs_private_module_version.main.module_source}"
    }
    output "greeting" {
      value = module.greeter.greeting
    }
  EOT
}
output "deployed" { value = rfs_stack.caller.outputs.greeting }
`
	s.Config(privateModule("name = \"greeter\"\ndescription = \"Greets\"", `module_dir = abspath("code")`) + caller)
	s.Run("plan").Fails("RFS takes a module only as a zip on OBS")
	s.useBucket()
	s.Apply()
	s.outputs("map[deployed:from the module]")
	source := "rf://rfs.cn-north-4.myhuaweicloud.com/private/" + rfsmock.DomainID + "/greeter?version=="
	s.shows("rfs_private_module_version.main", "module_source", source+"1.2.0")

	s.mock.ClearRequests()
	s.Config(privateModule(`name = "greeter"`, `module_dir = abspath("code")`) + caller)
	s.ExpectNoChanges().Says(`RFS cannot remove a module's description, so it stays "Greets"`)
	s.called(0, "ShowPrivateModuleVersionContent")

	// The same code, zipped by hand with a README, replaces nothing. Nor does a new description.
	byHand := nestedGreeting("from the module")
	byHand["README.md"] = "Greets."
	link := s.mock.PutObject("files", "greeter.zip", s.zip(byHand))
	s.did(modules.AddVersion(t.Context(), ref, rfs.Draft{Number: "1.10.0", URI: link}))
	config := privateModule("name = \"greeter\"\ndescription = \"Edited\"", fmt.Sprintf("module_uri = %q", link))
	s.Config(config + caller + `
data "rfs_private_module" "highest" { name = rfs_private_module.main.name }
data "rfs_private_modules" "all" { depends_on = [rfs_private_module.main] }
output "listed" { value = [for m in data.rfs_private_modules.all.modules : [m.name, m.description]] }
`)
	s.hides(link, s.Apply().Says("0 added, 2 changed, 0 destroyed"))
	s.outputs("map[deployed:from the module listed:[[greeter Edited]]]")
	s.shows("data.rfs_private_module.highest", "version", "1.10.0", "module_source", source+"1.10.0")

	// Someone publishes other code under the same number.
	s.must(modules.DeleteVersion(t.Context(), ref, "1.2.0"))
	theirs := s.mock.PutObject("files", "theirs.zip", s.zip(template.Archive{"main.tf": greetingTemplate("theirs")}))
	s.did(modules.AddVersion(t.Context(), ref, rfs.Draft{Number: "1.2.0", URI: theirs}))
	s.Config(config)
	s.hides(link, s.Apply().Says(
		`Version "greeter/1.2.0" is deleted and added again with other code`, "1 added, 0 changed, 2 destroyed",
	))
	data, err := modules.Content(t.Context(), ref, "1.2.0")
	s.must(err)
	if files, _ := template.ReadArchive("1.2.0", data); !strings.Contains(files["inner/main.tf"], "from the module") {
		t.Errorf("1.2.0 holds %v", files)
	}
	expectVersions(s, modules, "greeter", "1.2.0", "1.10.0")

	expired := s.mock.SignedLink("files", "greeter.zip", -time.Minute)
	s.Config(privateModule(`name = "greeter"`, fmt.Sprintf("module_uri = %q\ndescription = \"Replaces it\"", expired)))
	s.hides(expired, s.Run("plan").Fails("link has expired"))
	s.Config(privateModule(`name = "greeter"`, fmt.Sprintf("module_uri = %q", expired)))
	s.Run("plan", "-replace=rfs_private_module_version.main").Fails("link has expired")

	s.Config(privateModule(`name = "greeter"`, "module_dir = terraform_data.late.output") +
		`resource "terraform_data" "late" { input = "code" }`)
	s.Plan().Says("is deleted and added again with code that this plan cannot compare")

	// What RFS would refuse stops the plan, while the old version is still there.
	s.Config(config)
	s.mock.PutObject("files", "greeter.zip", s.zip(template.Archive{"prod.tfvars": ""}))
	s.hides(link, s.Run("plan").Fails("RFS allows no .tfvars file", "holds no .tf or .tf.json file"))
}
