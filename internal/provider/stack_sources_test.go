package provider_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// dirArgument is absolute because the provider runs in the test's process, and so not in the workspace.
func dirArgument(w *acctest.Workspace, dir string) string {
	return fmt.Sprintf("template_dir = %q", filepath.Join(w.Dir, dir))
}

const moduleCaller = rfsProviders + `
variable "name" {}
module "vpc" {
  source = "./modules/vpc"
  name   = var.name
}
output "zones" { value = module.vpc.zones }
`

func TestStackFromDirectories(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	const private = "n0t-for-the-cloud"
	w.Write("flat/main.tf", vpcTemplate)
	w.Write("flat/more.tf", `output "more" { value = 1 }`)
	w.Write("nested/main.tf", moduleCaller)
	w.Write("nested/modules/vpc/main.tf", vpcTemplate)
	files := []string{
		".env", "terraform.tfstate", "prod.auto.tfvars", ".terraform/modules/a/main.tf", "modules/unused/main.tf",
	}
	for _, file := range files {
		w.Write("flat/"+file, "# "+private)
		w.Write("nested/"+file, "# "+private)
	}
	w.Config(stackBlock("flat", dirArgument(w, "flat"), `vars = { name = "first" }`) +
		stackBlock("nested", dirArgument(w, "nested"), `vars = { name = "first" }`))
	w.TryApply().Fails(`stack "nested"`, "artifact_bucket").DoesNotSay(`Cannot plan stack "flat"`)
	w.Use(m.Service, `artifact_bucket = "artifacts"`)
	w.TryApply().Fails(`artifact_bucket: uploading to bucket "artifacts"`)
	expectDeployments(t, m, map[string]int{"flat": 1})

	m.CreateBucket("artifacts", rfsmock.Region)
	w.Apply()
	expectEncoding(t, "files sent", slices.Sorted(maps.Keys(heldStack(t, m, "nested").Content.Files)),
		`["main.tf","modules/vpc/main.tf"]`)
	for _, request := range m.Requests() {
		if strings.Contains(string(request.Body), private) {
			t.Errorf("%s sent a private file", request.Operation)
		}
	}
	expectQuietRefresh(t, m, w, 2)

	// An edit in a module is a change, and so is a deployment by someone else.
	w.Write("nested/modules/vpc/main.tf", strings.Replace(vpcTemplate, `["a"]`, `["b"]`, 1))
	mustSucceed(t, m.Colleague().Deploy("flat", vpcContent("first")))
	w.Apply()
	expectDeployments(t, m, map[string]int{"flat": 3, "nested": 2})
	expectEncoding(t, "zones", heldStack(t, m, "nested").Outputs["zones"], `["b"]`)
	if objects := m.Objects("artifacts"); len(objects) != 2 {
		t.Errorf("two versions of a folder left %d objects", len(objects))
	}

	// RFS sees one text, but its errors name the user's own file.
	w.Write("flat/more.tf", "\noutput \"more\" { value = tonumber(\"large\") }")
	w.TryApply().Fails("more.tf line 2")
}

func TestStackFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	const text = "# 说明\nvariable \"名称\" {}\noutput \"问候\" {\n  value = <<EOT\n你好\n${var.名称}\nEOT\n}\n"
	const values = "# 注释\n名称 = \"世界\"\nfor_another_template = true\n"
	windows := func(text string) string { return "\ufeff" + strings.TrimSpace(strings.ReplaceAll(text, "\n", "\r\n")) }
	w.Write("unix/模板.tf", text)
	w.Write("unix/values.tfvars", values)
	w.Write("windows/模板.tf", windows(text))
	w.Write("windows/values.tfvars", windows(values))
	config := func(system string) string {
		vars := fmt.Sprintf(`vars_body = file("%s/values.tfvars")`, system)
		link := func(argument, key, file string) string {
			return fmt.Sprintf("%s = %q", argument, m.PutPublicObject("files", key, []byte(w.Read(system+"/"+file))))
		}
		templateLink := link("template_uri", "main.tf", "模板.tf")
		varsLink := link("vars_uri", "values.tfvars", "values.tfvars")
		return stackBlock("body", fmt.Sprintf(`template_body = file("%s/模板.tf")`, system), vars) +
			stackBlock("dir", dirArgument(w, system), vars) +
			stackBlock("link", templateLink, varsLink) +
			`output "greetings" { value = distinct([for stack in [rfs_stack.body, rfs_stack.dir, rfs_stack.link] : ` +
			`stack.outputs.问候]) }`
	}
	w.Config(config("windows"))
	w.Apply()
	// As in Terraform, a heredoc's line ends are part of its value.
	expectEncoding(t, "greetings", w.Outputs()["greetings"], `["你好\r\n世界\r\n"]`)
	w.ExpectNoChanges()

	w.Config(config("unix"))
	w.Apply().DoesNotSay("known after apply")
	expectDeployments(t, m, map[string]int{"body": 1, "dir": 1, "link": 1})
}

