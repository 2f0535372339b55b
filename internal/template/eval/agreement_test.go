package eval_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// forms gives, for each kind of value, ways to write one. <kind> stands for an operand. The first few have none.
var forms = map[string][]string{
	"text": {
		`""`, `"a"`, `"Web-01"`, `"7"`, `"true"`, `"网络 é"`, `"a,b,,c"`, `var.text`, `var.nothing`, `local.late.text`,
		`module.inner["a"].name`, `"${<any>}-${<text>}"`, `"%{ for v in <list> }${v};%{ endfor }"`,
		`"%{ if <bool> }y%{ else }n%{ endif }"`, `upper(<text>)`, `lower(<text>)`, `title(<text>)`, `trimspace(<text>)`,
		`trim(<text>, <text>)`, `trimprefix(<text>, <text>)`, `strrev(<text>)`, `substr(<text>, <number>, <number>)`,
		`replace(<text>, <text>, <text>)`, `replace(<text>, "/[a-z](.)/", "$1")`, `join(<text>, <list>)`,
		`format("%s/%03d", <text>, <number>)`, `format("%v", <any>)`, `tostring(<any>)`, `jsonencode(<any>)`,
		`yamlencode(<any>)`, `md5(<text>)`, `sha1(<text>)`, `sha256(<text>)`, `sha512(<text>)`, `urlencode(<text>)`,
		`base64encode(<text>)`, `base64decode(<text>)`, `base64decode(base64encode(<text>))`, `base64gzip(<text>)`,
		`coalesce(<text>, <any>)`, `regex("[a-z]+", <text>)`, `cidrsubnet(<cidr>, <number>, <number>)`,
		`cidrhost(<cidr>, <number>)`, `cidrnetmask(<cidr>)`, `nonsensitive(sensitive(<text>))`,
	},
	"cidr": {`"10.0.0.0/16"`, `"192.168.1.77/24"`, `"010.0.0.0/8"`, `"fd00::/56"`, `"10.0.0.0"`, `local.late.text`},
	"number": {
		`0`, `1`, `2`, `-1`, `2.5`, `var.number`, `local.late.number`, `length(terraform_data.counted)`,
		`(<number> + <any>)`, `(<number> * <number>)`, `(<number> % 3)`, `length(<any>)`, `length(<list>)`,
		`max(<list>...)`, `min(<number>, <number>)`, `ceil(<number>)`, `floor(<number>)`, `abs(<number>)`,
		`sum(<list>)`, `index(<list>, <any>)`, `tonumber(<any>)`, `parseint(<text>, 10)`, `coalesce(<number>, <any>)`,
	},
	"bool": {
		`true`, `false`, `local.late.bool`, `(<any> == <any>)`, `(<any> != null)`, `(<number> < <number>)`,
		`(<bool> && <bool>)`, `(<bool> || <any>)`, `!<bool>`, `can(<any>)`, `contains(<list>, <any>)`,
		`alltrue([<bool>, <any>])`, `anytrue([<any>, <bool>])`, `alltrue(<list>)`, `startswith(<text>, <text>)`,
		`endswith(<text>, <any>)`, `strcontains(<text>, <text>)`, `tobool(<any>)`,
	},
	"list": {
		`[]`, `["b", "a", "b"]`, `[1, 2]`, `var.list`, `var.set`, `var.untyped`, `local.late.list`, `local.late.set`,
		`terraform_data.counted[*].output`, `[<any>, <any>]`, `[<text>]`, `tolist(<list>)`, `toset(<list>)`,
		`concat(<list>, <list>)`, `distinct(<list>)`, `flatten([<list>, <any>])`, `compact(<list>)`, `sort(<list>)`,
		`reverse(<list>)`, `split(",", <text>)`, `keys(<map>)`, `values(<map>)`, `range(<number>)`,
		`slice(<list>, 0, <number>)`, `coalescelist(<list>, <list>)`, `setunion(<list>, <list>)`,
		`setsubtract(<list>, <list>)`, `setproduct(<list>, <list>)`, `formatlist("%s!", <list>)`,
		`[for k, v in <list> : "${k}=${v}"]`, `[for v in <map> : v if <bool>]`, `<any>[*]`, `chunklist(<list>, 2)`,
		`cidrsubnets(<cidr>, 2, <number>)`, `regexall("[a-z]", <text>)`,
	},
	"map": {
		`{}`, `{ a = 1, b = "x" }`, `var.map`, `var.object`, `local.late.map`, `module.inner["b"].settings`,
		`{ a = <any>, (<text>) = <any> }`, `merge(<map>, <map>)`, `merge(<map>, <any>)`, `tomap(<map>)`,
		`zipmap(<list>, <list>)`, `{ for k, v in <map> : upper(k) => v }`, `{ for v in <list> : v => <any>... }`,
		`jsondecode(jsonencode(<map>))`,
	},
	"any": {
		`null`, `<text>`, `<text>`, `<number>`, `<number>`, `<bool>`, `<list>`, `<map>`, `(<bool> ? <any> : <any>)`,
		`(<bool> ? <list> : <list>)`, `try(<any>, <any>)`, `lookup(<map>, "a", <any>)`, `lookup(<map>, <text>)`,
		`one(<list>)`, `element(<list>, <number>)`, `<list>[<number>]`, `<map>["b"]`,
	},
}

