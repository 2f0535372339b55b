package template

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func parse(text string) *Template { return must(Parse("body", []byte(text))) }

// refusal returns the error of reading, porting and checking a template.
func refusal(t *Template, err error) error {
	if err != nil {
		return err
	}
	return t.Port(NoArguments).Check()
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error %.500q lacks %q", err, part)
		}
	}
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// savedForms are the ways in which editors save one clean text.
var savedForms = map[string]func(string) string{
	"BOM":              func(s string) string { return byteOrderMark + s },
	"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"CR":               func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
	"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
	"blank last lines": func(s string) string { return s + "\n\n" },
}

const (
	chineseHCL = `# 网络
variable "名称" {
  type = string
}
output "说明" {
  value = <<-EOT
    第一行
    第二行
  EOT
}
`
	chineseJSON = `{
  "variable": {"名称": {"type": "string"}},
  "output": {"说明": {"value": "第一行 <&>"}}
}
`
)

func TestHowATemplateWasSavedMakesNoDifference(t *testing.T) {
	t.Parallel()
	for _, clean := range []string{chineseHCL, chineseJSON} {
		for form, save := range savedForms {
			t.Run(form, func(t *testing.T) {
				saved := parse(save(clean))
				wantEqual(t, saved.SHA256(), parse(clean).SHA256())
				wantEqual(t, saved.Outputs(), parse(clean).Outputs())
				sent, _ := saved.Inline()
				if form == "BOM" || form == "CR" { // which RFS or Terraform would refuse
					wantEqual(t, sent, clean)
				} else {
					wantEqual(t, sent, save(clean))
				}
				text, _ := saved.Text()
				wantEqual(t, text, save(clean))
				_, declared := saved.Variable("名称")
				wantEqual(t, declared, true)
			})
		}
	}
}

func TestOtherEncodingsAreNamedAsTheCause(t *testing.T) {
	t.Parallel()
	for _, e := range []encoding.Encoding{
		simplifiedchinese.GBK, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		wantError(t, refusal(Parse("body", must(e.NewEncoder().Bytes([]byte(chineseHCL))))), "body:1:", "not UTF-8")
		_, err := ParseValues("vars", must(e.NewEncoder().Bytes([]byte(`name = "网络"`))))
		wantError(t, err, "vars:1:", "not UTF-8")
	}
}

func TestHashFollowsContent(t *testing.T) {
	t.Parallel()
	hash := func(text string) string { return parse(text).SHA256() }
	wantEqual(t, hash(`{"locals": {"a": "x y"}}`), hash("{\n\t\"locals\" : { \"a\":\"x y\" }\n}"))
	wantEqual(t, hash("# caf\u00e9"), hash("# cafe\u0301"))
	if hash(`{"locals": {"a": "x y"}}`) == hash(`{"locals": {"a": "x  y"}}`) {
		t.Error("white space inside a string does not change the hash")
	}
}

