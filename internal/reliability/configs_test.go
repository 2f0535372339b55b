package reliability_test

import (
	"fmt"
	"sync"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/reliability/minitf"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// labelTemplate has a network that a new label changes in place, and that a new cidr replaces.
const labelTemplate = `variable "label" { type = string }
variable "cidr" { default = "10.0.0.0/16" }
variable "password" {
  default   = ""
  sensitive = true
}
resource "huaweicloud_vpc" "main" {
  name        = var.label
  cidr        = var.cidr
  description = var.password
}
output "label" { value = huaweicloud_vpc.main.name }
output "vpc_id" { value = huaweicloud_vpc.main.id }
terraform {
  required_providers {
    huaweicloud = { source = "huawei.com/provider/huaweicloud" }
  }
}
`

const (
	memberAccount = "11111111111111111111111111111111"
	secretValue   = "correct-horse"
	// brokenLabel cannot be given to a network, and one that has stuckLabel cannot be deleted.
	brokenLabel, stuckLabel = "broken", "stuck"
	innerFailure            = "the network is out of order"
)

func failingNetworks(u *user) {
	fail := func(label string, on engine.Operation) engine.Fail {
		return engine.Fail{
			Selector: engine.Selector{Where: map[string]string{"name": label}}, On: on, Message: innerFailure,
		}
	}
	u.world.SetRules("", engine.Rules{Fail: []engine.Fail{
		fail(brokenLabel, engine.OpCreate), fail(brokenLabel, engine.OpUpdate), fail(stuckLabel, engine.OpDelete),
	}})
}

// labelledStack is rfs_stack.NAME with the given variables and further lines.
func labelledStack(name, vars, more string) string {
	return fmt.Sprintf("resource \"rfs_stack\" %[1]q {\n name = %[1]q\n template_body = %q\n vars = { %s }\n%s\n}\n",
		name, labelTemplate, vars, more)
}

func importing(address, id string) string {
	return fmt.Sprintf("import {\n to = %s\n id = %q\n}\n", address, id)
}

func labelledSet(label, regions string) string {
	arguments := fmt.Sprintf(`
		name                  = "baseline"
		description           = %[1]q
		administration_agency = "admin"
		managed_agency        = "member"
		template_body         = %[2]q
		vars                  = { label = %[1]q }
		targets               = { all = { regions = [%[3]s], domain_ids = [%[4]q] } }`,
		label, labelTemplate, regions, memberAccount)
	return block("rfs_stack_set", "baseline", arguments)
}

func block(typeName, name, arguments string) string {
	return fmt.Sprintf("resource %q %q {\n%s\n}\n", typeName, name, arguments)
}

func templateArguments(edition string) string {
	return fmt.Sprintf("template_body = %q", fmt.Sprintf("output \"edition\" {\n  value = %q\n}\n", edition))
}

func secretArguments(version int) string {
	return fmt.Sprintf("vars_wo = { password = \"%s-%d\" }\nvars_wo_version = %[2]d", secretValue, version)
}

func hookArguments(edition string) string {
	policy := fmt.Sprintf("package policy\n\nhook_result := {\"is_passed\": true, \"err_msg\": %q}\n", edition)
	return fmt.Sprintf(`policy_body = %q
		configuration = { target_stacks = "NONE", failure_mode = "WARN" }`, policy)
}

func functionURN(version string) string {
	return "urn:fss:cn-north-4:0123456789abcdef:function:default:records:" + version
}

var parsedConfigs sync.Map

func parsed(text string) *minitf.Config {
	config, found := parsedConfigs.Load(text)
	if !found {
		config, _ = parsedConfigs.LoadOrStore(text, mustBe(minitf.Parse(text)))
	}
	return config.(*minitf.Config)
}
