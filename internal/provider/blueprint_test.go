package provider_test

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/official"
)

const blueprintStacks = `
variable "env" { default = "prod" }

locals {
  common = { region = "cn-north-4", stack_name = "shop", db_password = "Correct-horse-9" }
}

data "rfs_blueprint" "this" {
  for_each = toset(["elements", "language"])
  text     = file("${each.key}.yaml")
}

resource "rfs_stack" "elements" {
  name          = "elements"
  template_body = data.rfs_blueprint.this["elements"].template_body
  vars          = local.common
}

resource "rfs_stack" "language" {
  name          = "language"
  template_body = data.rfs_blueprint.this["language"].template_body
  vars          = merge(local.common, { env = var.env })
}

output "elements" {
  value = { for name in ["entrance", "members"] : name => rfs_stack.elements.outputs[name] }
}

output "language" {
  value = { for name, value in rfs_stack.language.outputs : name => value if name != "account" && name != "login" }
}
`

// deployBlueprints deploys the converter's samples, which use the whole language and every element type.
func deployBlueprints(t *testing.T, m *acctest.Mock) *acctest.Workspace {
	t.Helper()
	w := m.Workspace(factory)
	for _, name := range []string{"elements.yaml", "language.yaml"} {
		text, err := os.ReadFile("../tosca/testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		w.Write(name, string(text))
	}
	w.Config(blueprintStacks)
	w.Apply().Says("2 added", "Check the converted blueprint", "volumeType is SATA")
	want := map[string]any{
		"elements": map[string]any{"entrance": "http://10.0.1.100", "members": json.Number("3")},
		"language": map[string]any{
			"server_names_2": []any{"shop-prod", "shop-prod"}, "server_names": json.Number("2"),
			"network": "shop-my-vpc-2",
			"absent":  "[]", "script": "echo ${HOME} %{x} $2\n\"\\", "engine": "4.0",
			"second": "b", "encoded": "c2hvcA==",
			"three": json.Number("3"), "mixed": []any{json.Number("1"), json.Number("2")},
			"region": "cn-north-4", "stack": "shop",
		},
	}
	if diff := cmp.Diff(want, w.Outputs()); diff != "" {
		t.Error(diff)
	}
	return w
}

func TestBlueprintsDeploy(t *testing.T) {
	t.Parallel()
	w := deployBlueprints(t, acctest.StartMock(t))
	w.Run("plan", "-var=env=staging").Fails("The value must be test or prod.")
}

func TestBlueprintsDeployWithTheOfficialProvider(t *testing.T) {
	t.Parallel()
	path := os.Getenv("PEER")
	if path == "" {
		t.Skip("PEER does not name the official provider's binary")
	}
	peer, err := official.Start(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := peer.Close(); err != nil {
			t.Error(err)
		}
	})
	w := deployBlueprints(t, acctest.StartMock(t, func(c *rfsmock.Config) { c.Provider = peer }))
	// The other side of each condition.
	w.Apply("-var=env=test").Says("- huaweicloud_compute_instance.servers[1]", "+ huaweicloud_vpc.my_vpc[0]")
}

func TestBlueprintIsConvertedOnlyOnRequest(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.ProviderFunctions)
	const blueprint = "\uFEFFtosca_definitions_version: huaweicloud_tosca_version_1_0\r\nnode_templates:\r\n" +
		"  vpc: {type: HuaweiCloud.VPC.VPC, properties: {name: shop, cidr: 10.0.0.0/16}}\r\n"
	const stack = `resource "rfs_stack" "this" {
  name          = "shop"
  template_body = %s
  vars          = { region = "cn-north-4" }
}`
	w := acctest.StartMock(t).Workspace(factory)
	w.Write("shop.yaml", blueprint)
	w.Config(fmt.Sprintf(stack, `file("shop.yaml")`))
	w.Run("validate").Fails("provider::rfs::from_tosca")

	w.Config(fmt.Sprintf(stack, `provider::rfs::from_tosca(file("shop.yaml"))`))
	w.Run("plan").Succeeds().Says("+ huaweicloud_vpc.vpc")

	w.Write("shop.yaml", blueprint+"  cache: {type: HuaweiCloud.DCS.Redis}\r\n"+
		"  logs: {type: HuaweiCloud.OBS.Bucket, properties: {acls: x}}\r\n")
	problems := []string{
		`blueprint:4: the type "HuaweiCloud.DCS.Redis" cannot be converted`,
		`blueprint:5: "acls" is not a known property`,
	}
	w.Run("validate").Fails(problems...)
	w.Config(`data "rfs_blueprint" "this" { text = file("shop.yaml") }`)
	w.Run("plan").Fails(problems...)
}