func TestHashSurvivesJSONEncode(t *testing.T) {
	t.Parallel()
	hash := func(locals string) string { return parse(`{"locals": ` + locals + `}`).SHA256() }
	wantEqual(t, hash(`{"b": [1.50, "<"], "a": null}`), hash(`{"a":null,"b":[1.5,"\u003c"]}`))
	seen := map[string]string{}
	for _, locals := range []string{
		`{"a": [1, 2]}`, `{"a": [2, 1]}`, `{"a": 1}`, `{"a": "1"}`, `{"a": []}`, `{"a": {}}`, `{"a": null}`,
		`{"a": 9007199254740992}`, `{"a": 9007199254740993}`, `{"b": 1}, "locals": {"a": 1}`,
	} {
		if other, taken := seen[hash(locals)]; taken {
			t.Errorf("%s and %s have one hash", locals, other)
		}
		seen[hash(locals)] = locals
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, text, place, cause string }{
		{"HCL syntax", "locals {\n  a = = 1\n}", "body:2:", "Invalid expression"},
		{"JSON syntax", "{\n\"locals\": {}\n\"output\": {\n}\n}", "body:3:", "comma"},
		{"syntax in a JSON string", "{\"locals\": {\n\"a\": \"\\n\\n${1 +}\"}}", "body:2:", "Invalid expression"},
		{"open heredoc", "locals {\n  a = <<EOT\nx\n}", "body:2:", "never closed"},
		{"space after a marker", "locals {\n  a = <<EOT \nx\nEOT\n}", "body:2:", "white space after the marker"},
		{"comment above JSON", "// note\n{}", "body:1:", "does not allow comments"},
		{"open comments", strings.Repeat("/* ", MaxBytes/3), "body:1:", "never closed"},
		{"wrong bracket", "locals {\n  a = [1\n}", "body:3:", "opened on line 2"},
		{"wrong brackets in JSON", strings.Repeat("[[}],", MaxBytes/5), "body:1:", "does not match"},
		{"escaped line end in JSON", "[\"a\\\n," + strings.Repeat("[", MaxBytes/2), "body:2:", "128 levels"},
		{"prefix sign in JSON", "[\"\u0600\",\"," + strings.Repeat("[", MaxBytes/2) + `"]`, "body:1:", "joins the"},
		{"stray bracket", "locals {}\n}", "body:2:", "no opening one"},
		{"open comment", "\n/* x", "body:2:", "never closed"},
		{"tfvars", "\ncidr = 1", "body:2:", "outside any block"},
		{"file name", "stacks/main.tf", "body:1:", "file()"},
		{"empty", " \n", "body:", "empty"},
		{
			"YAML blueprint", "# app\ntosca_definitions_version: huaweicloud_tosca_version_1_0\nnode_templates: {}",
			"body:2:", "AOS",
		},
		{"JSON blueprint", "{\n\"tosca_definitions_version\": \"1\", \"node_templates\": {}}", "body:2:", "AOS"},
		{"provisioner", "resource \"a\" \"b\" {\n  provisioner \"local-exec\" {}\n}", "body:2:", "provisioners"},
		{
			"JSON provisioner", "{\"resource\": {\"a\": {\"b\": {\n\"provisioner\": [{\"file\": {}}]}}}}", "body:2:",
			"provisioners",
		},
		{"backend", "terraform {\n  backend \"s3\" {}\n}", "body:2:", "backend"},
		{"JSON cloud", "{\"terraform\": [{\n\"cloud\": {}}]}", "body:2:", "cloud"},
		{
			"remote module", "module \"m\" {\n  source = \"git::https://SECRET@example.com/m\"\n}", "body:2:",
			"remote source",
		},
		{"local module", "module \"m\" {\n  source = \"./m\"\n}", "body:2:", "template_dir"},
		{
			"function", "resource \"a\" \"b\" {\n  c {\n    d = \"x${trim(file(\"y\"))}\"\n  }\n}", "body:3:",
			"file: a single text has no files",
		},
		{
			"function in validation",
			"variable \"a\" {\n  validation {\n    condition = fileexists(\"x\") || var.a\n  }\n}",
			"body:3:", "fileexists",
		},
		{
			"function in JSON", "{\"data\": {\"a\": {\"b\": {\"c\": [{\n\"d\": \"\\n${filemd5(\\\"y\\\")}\"}]}}}}",
			"body:2:", "filemd5",
		},
		{
			"function in a long heredoc",
			"locals {\n  a = <<EOT\n" + strings.Repeat("$x\n", 200) + "${filesha1(1)}\nEOT\n}",
			"body:203:", "filesha1",
		},
		{"unquoted default", "{\"variable\": {\"a\": {\n\"default\": SECRET}}}", "body:2:", "keyword"},
	} {
		t.Run(c.name, func(t *testing.T) {
			err := refusal(Parse("body", []byte(c.text)))
			wantError(t, err, c.place, c.cause)
			if _, ok := errors.AsType[Problems](err); !ok || strings.Contains(err.Error(), "SECRET") {
				t.Errorf("error %T: %v", err, err)
			}
		})
	}
}

func TestWhatIsNotUnderstoodIsLeftToTheService(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"ephemeral \"a\" \"b\" {}\nresource \"one_label\" {}\n" +
			"variable \"a\" {\n  type = future(thing)\n  metadata {}\n}",
		"# file(\"a\")\nvariable \"a\" {\n  description = \"see file(x)\"\n  default = \"$${file(x)}\"\n}",
		`module "m" { source = "rf://rfs.example.com/private/1/m?version==1.0.0" }`,
		`locals { file = { file = local.templatefile } }`,
		`{"variable": {"a": {"description": "${file(\"x\")} ${", "default": "${file(\"x\")}"}}}`,
		`{"//": "${", "resource": {"a": {"b": {"//": "${file(1)}", "c": {"//": "${file(1)}"}}}}, "later": 1}`,
		`{"output": {"a": {"description": "${file(1)}", "value": "file(x) $${file(x)}"}}, "variable": 3}`,
	} {
		if err := refusal(Parse("body", []byte(text))); err != nil {
			t.Errorf("%s\n%v", text, err)
		}
	}
}