func TestStackBadDirectoriesFailValidation(t *testing.T) {
	t.Parallel()
	w := acctest.StartMock(t).Workspace(factory)
	w.Write("syntax/main.tf", moduleCaller)
	w.Write("syntax/modules/vpc/main.tf", "\n\nvariable {")
	w.Write("gbk/main.tf", "# \xcd\xf8\xc2\xe7\n")
	w.Write("large/main.tf", strings.Repeat("#\n", template.MaxBytes))
	w.Write("deep/main.tf", "locals { a = "+strings.Repeat("[", 1000)+strings.Repeat("]", 1000)+" }")
	for i := range template.MaxFiles + 1 {
		w.Write(fmt.Sprintf("many/%d.tf", i), "# nothing")
	}
	w.Write("linked/main.tf", vpcTemplate)
	w.Write("key.pem", "")
	mustSucceed(t, os.Symlink(filepath.Join(w.Dir, "key.pem"), filepath.Join(w.Dir, "linked", "outside.tf")))

	stacks := map[string]badStack{}
	for dir, says := range map[string]string{
		"syntax": "modules/vpc/main.tf:3:", "gbk": "UTF-8", "large": "limit of 1 MB",
		"deep": "128", "many": "limit of 100 files", "linked": "outside.tf",
	} {
		stacks[dir] = badStack{dirArgument(w, dir), says}
	}
	expectRefusals(t, w, stacks)
}

func TestStackFromLinks(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	put := func(key, text string) { m.PutObject("files", key, []byte(text)) }
	zipped, err := template.Archive{"main.tf": moduleCaller, "modules/vpc/main.tf": vpcTemplate}.Zip("test")
	mustSucceed(t, err)
	put("main.tf", vpcTemplate)
	put("nested.zip", string(zipped))
	put("values.tfvars", `name = "first"`)
	config := func(lifetime time.Duration) string {
		link := func(argument, key string) string {
			return fmt.Sprintf("%s = %q", argument, m.SignedLink("files", key, lifetime))
		}
		return stackBlock("text", link("template_uri", "main.tf"), `vars = { name = "first" }`) +
			stackBlock("zip", link("template_uri", "nested.zip"), link("vars_uri", "values.tfvars")) +
			stackBlock("values", bodyArgument(vpcTemplate), link("vars_uri", "values.tfvars"))
	}
	w.Config(config(time.Hour))
	w.Apply()
	w.ExpectNoChanges()

	w.Config(config(2 * time.Hour))
	w.ExpectNoChanges()

	put("main.tf", vpcTemplate+"# edited")
	put("values.tfvars", `name = "second"`)
	w.Apply()
	expectDeployments(t, m, map[string]int{"text": 2, "zip": 2, "values": 2})

	// Links that have expired since do not make a plan redeploy, or fail.
	w.Config(config(-time.Minute))
	w.Apply().Says(`Cannot read the template_uri of stack "text"`, `Cannot read the vars_uri of stack "zip"`).
		DoesNotSay("Signature=")
	expectDeployments(t, m, map[string]int{"text": 2, "zip": 2, "values": 2})

	w.Config(config(time.Hour))
	put("main.tf", strings.Repeat("#\n", template.MaxBytes))
	put("values.tfvars", `mtu = 1`)
	w.TryApply().Fails("template_uri: ", "1048576", `"name"`, "has no default").DoesNotSay("Signature=")
}

func TestStackFromALinkThatOnlyRFSCanRead(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	link := m.PutObject("files", "main.tf", []byte(vpcTemplate))
	denied := rfsmock.Fault{
		Operation: "GetObject", Kind: rfsmock.Refused, Status: 403, Code: "AccessDenied", Count: rfsmock.Always,
	}
	m.Inject(denied)
	// The link that RFS gives to the deployed template works.
	m.Inject(rfsmock.Fault{Operation: "CreateExecutionPlan", Callback: m.ClearFaults})
	network := stackBlock("network", fmt.Sprintf("template_uri = %q", link), `vars = { name = "first" }`)
	w.Config(network + networkNameOutput)
	w.Apply().Says("passed on to RFS as it is", `name = "first"`)
	m.Inject(denied)
	w.ExpectNoChanges()
	m.ClearFaults()
	w.ExpectNoChanges().DoesNotSay("Warning")
}
