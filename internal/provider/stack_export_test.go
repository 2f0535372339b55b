package provider_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

const awkwardText = "a \"b\" ${c} $${d} %{e} \\ <f>\n'$(g)' 网"

// consoleStacks are ten stacks, in the forms that the console and the API allow.
func consoleStacks() map[string]rfsmock.Content {
	first := map[string]string{"name": "first"}
	return map[string]rfsmock.Content{
		"plain":         vpcContent("first"),
		"with-settings": vpcContent("first"),
		"main_override": vpcContent("first"),
		"json":          {Template: jsonVPCTemplate, Vars: map[string]string{"name": awkwardText, "mtu": "9000"}},
		"网络":            {Template: strings.ReplaceAll(vpcTemplate, "\n", "\r\n"), Vars: first},
		"typed": {
			Template: vpcTemplate, Vars: first, VarsFile: "zones = [\"a\", \"b\"]\nmtu = 9007199254740993",
		},
		"bare":    {Template: rfsProviders + `resource "huaweicloud_vpc" "main" { name = "bare" }`},
		"secrets": {Template: loginTemplate, Vars: map[string]string{"name": "admin", "password": "pl4nted"}},
		"form": {Vars: first, Files: map[string][]byte{
			"main.tf": []byte(vpcTemplate), "more $(x) *.tf": []byte("locals {}"), "empty.tf": {},
			".extension": []byte(`{"variables": [{"name": "name", "prompt": "hwc:vpc:myVpcs"}]}`),
		}},
		"modules": {Vars: first, Files: map[string][]byte{
			"main.tf": []byte(moduleCaller), "modules/vpc/main.tf": []byte(vpcTemplate), "README.md": []byte("Hello"),
		}},
	}
}

func exportConsoleStacks(t *testing.T, examples ...example) {
	t.Helper()
	m := acctest.StartMock(t, replaying)
	colleague := m.Colleague()
	mustSucceed(t, colleague.CreateStack("with-settings", rfsmock.Settings{
		Description: awkwardText, AutoRollback: true, DeletionProtection: true,
		Agencies: map[string]string{"huaweicloud": "rf_admin_trust"},
	}))
	deployments := map[string]int{"empty": 0, "failed": 1, "managed": 1}
	for name, content := range consoleStacks() {
		mustSucceed(t, colleague.Deploy(name, content))
		deployments[name] = 1
	}
	mustSucceed(t, colleague.CreateStack("empty", rfsmock.Settings{}))
	mustSucceed(t, colleague.Deploy("managed", vpcContent("first")))
	m.SetRules("failed", failingOn(engine.OpCreate, "first", "the quota is used up"))
	mustFail(t, colleague.Deploy("failed", vpcContent("first")))

	exporter := m.Workspace(factory)
	exporter.Write("provider.tf", "")
	reader := m.As(m.AddCredential(rfsmock.Credential{Rights: rfsmock.ReadOnly}))
	exporter.Write("mock_override.tf", reader.ProviderBlock())
	examples[0].copyTo(exporter, ".")
	exporter.Apply(`-var=exclude=["managed"]`)
	expectEncoding(t, "what is left out", exporter.Outputs()["left_out"],
		`{"empty":"CREATION_COMPLETE","failed":"DEPLOYMENT_FAILED","managed":"DEPLOYMENT_COMPLETE"}`)

	w := m.Workspace(factory)
	files := exporter.Run("output", "-raw", "files").Succeeds().Stdout
	write := func() error {
		script := exec.CommandContext(t.Context(), "sh", filepath.Join(exporter.Dir, "write.sh"), w.Dir)
		script.Stdin = strings.NewReader(files)
		return script.Run()
	}
	mustSucceed(t, write())
	if write() == nil {
		t.Error("the script overwrites files")
	}
	if got := w.Read("stacks/modules/modules/vpc/main.tf"); got != vpcTemplate {
		t.Errorf("the module is exported as:\n%s", got)
	}

	w.Apply().Says("10 imported, 0 added", "0 destroyed").
		DoesNotSay("known after apply", "The console", "was not imported")
	w.ExpectNoChanges()
	expectDeployments(t, m, deployments)
	stored := exporter.Read("terraform.tfstate") + w.Read("terraform.tfstate") + w.Read("stacks/secrets.vars.json")
	if strings.Contains(stored, "pl4nted") {
		t.Error("the password is stored")
	}
	if description := heldStack(t, m, "with-settings").Settings.Description; description != awkwardText {
		t.Errorf("the description has become %q", description)
	}
}

func TestATemplateThatIsNotSafeToWriteHasNoFiles(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	content := rfsmock.Content{
		Files: map[string][]byte{"main.tf": []byte("locals {}"), "C:main.tf": []byte("locals {}")},
	}
	mustSucceed(t, m.Colleague().Deploy("odd", content))
	w := m.Workspace(factory)
	w.Config(`
data "rfs_stack" "odd" { name = "odd" }
output "withheld" { value = data.rfs_stack.odd.files == null }`)
	w.Apply().Says(`The files of stack "odd" are not given`, `"C:main.tf" is not safe`, "withheld = true")
}

func TestAFaultyConsoleFormIsOnlyAWarning(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	w.Write("network/main.tf", vpcTemplate)
	w.Write("network/.extension", `{"variables": [{"name": "title"}, {"name": "zones", "prompt": "hwc:ecs:zones"}]}`)
	w.Write("library/main.tf", vpcTemplate)
	w.Write("library/.extension", "{\n  variables: []\n}")
	w.Config(stackBlock("network", dirArgument(w, "network"), `vars = { name = "first" }`) +
		"resource \"rfs_template\" \"library\" {\n name = \"library\"\n " + dirArgument(w, "library") + "\n}")
	w.Apply().Says(`The console may not show the form of stack "network"`, `does not declare the variable "title"`,
		`unknown prompt "hwc:ecs:zones"`, `the form of template "library"`, ".extension:2: is not valid JSON",
		"2 added")
}
