package template

import (
	"testing"
)

// exercise uses a template in every way, and checks that what is sent reads back as the same template.
func exercise(t *testing.T, tpl *Template) {
	tpl.Outputs()
	tpl.ResourceNames()
	if tpl.Check() == nil {
		tpl.Evaluate(nil, false).Instances()
	}
	tpl.Locate("main.tf line 3, m/a.tf:99999999999999999999")
	for _, v := range tpl.Variables() {
		tpl.SameValue(v.Name, value(`{a = [1, {}]}`), value(`[{}, "1"]`))
	}
	if _, err := tpl.Zip(); err == nil && tpl.Check() == nil {
		wantOneHash(t, tpl)
	}
}

func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{
		chineseHCL, chineseJSON, typedVariables, call("./m"),
		`resource "subnet" "keyed" { for_each = { a = 1 } }` + "\n" +
			`output "o" { value = {for k, s in subnet.keyed : k => s.id} }`,
		`{"resource": [{"a": {"b": {"count": "2", "c": ["${file(\"%{if a}b%{endif}\")}"]}}}], ` +
			`"variable": {"v": {"type": "list(any)"}}}`,
		"locals {\n a = <<-EOT\n $ %\n ${a}\nEOT\n}",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if tpl, err := Parse("body", text); err == nil {
			exercise(t, tpl)
		}
	})
}

func FuzzZip(f *testing.F) {
	f.Add(must(Archive{"a.tf": call("./m"), "m/a.tf.json": "{}", ".extension": "{}"}.Zip("zip")))
	f.Add(must(Archive{"a.tf": "#", "b.tf": "locals {}", "c/": ""}.Zip("zip")))
	f.Fuzz(func(t *testing.T, data []byte) {
		if tpl, err := Decode("link", data); err == nil {
			exercise(t, tpl)
		}
	})
}

func FuzzValues(f *testing.F) {
	for _, seed := range []string{
		`a = {"for" = [1.5e3, -2, null, "$${x}\u0000"], b = true}`, "a = <<-EOT\n  x${1 + 2}\nEOT\n",
		`a = [for k, v in {b = 1} : "${k}%{if v > 0}!%{endif}"][0]`, `a = true ? [{b = 7 % 2}][*].b : []`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if values, err := ParseValues("vars", text); err == nil {
			wantEqual(t, must(ParseValues("vars", []byte(values.Encode()))).Encode(), values.Encode())
		}
	})
}