var operand = regexp.MustCompile(`<([a-z]+)>`)

func randomExpression(random *rand.Rand, kind string, depth int) string {
	for {
		form := forms[kind][random.IntN(len(forms[kind]))]
		mayHaveOperands := depth > 0 || kind == "any" && depth > -2
		if mayHaveOperands || !operand.MatchString(form) {
			return operand.ReplaceAllStringFunc(form, func(name string) string {
				return randomExpression(random, strings.Trim(name, "<>"), depth-1)
			})
		}
	}
}

const (
	declarations = `
variable "text" { type = string }
variable "nothing" {
  type    = string
  default = null
}
variable "number" {
  type     = number
  default  = 3
  nullable = false
}
variable "list" { type = list(string) }
variable "set" { type = set(string) }
variable "untyped" {}
variable "map" { type = map(any) }
variable "object" { type = object({ a = optional(number, 5), b = optional(set(string)) }) }

resource "terraform_data" "late" {
  input = { text = "10.1.0.0/16", number = 1, bool = true,
    list = tolist(["z", "y"]), set = toset([3, 1]), map = tomap({ a = "1" }) }
}
resource "terraform_data" "counted" {
  count = var.number - 1
  input = count.index
}
locals {
  late = terraform_data.late.output
}
module "inner" {
  source   = "./inner"
  for_each = var.set
  name     = each.key
  settings = { b = [each.value, local.late.text] }
}
`
	inner = `
variable "name" { type = string }
variable "settings" { type = object({ a = optional(string, "preset"), b = list(string) }) }
output "name" { value = "${var.name}!" }
output "settings" { value = var.settings }
`
	values = `
text    = 12
number  = null
list    = ["x", 1]
set     = ["b", "a", "b"]
untyped = ["u", 2]
map     = { a = 1, b = "2" }
object  = { b = ["q", "p"] }
`
)

func TestWhateverIsKnownIsWhatTerraformComputes(t *testing.T) {
	t.Parallel()
	const cases = 2500
	random := rand.New(rand.NewPCG(14, 15))
	expressions := make([]string, cases)
	var apart, together strings.Builder
	for i := range expressions {
		expressions[i] = randomExpression(random, "any", 2+i%3)
		fmt.Fprintf(&apart, "o%d = try([%s], \"fails\")\n", i, expressions[i])
		fmt.Fprintf(&together, "try([%s], \"fails\"),\n", expressions[i])
	}
	given, err := template.ParseValues("values", []byte(values))
	if err != nil {
		t.Fatal(err)
	}

	parsed := read(t, filesOf(declarations+"resource \"all\" \"cases\" {\n"+apart.String()+"}", inner))
	output := "output \"all\" { value = [\n" + together.String() + "]}"
	computed := runTerraform(t, filesOf(declarations+output, inner)).AsValueSlice()
	known := 0
	for i, expression := range expressions {
		ours := parsed.Evaluate(given, false).Instances()[0].Argument(fmt.Sprint("o", i))
		if !ours.IsWhollyKnown() {
			continue
		}
		known++
		if got, want := asJSON(t, ours), asJSON(t, computed[i]); got != want {
			t.Errorf("%s\n is %s, and %s to Terraform", expression, got, want)
		}
	}
	if known < cases/2 {
		t.Errorf("only %d of %d values are known", known, cases)
	}
}

// runTerraform returns the one output of a template.
func runTerraform(t *testing.T, files template.Archive) cty.Value {
	t.Helper()
	cli, err := engine.ChooseCLI(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if !strings.HasPrefix(cli.Release, "Terraform v1.5.") {
		t.Skipf("%s computes some values differently from RFS's Terraform 1.5", cli.Release)
	}
	terraform, err := engine.New(cli.Path)
	if err != nil {
		t.Fatal(err)
	}
	defer terraform.Close()
	input := engine.Input{Files: map[string][]byte{}, VarFiles: []string{values}}
	for name, text := range files {
		input.Files[name] = []byte(text)
	}
	result, err := terraform.Apply(t.Context(), input)
	if err != nil || result.Failure != nil {
		t.Fatalf("%v: %+v", err, result)
	}
	var output ctyjson.SimpleJSONValue
	if err := output.UnmarshalJSON(result.Outputs[0].Value); err != nil {
		t.Fatal(err)
	}
	return output.Value
}
