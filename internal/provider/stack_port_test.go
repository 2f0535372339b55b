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

// ordinaryModule is written for a recent Terraform and the public registry.
const ordinaryModule = `terraform {
  required_version = ">= 1.9"
  required_providers {
    huaweicloud = { source = "huaweicloud/huaweicloud", version = ">= 1.60" }
  }
}

variable "prefix" {
  default = "v"
}
variable "name" {
  default = "vpc"
  validation {
    condition     = startswith(var.name, var.prefix)
    error_message = "The name must start with the prefix."
  }
}

resource "huaweicloud_vpc" "main" {
  name = var.name
  cidr = "10.0.0.0/16"
}
`

func TestAnOrdinaryModuleRunsAsAStack(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	w.Write("app/main.tf", ordinaryModule)
	w.Write("app/output.tf", `output "script" {
  value = templatefile("${path.module}/${var.name}.tftpl", { id = huaweicloud_vpc.main.id })
}
`)
	w.Write("app/vpc.tftpl", "%{ if id != \"\" ~}\n你好 $${HOME}\n%{ endif ~}\n")
	configure := func(arguments ...string) {
		arguments = append(arguments, dirArgument(w, "app"), "vars = { name = terraform_data.name.output }")
		w.Config(stackBlock("app", arguments...) + `resource "terraform_data" "name" { input = "vpc" }`)
	}
	configure() // The name of the file is not known until apply.
	w.Apply()
	expectEncoding(t, "script", heldStack(t, m, "app").Outputs["script"], `"你好 ${HOME}\n"`)

	// A change of settings makes the refresh read the ported template back.
	mustSucceed(t, m.Colleague().UpdateSettings("app", func(s *rfsmock.Settings) { s.Description = "theirs" }))
	configure(`description = "theirs"`, "detect_drift = true")
	w.Apply().DoesNotSay("Warning")
	w.ExpectNoChanges()
	expectDeployments(t, m, map[string]int{"app": 1})

	// An edit of the ported template in the console is a difference, and so is one of the inlined file.
	edited := heldStack(t, m, "app").Content
	edited.Template = strings.Replace(edited.Template, "你好", "再见", 1)
	mustSucceed(t, m.Colleague().Deploy("app", edited))
	w.Apply()
	w.Write("app/vpc.tftpl", "second")
	w.Apply()
	expectDeployments(t, m, map[string]int{"app": 4})
	expectEncoding(t, "script", heldStack(t, m, "app").Outputs["script"], `"second"`)

	w.Write("app/main.tf", ordinaryModule+`output "broken" { value = cidrhost(var.name, huaweicloud_vpc.main.name) }`)
	w.Run("plan").Fails(fmt.Sprintf("app/main.tf line %d", strings.Count(ordinaryModule, "\n")+1))
	configure("port_template = false")
	w.Run("plan").Says(
		"output.tf:2: RFS does not allow the function templatefile", "RFS has no provider huaweicloud/huaweicloud",
	)
}

func TestAPortedStackIsImportedWithNoChanges(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	stack := stackBlock("app", bodyArgument(ordinaryModule))
	w.Config(stack)
	w.Apply()
	hash := w.State()["rfs_stack.app"].Attributes["template_sha256"]
	w.Write("terraform.tfstate", "")
	w.Run("import", "rfs_stack.app", "app").Succeeds()
	w.ExpectNoChanges()

	// The ported text passes for the original only where RFS holds it.
	pinned := []string{bodyArgument(heldStack(t, m, "app").Content.Template), fmt.Sprintf("template_sha256 = %q", hash)}
	w.Config(stackBlock("app", pinned...) + stackBlock("copy", pinned...))
	w.Run("plan").Fails(`Cannot plan stack "copy"`, "ported already").DoesNotSay(`Cannot plan stack "app"`)
}

func TestEveryKindOfContentIsPorted(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	m.CreateBucket("artifacts", rfsmock.Region)
	w.Use(m.Service, `artifact_bucket = "artifacts"`)
	w.Write("app/main.tf", ordinaryModule+`output "note" { value = file("${path.module}/note.txt") }`)
	w.Write("app/note.txt", "inlined")
	w.Config(fmt.Sprintf(`
resource "rfs_private_module" "app" { name = "app" }
resource "rfs_private_module_version" "app" {
  module_name = rfs_private_module.app.name
  module_id   = rfs_private_module.app.id
  version     = "1.0.0"
  module_dir  = %[1]q
}
resource "rfs_stack" "caller" {
  name          = "caller"
  template_body = jsonencode({
    terraform = { required_version = ">= 1.9" }
    module    = { app = { source = rfs_private_module_version.app.module_source } }
    output    = { note = { value = "$${module.app.note}" } }
  })
}
resource "rfs_template" "app" {
  name         = "app"
  template_dir = %[1]q
}
data "rfs_template" "app" {
  name    = rfs_template.app.name
  version = rfs_template.app.version
}
resource "rfs_stack" "library" {
  name          = "library"
  template_body = data.rfs_template.app.template_body
}
resource "rfs_stack" "empty" { name = "empty" }
resource "rfs_execution_plan" "app" {
  stack_name   = rfs_stack.empty.name
  name         = "app"
  template_dir = %[1]q
}
resource "rfs_stack_set" "app" {
  name                  = "app"
  administration_agency = "admin"
  managed_agency        = "member"
  template_dir          = %[1]q
  targets               = { own = { regions = [%[2]q], domain_ids = [%[3]q] } }
}
`, filepath.Join(w.Dir, "app"), rfsmock.Region, rfsmock.DomainID))
	w.Apply()
	for _, name := range []string{"caller", "library"} {
		expectEncoding(t, name, heldStack(t, m, name).Outputs["note"], `"inlined"`)
	}
	w.ExpectNoChanges()
	state := w.State()
	moduleHash := state["rfs_private_module_version.app"].Attributes["module_sha256"]
	addresses := []string{"rfs_stack.library", "rfs_execution_plan.app", "rfs_stack_set.app", "rfs_template.app"}
	for _, address := range addresses {
		if state[address].Attributes["template_sha256"] != moduleHash {
			t.Errorf("%s has another hash than the module", address)
		}
	}
}

