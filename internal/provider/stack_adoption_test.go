package provider_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

const jsonVPCTemplate = `{
    "variable": {"name": {"type": "string", "description": "名称 <a&b>"}, "mtu": {"type": "number", "default": 1500}},
    "terraform": {"required_providers": {"huaweicloud": {"source": "huawei.com/provider/huaweicloud"}}},
    "resource": {"huaweicloud_vpc": {"main": {"name": "${var.name}", "mtu": "${var.mtu}", "ratio": 1.50}}},
    "output": {"name": {"value": "${var.name}"}}
}`

func TestStackImport(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	colleague := m.Colleague()
	mustSucceed(t, colleague.CreateStack("by_name", rfsmock.Settings{
		Description: "theirs", AutoRollback: true, Agencies: map[string]string{"huaweicloud": "rf_admin_trust"},
	}))
	for _, name := range []string{"by_name", "by_id", "reformatted", "from_dir"} {
		mustSucceed(t, colleague.Deploy(name, vpcContent("first")))
	}
	mustSucceed(t, colleague.In(rfsmock.DomainID, "cn-east-3").Deploy("away", vpcContent("first")))

	w.Config(vpcStack("absent", "first") + importStack("absent", "absent") + vpcStack("malformed", "first") +
		importStack("malformed", "a/b/c"))
	w.TryApply().Fails("non-existent remote object", "[region/]name")

	const settings = `description = "theirs"
  enable_auto_rollback = true
  agencies = { huaweicloud = "rf_admin_trust" }`
	config := vpcStack("by_name", "first", settings) + importStack("by_name", "by_name") +
		vpcStack("by_id", "first") + importStack("by_id", heldStack(t, m, "by_id").ID) +
		vpcStack("away", "first") + importStack("away", "cn-east-3/away")
	w.Config(config)
	w.Apply().Says("3 imported, 0 added, 0 changed, 0 destroyed")

	w.Write("network/main.tf", vpcTemplate)
	w.Config(config +
		stackBlock("reformatted", bodyArgument(vpcTemplate+"\n"), `vars_body = "mtu = \"1500\"\nname = \"first\""`) +
		importStack("reformatted", "reformatted") +
		stackBlock("from_dir", dirArgument(w, "network"), `vars = tomap({ name = "first" })`) +
		importStack("from_dir", "from_dir"))
	w.Apply().Says("2 imported, 0 added, 2 changed, 0 destroyed").DoesNotSay("known after apply")
	expectDeployments(t, m, map[string]int{"by_name": 1, "by_id": 1, "away": 1, "reformatted": 1, "from_dir": 1})
	expectQuietRefresh(t, m, w, 5)
}

func TestStackImportByIdentity(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.Identity)
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	mustSucceed(t, m.Colleague().Deploy("home", vpcContent("first")))
	mustSucceed(t, m.Colleague().In(rfsmock.DomainID, "cn-east-3").Deploy("away", vpcContent("first")))
	w.Config(vpcStack("home", "first") + vpcStack("away", "first") + `
import {
  to       = rfs_stack.home
  identity = { name = "home" }
}
import {
  to       = rfs_stack.away
  identity = { name = "away", region = "cn-east-3" }
}`)
	w.Apply().Says("2 imported, 0 added, 0 changed, 0 destroyed")
	state := strings.Join(strings.Fields(w.Read("terraform.tfstate")), "")
	if !strings.Contains(state, `"identity":{"name":"home","region":"cn-north-4"}`) {
		t.Errorf("state lacks the whole identity: %s", state)
	}
	w.ExpectNoChanges()
}

