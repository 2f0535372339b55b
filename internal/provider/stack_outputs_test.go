package provider_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

const echoTemplate = `
variable "value" {}
output "value" { value = var.value }
`

func TestStackOutputsKeepTheirTypes(t *testing.T) {
	t.Parallel()
	service := acctest.StartService(t)
	w := service.Workspace(factory)
	config := func(moreTemplate, moreConfig string) string {
		return fmt.Sprintf(`
resource "rfs_stack" "typed" {
  name = %q
  %s
}
locals { got = rfs_stack.typed.outputs }
output "withheld" { value = rfs_stack.typed.sensitive_output_names }
output "names"    { value = keys(local.got) }
output "same" {
  value = [
    local.got.text == "007", local.got.number == 7, local.got.flag == true, local.got.nothing == null,
    local.got.list == tolist(["b", "a"]), local.got.set == toset([1, 2]), local.got.map == tomap({ a = true }),
    jsonencode(local.got.object) == jsonencode({ ids = ["a", 1], none = null }), length(local.got.empty) == 0,
  ]
}
%s`, service.Name("typed"), bodyArgument(`
output "text"    { value = "007" }
output "number"  { value = 7 }
output "flag"    { value = true }
output "nothing" { value = null }
output "list"    { value = tolist(["b", "a"]) }
output "set"     { value = toset([1, 2]) }
output "map"     { value = tomap({ a = true }) }
output "object"  { value = { ids = ["a", 1], none = null } }
output "empty"   { value = tolist([]) }
output "token" {
  value     = "t0ken"
  sensitive = true
}
`+moreTemplate), moreConfig)
	}
	w.Config(config("", ""))
	w.Apply()
	outputs := w.Outputs()
	expectEncoding(t, "comparisons", outputs["same"], "[true,true,true,true,true,true,true,true,true]")
	expectEncoding(t, "names", outputs["names"],
		`["empty","flag","list","map","nothing","number","object","set","text"]`)
	expectEncoding(t, "sensitive names", outputs["withheld"], `["token"]`)
	w.ExpectQuietRefresh()

	w.Config(config(`output "added" { value = "new" }`, `output "added" { value = rfs_stack.typed.outputs.added }`))
	w.Apply().Says(`added = "new"`)
}

func TestStackChainConvergesInOneApply(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	config := func(zones string) string {
		echo := bodyArgument(echoTemplate)
		return stackBlock("network", bodyArgument(vpcTemplate), `vars = { name = "main", zones = `+zones+` }`) +
			stackBlock("middle", echo, `vars = { value = { zones = rfs_stack.network.outputs.zones } }`) +
			stackBlock("whole", echo, `vars = rfs_stack.middle.outputs`) +
			stackBlock("bystander", echo, `vars = { value = rfs_stack.network.outputs.name }`) +
			`output "end" { value = rfs_stack.whole.outputs.value }`
	}
	w.Config(config(`["a"]`))
	w.Apply()
	w.Config(config(`["a", "b"]`))
	w.Apply(w.Plan().File)
	expectEncoding(t, "the end of the chain", w.Outputs()["end"], `{"zones":["a","b"]}`)
	expectDeployments(t, m, map[string]int{"network": 2, "middle": 2, "whole": 2, "bystander": 1})
	expectQuietRefresh(t, m, w, 4)

	w.Destroy()
	if runs := m.Runs(rfsmock.Deletion); runs[len(runs)-1].Stack != "network" {
		t.Errorf("%q was deleted last", runs[len(runs)-1].Stack)
	}
}

var (
	awkwardTexts = []string{
		"", " ", "${", "${var.value}", "$${", "%{", "%%{ if }", "$", "%", `"`, `\`, `\n`, "\n", "\r\n", "\t", "网络", "😀",
		"\u2028", "\ufeff", "\x01",
		"007", "1e3", "true", "null", "for", "[1]", `{"a":1}`, "<sensitive>", "<<EOT", "# note", "&<>",
	}
	// Terraform 1.5 rounds a whole number past int64 that a float64 holds exactly, such as 2^63.
	awkwardNumbers = []json.Number{
		"0", "-1", "0.1", "-2.5", "9007199254740993", "9223372036854775809", "123456789012345678901234567890",
		"3.14159265358979323846264338327950288",
	}
)

func randomText(random *rand.Rand) (text string) {
	for range 1 + random.IntN(3) {
		text += awkwardTexts[random.IntN(len(awkwardTexts))]
	}
	return text
}

func randomValue(random *rand.Rand, depth int) any {
	switch kind := random.IntN(5 + min(depth, 1)*4); kind {
	case 0:
		return nil
	case 1:
		return random.IntN(2) == 0
	case 2:
		return awkwardNumbers[random.IntN(len(awkwardNumbers))]
	case 3, 4:
		return randomText(random)
	case 5, 6:
		items := []any{}
		for range random.IntN(4) {
			items = append(items, randomValue(random, depth-1))
		}
		return items
	default:
		entries := map[string]any{}
		for range random.IntN(4) {
			entries[randomText(random)] = randomValue(random, depth-1)
		}
		return entries
	}
}

func TestStackAnyValueSurvivesTheTripFromVarsToOutputs(t *testing.T) {
	t.Parallel()
	values, random := map[string]any{}, rand.New(rand.NewPCG(2, 5))
	for i, text := range awkwardTexts {
		values[fmt.Sprint("text", i)] = text
	}
	for i, number := range awkwardNumbers {
		values[fmt.Sprint("number", i)] = number
	}
	for i := range 200 {
		values[fmt.Sprint("random", i)] = randomValue(random, 3)
	}
	var template strings.Builder
	for name := range values {
		fmt.Fprintf(&template, "variable %q {}\noutput %[1]q { value = var.%[1]s }\n", name)
	}
	encoded, err := json.Marshal(values)
	mustSucceed(t, err)

	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	w.Write("values.json", string(encoded))
	w.Config(stackBlock("first", bodyArgument(template.String()), `vars = jsondecode(file("values.json"))`) +
		stackBlock("second", bodyArgument(template.String()), `vars = rfs_stack.first.outputs`) +
		`output "values" { value = rfs_stack.second.outputs }`)
	w.Apply()
	if diff := cmp.Diff(values, w.Outputs()["values"]); diff != "" {
		t.Errorf("outputs (-want +got):\n%s", diff)
	}
	expectQuietRefresh(t, m, w, 2)

	// The same holds for values that are read back from RFS.
	w.Run("state", "rm", "rfs_stack.first").Succeeds()
	w.Write("import.tf", importStack("first", "first"))
	w.Apply().Says("1 imported, 0 added, 0 changed, 0 destroyed")
}
