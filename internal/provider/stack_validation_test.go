package provider_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
)

// badStack is the arguments of a stack, and a phrase of the error that they must cause.
type badStack struct{ arguments, says string }

// expectRefusals validates all stacks in one run, each in a file of its own.
func expectRefusals(t *testing.T, w *acctest.Workspace, stacks map[string]badStack) {
	t.Helper()
	for name, stack := range stacks {
		w.Write(name+".tf", stackBlock(name, stack.arguments))
	}
	var verdict tfjson.ValidateOutput
	mustSucceed(t, json.Unmarshal([]byte(w.Run("validate", "-json").Exits(1).Stdout), &verdict))
	errors := map[string]string{}
	for _, diagnostic := range verdict.Diagnostics {
		file := strings.TrimSuffix(diagnostic.Range.Filename, ".tf")
		errors[file] += diagnostic.Summary + ": " + diagnostic.Detail + "\n"
	}
	for name, stack := range stacks {
		if !strings.Contains(errors[name], stack.says) {
			t.Errorf("%s: want %q in:\n%s", name, stack.says, errors[name])
		}
	}
}

func TestStackBadInputFailsValidation(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	vpc := func(arguments ...string) string {
		return bodyArgument(vpcTemplate) + "\n" + strings.Join(arguments, "\n")
	}
	expectRefusals(t, m.Workspace(factory), map[string]badStack{
		"hcl_syntax":  {bodyArgument("\n\nresource \"a\" \"b\" {\n  name = \n}"), "template_body:4:"},
		"json_syntax": {bodyArgument("{\n\"locals\": {}\n\"output\": {}}"), "template_body:3:"},
		"provisioner": {
			bodyArgument("resource \"a\" \"b\" {\n  provisioner \"local-exec\" {}\n}"),
			"template_body:2: RFS does not allow provisioners",
		},
		"backend":  {bodyArgument("terraform {\n  backend \"s3\" {}\n}"), "template_body:2:"},
		"function": {bodyArgument("\nlocals { a = file(\"a\") }"), "template_body:2:"},
		"blueprint": {
			bodyArgument("tosca_definitions_version: huaweicloud_tosca_version_1_0\nnode_templates: {}\n"), "TOSCA",
		},
		"two_sources": {vpc(`template_dir = "network"`), `"template_dir" cannot be specified`},

		"missing": {vpc(), `"name" (template_body:7) has no default`},
		"undeclared": {
			vpc(`vars = { name = "a", zone = ["a"] }`),
			`vars: the template declares no variable "zone"; the nearest is "zones"`,
		},
		"wrong_type": {
			vpc(`vars = { name = "a", zones = "a" }`), `vars: wrong type for variable "zones" (template_body:10)`,
		},
		"wrong_body":  {vpc(`vars_body = "name = []"`), `vars_body: wrong type for variable "name"`},
		"body_syntax": {vpc(`vars_body = "mtu = 1\nname = a"`), "vars_body:2:"},
		"twice": {
			vpc(`vars = { name = "a" }`, `vars_body = "name = \"b\""`),
			`vars_body: the variable "name" is also set in vars`,
		},
		"no_object":   {vpc(`vars = ["a"]`), "vars: must be an object"},
		"no_template": {`vars = { name = "a" }`, "vars: variables need a template"},
		"large_vars":  {vpc(fmt.Sprintf("vars = { name = %q }", strings.Repeat("a", 51_200))), "51200 bytes"},
		"large_body":  {vpc(fmt.Sprintf(`vars_body = "name = \"%s\""`, strings.Repeat("a", 51_200))), "vars_body: "},

		"_name":       {"", "letter"},
		"description": {fmt.Sprintf("description = %q", strings.Repeat("网", 1025)), "at most 1024"},
		"agency":      {`agencies = { huaweicloud = "iam::broken" }`, "must be an agency's name"},
		"link": {
			`template_uri = "https://bucket.example/main.yaml?Signature=s"`, "template_uri must be an https link",
		},
	})
	if requests := m.Requests(); len(requests) > 0 {
		t.Errorf("validation called %s", requests[0].Operation)
	}
}

func TestStackBadInputThatOnlyAPlanSees(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	w.Config(`
variable "mtu" { default = "jumbo" }
resource "terraform_data" "later" {}
output "misspelt" { value = rfs_stack.network.outputs.vpc }
output "withheld" { value = rfs_stack.login.outputs.login }
` + vpcStack("network", "first") +
		stackBlock("login", bodyArgument(loginTemplate), `vars = { name = "a", password = "b" }`) +
		stackBlock("typed", bodyArgument(vpcTemplate), `vars = { name = terraform_data.later.id, mtu = var.mtu }`) +
		stackBlock("anonymous", bodyArgument(loginTemplate), `vars = { name = "a" }`))
	w.TryApply().Fails(
		`attribute named "vpc"`, `attribute named "login"`, `wrong type for variable "mtu"`,
		`"password" (template_body:10) has no default`,
	)
	expectDeployments(t, m, map[string]int{})
}
