package eval_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
)

func read(t *testing.T, files template.Archive) *template.Template {
	t.Helper()
	zipped, err := files.Zip("test")
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := template.Decode("", zipped)
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

// evaluate takes a root module, the text of a tfvars file, and a module in ./inner. The variable late is unknown.
func evaluate(t *testing.T, root, values, inner string) *eval.Evaluation {
	t.Helper()
	given, err := template.ParseValues("values", []byte(values))
	if err != nil {
		t.Fatal(err)
	}
	inputs := template.Values{"late": cty.DynamicVal}
	maps.Copy(inputs, given)
	return read(t, filesOf(root, inner)).Evaluate(inputs, false)
}

func filesOf(root, inner string) template.Archive {
	if strings.HasPrefix(root, "{") {
		return template.Archive{"main.tf.json": root, "inner/main.tf": inner + "\n#"}
	}
	return template.Archive{"main.tf": root, "inner/main.tf": inner + "\n#"}
}

// asJSON writes what is unknown as "?".
func asJSON(t *testing.T, value cty.Value) string {
	t.Helper()
	value, _ = cty.Transform(value, func(_ cty.Path, v cty.Value) (cty.Value, error) {
		if !v.IsKnown() {
			return cty.StringVal("?"), nil
		}
		return v, nil
	})
	text, err := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func expectEqual[T any](t *testing.T, name string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func TestInstancesAreListedAcrossModules(t *testing.T) {
	t.Parallel()
	var addresses []string
	for _, instance := range evaluate(t, `
variable "zones" { type = set(string) }
variable "late" {}
resource "vpc" "main" {}
resource "vpc" "spare" { count = 0 }
resource "subnet" "zone" { for_each = var.zones }
resource "route" "zone" { for_each = subnet.zone }
resource "eip" "unsure" { count = var.late }
data "image" "linux" {}
module "app" {
  source = "./inner"
  count  = 2
  size   = count.index
}
module "private" { source = "rf://module" }
`, `zones = ["北", "a\"b"]`, `
variable "size" {}
resource "server" "web" { count = var.size }`).Instances() {
		addresses = append(addresses, fmt.Sprint(instance.Address, " ", instance.Certain()))
	}
	expectEqual(t, "instances", addresses, []string{
		"eip.unsure[*] false", "module.app[1].server.web[0] true", "module.private true",
		`route.zone["a\"b"] true`, `route.zone["北"] true`, `subnet.zone["a\"b"] true`, `subnet.zone["北"] true`,
		"vpc.main true",
	})
}

func TestLintFindsWhatTerraformWouldRefuse(t *testing.T) {
	t.Parallel()
	const inner = "variable \"needed\" {}\noutput \"id\" { value = 1 }"
	const call = "module \"m\" {\n source = \"./inner\"\n needed = 1\n}\n"
	for root, want := range map[string]string{
		`output "a" { value = var.nope }`: "main.tf:1: var.nope is not declared in this module",

		"\nlocals { a = try(data.vpc.main.id, 1) }": "main.tf:2: data.vpc.main is not declared in this module",

		"resource \"a\" \"b\" {\n rule {\n  x = vpc.c.id\n }\n}": "main.tf:3: vpc.c is not declared in this module",

		`{"output": {"a": {"value": ["${local.nope}"]}}}`: "main.tf.json:1: local.nope is not declared in this module",

		`{"locals": {"a": "one\ntwo\n${var.nope}"}}`: "main.tf.json:1: var.nope is not declared in this module",

		call + `output "a" { value = module.m.di }`: `main.tf:5: module.m has no output "di"`,

		`module "m" { source = "./inner" }`: `main.tf:1: module.m needs a value for its variable "needed"`,

		strings.Replace(call, "\n}", "\n extra = 1\n}", 1):        `main.tf:4: module.m has no variable "extra"`,
		call + `output "a" { value = try(module.m.di, 1) }`:       "",
		`output "a" { value = [for var in [{ x = 1 }] : var.x] }`: "",
		call + `resource "a" "b" { depends_on = [module.m.di] }`:  "",
		`provider "unused" { region = var.nope }`:                 "",
		`resource "a" "b" {
  provider = huaweicloud.other
  dynamic "rule" {
    for_each = [1]
    iterator = each_rule
    content {
      dynamic "port" {
        for_each = [each_rule.value]
        content { number = port.value }
      }
    }
  }
  lifecycle { ignore_changes = [tags.owner] }
}`: "",
		`{"resource": {"a": {"b": {"//": "${x.y}", "depends_on": ["a.c"], "provider": "huaweicloud.other",
  "rule": [{"//": "${x.y}", "dynamic": {"port": [{"for_each": [1], "content": {"n": "${port.value}"}}]}}]}}},
  "variable": {"v": {"default": "${plain.text}"}}}`: "",
		`{"resource": {"a": {"b": {"dynamic": [{"port": {"for_each": [1], "content": {"n": "${port.value}"}}}]}}}}`: "",
	} {
		got := ""
		if _, err := read(t, filesOf(root, inner)).Lint(); err != nil {
			got = err.Error()
		}
		expectEqual(t, root, got, want)
	}
}

func TestAModuleTakesVariablesNamedLikeTheBlocksOfAResource(t *testing.T) {
	t.Parallel()
	const root = "module \"m\" {\n source = \"./inner\"\n connection = 1\n provisioner = 2\n}"
	const inner = `variable "connection" {}
variable "provisioner" { default = 0 }
resource "a" "b" { sum = var.connection + var.provisioner }`
	_, err := read(t, filesOf(root, inner)).Lint()
	expectEqual(t, "error", err, nil)
	expectEqual(t, "sum", asJSON(t, evaluate(t, root, "", inner).Instances()[0].Argument("sum")), "3")

	call := evaluate(t, `{"module": {"m": {"source": "./inner", "dynamic": {"//": "text"}}}}`, "",
		"variable \"dynamic\" {}\nresource \"a\" \"b\" { value = var.dynamic }")
	expectEqual(t, "in JSON", asJSON(t, call.Instances()[0].Argument("value")), `{"//":"text"}`)
}

func TestWhetherNonsensitiveFailsIsUnknown(t *testing.T) {
	t.Parallel()
	const root = `resource "a" "b" { value = [nonsensitive(sensitive(1)), can(nonsensitive(1))] }`
	expectEqual(t, "value", asJSON(t, evaluate(t, root, "", "").Instances()[0].Argument("value")), `[1,"?"]`)
}

func TestLintWarnsOfWhatRFSIsSaidToRefuse(t *testing.T) {
	t.Parallel()
	warnings, err := read(t, template.Archive{"main.tf": `resource "huaweicloud_kps_keypair" "a" {}
resource "huaweicloud_dis_stream" "a" {}
removed { from = a.b }
variable "v" { ephemeral = true }
output "a" { value = templatestring(provider::time::now(), { at = timestamp() }) }
`}).Lint()
	expectEqual(t, "error", err, nil)
	expectEqual(t, "warnings", warnings.Error(),
		`main.tf:1: RFS does not allow the resource type huaweicloud_kps_keypair
main.tf:2: RFS does not allow the resource type huaweicloud_dis_stream on the China site
main.tf:3: RFS runs Terraform 1.5, which has no removed blocks
main.tf:4: RFS runs Terraform 1.5, which has no argument ephemeral in variable blocks
main.tf:5: RFS runs Terraform 1.5, which has no function provider::time::now
main.tf:5: RFS runs Terraform 1.5, which has no function templatestring`)
}

func TestOnlyValidationsThatAreKnownToFailAreReported(t *testing.T) {
	t.Parallel()
	validated := func(name, condition, message string, settings ...string) string {
		return fmt.Sprintf("variable %q {\n%s\nvalidation {\ncondition = %s\nerror_message = %q\n}\n}\n", name,
			strings.Join(settings, ""), condition, message)
	}
	var messages []string
	for _, failure := range evaluate(t,
		validated("cidr", "can(cidrhost(var.cidr, 0))", "Not a CIDR: ${var.cidr}.")+
			validated("most", "var.most != null && var.most >= var.least", "Too few.")+
			validated("least", "var.least > 0", "Not positive.")+
			validated("late", "var.late > 0", "Not positive.")+
			validated("password", "length(var.password) > 8", "${upper(var.password)} is short.", "sensitive = true")+`
module "sure" {
  source = "./inner"
  size   = 0
}
module "unsure" {
  source = "./inner"
  count  = var.late
  size   = 0
}`, "cidr = \"10.0.0\"\nmost = null\nleast = 2\npassword = \"abc\"",
		validated("size", "var.size > 0", "Empty.")).FailedValidations() {
		messages = append(messages, failure.Message)
	}
	expectEqual(t, "failures", messages, []string{
		"var.cidr is not valid: Not a CIDR: 10.0.0.", "var.most is not valid: Too few.",
		"var.password is not valid: its error message is not shown, since it uses a sensitive value",
		"module.sure.var.size is not valid: Empty.",
	})
}

func TestWhatWouldBlowUpIsUnknown(t *testing.T) {
	t.Parallel()
	resourceWith := func(value string) string { return `resource "a" "a" { value = ` + value + " }\n" }
	doubling := func(first, next string) string {
		lines := []string{"locals {", "l0 = " + first}
		for i := range 100 {
			doubled := strings.ReplaceAll(next, "@", fmt.Sprint("local.l", i))
			lines = append(lines, fmt.Sprintf("l%d = %s", i+1, doubled))
		}
		return strings.Join(lines, "\n") + "\n}\n" + resourceWith("length(local.l100)")
	}
	for _, root := range []string{
		doubling(`"a"`, `"${@}${@}"`),
		doubling(`["a"]`, `flatten([@, @])`),
		resourceWith("length(flatten([for a in range(999) : [for b in range(999) : range(999)]]))"),
		resourceWith("length(setproduct(range(999), range(999), range(999)))"),
		"locals {\n a = local.b\n b = local.a\n}\n" + resourceWith("local.a"),
		"module \"self\" {\n source = \"./\"\n count = 99\n}\n" +
			resourceWith("module.self[98].it") + `output "it" { value = module.self[98].it }`,
	} {
		if value := evaluate(t, root, "", "").Instances()[0].Argument("value"); value.IsKnown() {
			t.Errorf("%.80s is %#v", root, value)
		}
	}
}