func TestLineEndsOfAHeredocChangeOnlyWithTheTemplate(t *testing.T) {
	t.Parallel()
	const unix = "variable \"size\" {}\noutput \"script\" {\n  value = <<EOT\nreboot\nEOT\n}\n"
	windows := strings.ReplaceAll(unix, "\n", "\r\n")
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	mustSucceed(t, m.Colleague().Deploy("app", rfsmock.Content{Template: windows, VarsBody: "size = 1"}))
	for i, step := range []struct{ template, script string }{
		{windows, `"reboot\r\n"`},
		{unix, `"reboot\r\n"`}, // a checkout with other line ends
		{unix + "# edited", `"reboot\n"`},
	} {
		w.Config(importStack("app", "app") +
			stackBlock("app", bodyArgument(step.template), fmt.Sprintf("vars = { size = %d }", i+2)))
		w.Apply()
		expectEncoding(t, "script", heldStack(t, m, "app").Outputs["script"], step.script)
	}
}

func TestNothingInADirectoryIsLeftOutSilently(t *testing.T) {
	t.Parallel()
	w := acctest.StartMock(t).Workspace(factory)
	w.Write("app/main.tf", vpcTemplate)
	w.Write("app/DB.TF", `resource "huaweicloud_rds_instance" "main" {}`)
	w.Write("app/terraform.tfvars", "mtu = 9000\nzones = [\"a\"]\nzonez = []")
	w.Config(stackBlock("app", dirArgument(w, "app"), `vars = { name = "a" }`))
	w.Run("plan").Fails(`terraform.tfvars sets the variable "mtu"`, "vars_body = file(").DoesNotSay(`"zones"`)
	const withTheFile = `vars_body = file("app/terraform.tfvars")`
	w.Config(stackBlock("app", dirArgument(w, "app"), `vars = { name = "a" }`, withTheFile))
	w.Run("plan").Succeeds().Says("DB.TF: is left out", `no variable "zonez"; the nearest is "zones"`)

	w.Write("app/secrets.tf", `variable "key" { sensitive = true }`)
	w.Write("app/secrets.auto.tfvars", `key = "pl4nted"`)
	w.Run("plan").Fails("give those in vars_wo").DoesNotSay("pl4nted", "vars_body = file(\"app/secrets")
}

func TestADirectoryMayComeLateAndGoEarly(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	dir := filepath.Join(w.Dir, "rendered")
	for _, release := range []string{"1", "2"} {
		w.Config(fmt.Sprintf(`resource "terraform_data" "render" {
  input            = %q
  triggers_replace = %q
  provisioner "local-exec" {
    command = "mkdir -p rendered && echo 'output \"release\" { value = %[2]s }' > rendered/main.tf"
  }
}
`, dir, release) + stackBlock("app", "template_dir = terraform_data.render.output"))
		w.Apply()
		expectEncoding(t, "release", heldStack(t, m, "app").Outputs["release"], release)
	}

	mustSucceed(t, os.RemoveAll(dir))
	w.Config(stackBlock("app", dirArgument(w, "rendered")))
	w.Run("plan").Fails("cannot be read as a directory")
	w.Destroy("-refresh=false")
	expectDeployments(t, m, map[string]int{})
}

func TestTheBucketMustSuitTheRegion(t *testing.T) {
	t.Parallel()
	const east = "cn-east-3"
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	for _, region := range []string{rfsmock.Region, east} {
		m.CreateBucket("artifacts-"+region, region)
	}
	w.Write("app/main.tf", moduleCaller)
	w.Write("app/modules/vpc/main.tf", vpcTemplate)
	w.Config(stackBlock("north", dirArgument(w, "app"), `vars = { name = "a" }`) +
		stackBlock("east", dirArgument(w, "app"), `vars = { name = "a" }`, fmt.Sprintf("region = %q", east)))

	w.Use(m.Service, fmt.Sprintf(`artifact_bucket = "artifacts-%s"`, rfsmock.Region))
	w.Run("plan").Fails(`Cannot plan stack "east"`, "is in "+rfsmock.Region, "{region}").
		DoesNotSay(`Cannot plan stack "north"`)
	w.Use(m.Service, `artifact_bucket = "artifacts-{region}"`)
	w.Apply()
	expectDeployments(t, m, map[string]int{"north": 1, "east": 1})
}

func TestATargetThatChoosesAFileIsWarnedOf(t *testing.T) {
	t.Parallel()
	w := acctest.StartMock(t).Workspace(factory)
	w.Write("app/main.tf", "variable \"name\" {}\noutput \"note\" { value = file(var.name) }")
	w.Write("app/a", "")
	w.Config(fmt.Sprintf(`resource "rfs_stack_set" "app" {
  name                  = "app"
  administration_agency = "admin"
  managed_agency        = "member"
  %s
  vars        = { name = "a" }
  targets     = { own = { regions = [%q], domain_ids = [%q] } }
  target_vars = { own = { name = "b" } }
}`, dirArgument(w, "app"), rfsmock.Region, rfsmock.DomainID))
	w.Run("plan").Succeeds().Says(`The target "own" overrides "name"`)
}