func TestLooseJSONVariables(t *testing.T) {
	t.Parallel()
	var got []string
	for _, v := range parse(`{"variable": [
		{"password": [{"type": "string", "sensitive": "true", "nullable": "false"}]},
		{"size": {"type": "number", "default": "40"}, "zones": {"type": "list", "default": null}},
		{"odd": {"type": "quantity(", "sensitive": "perhaps"}}
	]}`).Variables() {
		got = append(got, fmt.Sprintf("%s:%d %s required=%t sensitive=%t nullable=%t", v.Name, v.Line,
			v.Type.FriendlyName(), v.Required, v.Sensitive, v.Nullable))
	}
	wantEqual(t, got, []string{
		"odd:4 dynamic required=true sensitive=false nullable=true",
		"password:2 string required=true sensitive=true nullable=false",
		"size:3 number required=false sensitive=false nullable=true",
		"zones:3 list of dynamic required=false sensitive=false nullable=true",
	})
}

func TestOverrideFilesReplaceOnlyWhatTheySet(t *testing.T) {
	t.Parallel()
	got := must(LoadDir(writeDir(t, Archive{
		"a_override.tf.json": `{"variable": {"size": {"default": 1}}, "output": {"id": {"value": "${var.size}"}}, ` +
			`"module": {"m": {"source": "./m"}}}`,
		"main.tf": "variable \"size\" {\n type = number\n sensitive = true\n}\n" +
			"output \"id\" {\n value = 1\n sensitive = true\n}\n" +
			`module "m" { source = "example/remote/huaweicloud" }`,
		"m/main.tf": `resource "a" "b" {}`,
	})))
	wantEqual(t, got.Check(), nil)
	size, _ := got.Variable("size")
	isNumber := size.Type == cty.Number
	wantEqual(t, []bool{size.Required, size.Sensitive, isNumber}, []bool{false, true, true})
	wantEqual(t, got.Outputs(), []Output{{Name: "id", Sensitive: true}})
}

func TestResourceNamesAndImports(t *testing.T) {
	t.Parallel()
	nested := must(LoadDir(writeDir(t, Archive{
		"main.tf":   "resource \"vpc\" \"main\" {}\ndata \"zone\" \"all\" {}\nmodule \"m\" { source = \"./m\" }",
		"m/main.tf": "resource \"db\" \"main\" {}\nresource \"vpc\" \"main\" {}",
	})))
	names, complete := nested.ResourceNames()
	wantEqual(t, names, []string{"db.main", "vpc.main"})
	wantEqual(t, []bool{complete, nested.HasImports()}, []bool{true, false})

	private := parse(`{"module": {"m": {"source": "rf://m"}}, "import": [{"to": "vpc.main", "id": "1"}]}`)
	_, complete = private.ResourceNames()
	wantEqual(t, []bool{complete, private.HasImports()}, []bool{false, true})
}

func TestMovesNameResourcesWithoutModulesOrKeys(t *testing.T) {
	t.Parallel()
	moves := parse(`{"moved": [
		{"from": "db.old[0]", "to": "module.a[\"x\"].module.b.db.new[\"k\"]"},
		{"from": "module.a", "to": "module.b"}, {"from": "db.old"}, {"from": 1, "to": "db.new"}]}`).Moves()
	wantEqual(t, moves, []Move{
		{From: "db.old", To: "db.new", Addresses: `db.old[0] => module.a["x"].module.b.db.new["k"]`},
		{From: WholeModule, To: WholeModule, Addresses: "module.a => module.b"},
	})
}

func TestCacheComputesOnceAndStaysBounded(t *testing.T) {
	t.Parallel()
	var c cache[int, int]
	computed := 0
	compute := func() int { computed++; return computed }
	var group errgroup.Group
	for range 10 {
		group.Go(func() error { c.get(0, MaxBytes, compute); return nil })
	}
	wantEqual(t, group.Wait(), nil)
	for key := range 100 {
		c.get(key, MaxBytes, compute)
		wantEqual(t, c.get(0, MaxBytes, compute), 1)
	}
	if kept := len(c.recent) + len(c.older); kept > 2*cacheBytes/MaxBytes {
		t.Errorf("%d entries of 1 MB are kept", kept)
	}
}