func TestStackQueryWritesConfigurationForConsoleStacks(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.ListResources)
	m := acctest.StartMock(t, replaying, func(config *rfsmock.Config) {
		config.PageSize, config.Readings.UndeclaredVarFails = 2, false
	})
	w := m.Workspace(factory)
	colleague := m.Colleague()
	mustSucceed(t, colleague.CreateStack("empty", rfsmock.Settings{}))
	mustSucceed(t, colleague.CreateStack("json", rfsmock.Settings{
		Description: "由控制台创建", DeletionProtection: true, Agencies: map[string]string{"huaweicloud": "rf_admin_trust"},
	}))
	deployments := map[string]int{"empty": 0}
	for name, content := range map[string]rfsmock.Content{
		"json": {Template: jsonVPCTemplate, Vars: map[string]string{"name": "${first}", "mtu": "9000"}},
		"网络": {
			Template: strings.ReplaceAll(vpcTemplate, "\n", "\r\n"),
			VarsBody: "name = \"first\"\nzones = [\"a\", \"b\"]\nstray = 1",
		},
		"login": {Template: loginTemplate, Vars: map[string]string{"name": "admin", "password": "pl4nted"}},
		"flat": {
			Files:    map[string][]byte{"main.tf": []byte(vpcTemplate), "more.tf": []byte("locals {}")},
			VarsFile: `name = "first"`,
		},
		"nested": {
			Files: map[string][]byte{"main.tf": []byte(moduleCaller), "modules/vpc/main.tf": []byte(vpcTemplate)},
			Vars:  map[string]string{"name": "first"},
		},
	} {
		mustSucceed(t, colleague.Deploy(name, content))
		deployments[name] = 1
	}

	w.Write("all.tfquery.hcl", `list "rfs_stack" "all" { provider = rfs }`)
	w.Run("query", "-generate-config-out=generated.tf").Succeeds()
	generated := w.Read("generated.tf")
	if strings.Contains(generated, "pl4nted") {
		t.Errorf("the password is in:\n%s", generated)
	}
	w.Apply().Says("6 imported, 0 added, 0 changed, 0 destroyed")
	expectQuietRefresh(t, m, w, 6)
	expectDeployments(t, m, deployments)
}

// officialStack completes the attributes of a stack as the official provider stores them.
func officialStack(stack rfsmock.Stack, given map[string]any) map[string]any {
	attributes := map[string]any{
		"id": stack.ID, "name": stack.Name, "region": stack.Region, "status": stack.Status, "agency": []any{},
		"description": "",
		"created_at":  "2026-01-02T03:04:05Z", "updated_at": "2026-01-02T03:04:06Z", "timeouts": nil,
		"enable_auto_rollback": false, "enable_deletion_protection": false, "retain_all_resources": nil,
		"template_body": nil, "template_uri": nil, "vars_body": nil, "vars_uri": nil,
	}
	maps.Copy(attributes, given)
	return attributes
}

func TestStackMovesFromTheOfficialProvider(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.MovedAcrossTypes)
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	colleague, content := m.Colleague(), vpcContent("first")
	mustSucceed(t, colleague.CreateStack("network", rfsmock.Settings{
		Description: "Shared", AutoRollback: true, DeletionProtection: true,
		Agencies: map[string]string{"huaweicloud": "rf_admin_trust"},
	}))
	mustSucceed(t, colleague.Deploy("network", content))
	mustSucceed(t, colleague.Deploy("linked", rfsmock.Content{Template: vpcTemplate, VarsFile: content.VarsBody}))
	templateLink := m.PutObject("files", "main.tf", []byte(vpcTemplate))
	varsLink := m.PutObject("files", "a.tfvars", []byte(content.VarsBody))

	w.OfficialState(map[string]map[string]any{
		"huaweicloud_rfs_stack.network": officialStack(heldStack(t, m, "network"), map[string]any{
			"description": "Shared", "enable_auto_rollback": true, "enable_deletion_protection": true,
			"retain_all_resources": true,
			"agency":               []any{map[string]any{"name": "rf_admin_trust", "provider_name": "huaweicloud"}},
			"timeouts":             map[string]any{"create": "30m", "update": nil, "delete": nil},
			"template_body":        vpcTemplate, "vars_body": content.VarsBody,
		}),
		"huaweicloud_rf_stack.linked": officialStack(heldStack(t, m, "linked"), map[string]any{
			"template_uri": templateLink, "vars_uri": varsLink,
		}),
	})
	w.Config(stackBlock("network", bodyArgument(vpcTemplate), "vars_body = "+hclQuoted(content.VarsBody),
		`description = "Shared"`,
		"enable_auto_rollback = true", "enable_deletion_protection = true", "retain_all_resources = true",
		`agencies = { huaweicloud = "rf_admin_trust" }`, `timeouts { create = "30m" }`) +
		stackBlock("linked", fmt.Sprintf("template_uri = %q", templateLink), fmt.Sprintf("vars_uri = %q", varsLink)) + `
moved {
  from = huaweicloud_rfs_stack.network
  to   = rfs_stack.network
}
moved {
  from = huaweicloud_rf_stack.linked
  to   = rfs_stack.linked
}
output "names" { value = [rfs_stack.network.outputs.name, rfs_stack.linked.outputs.name] }`)
	w.Apply().Says("0 added, 0 changed, 0 destroyed")
	expectEncoding(t, "names", w.Outputs()["names"], `["first","first"]`)
	w.ExpectNoChanges()
	expectDeployments(t, m, map[string]int{"network": 1, "linked": 1})
}
