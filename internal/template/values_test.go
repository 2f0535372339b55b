package template

import (
	"flag"
	"math"
	"math/big"
	"os"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"
)

// TestMain seeds the property tests. The flag -rapid.seed still chooses another seed.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func value(expression string) cty.Value {
	return must(ParseValues("vars", []byte("v = "+expression)))["v"]
}

func joined(parts []string, least, most int) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), least, most), func(s []string) string {
		return strings.Join(s, "")
	})
}

var (
	awkwardParts = []string{
		"$", "%", "{", "}", "${", "%{", "$${", "~", `"`, `\`, "\n", "\r", "\t", "\x00", "\x7f", " ", "for", "null",
		"007", "网络", "\u0301", "\u2028", "\uFEFF", "\uFFFD", "😀", "\U000E0001", "#", "/*", "<<EOT", "u0024",
	}
	anyString = rapid.OneOf(joined(awkwardParts, 0, 6), joined(awkwardParts, 300, 400), rapid.String())
	anyNumber = rapid.OneOf(
		rapid.Map(rapid.StringMatching(`-?[1-9][0-9]{0,60}(\.[0-9]{1,60})?(e-?[0-8]?[0-9]{1,2})?`),
			cty.MustParseNumberVal),
		rapid.Map(rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64), func(f float64) cty.Value {
			return cty.NumberVal(big.NewFloat(f).SetPrec(numberPrecision))
		}),
	)
)

func anyValue(depth int) *rapid.Generator[cty.Value] {
	choices := []*rapid.Generator[cty.Value]{
		rapid.Map(anyString, cty.StringVal), anyNumber, rapid.Map(rapid.Bool(), cty.BoolVal),
		rapid.Just(cty.NullVal(cty.DynamicPseudoType)),
	}
	if depth > 0 {
		inner := anyValue(depth - 1)
		keys := rapid.Map(anyString, cty.NormalizeString)
		choices = append(choices, rapid.Map(rapid.SliceOfN(inner, 0, 3), cty.TupleVal),
			rapid.Map(rapid.MapOfN(keys, inner, 0, 3), cty.ObjectVal))
	}
	return rapid.OneOf(choices...)
}

func TestAnyValueSurvivesEncoding(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SampledFrom([]string{"a", "for", "null", "my-name", "名称"})
		values := Values(rapid.MapOfN(names, anyValue(3), 1, 5).Draw(t, "values"))
		text := values.Encode()
		read, err := ParseValues("vars", []byte(text))
		if err != nil || !cty.ObjectVal(read).RawEquals(cty.ObjectVal(values)) {
			t.Fatalf("%s\nread as %#v, %v", text, read, err)
		}
	})
}

func TestEncodeIsCanonical(t *testing.T) {
	t.Parallel()
	wantEqual(t, Values{
		"set":   cty.SetVal([]cty.Value{cty.StringVal("b"), cty.StringVal("a")}),
		"map":   cty.MapVal(map[string]cty.Value{"for": cty.NullVal(cty.String), "a b": cty.StringVal("${x} 网络")}),
		"empty": cty.TupleVal([]cty.Value{cty.ListValEmpty(cty.Bool), cty.MapValEmpty(cty.Bool), cty.StringVal("")}),
		"far":   cty.TupleVal([]cty.Value{cty.MustParseNumberVal("1e-999"), cty.MustParseNumberVal("-25e998")}),
		"float": cty.TupleVal([]cty.Value{
			cty.NumberFloatVal(1 << 70), cty.NumberFloatVal(0.1), cty.NumberFloatVal(123456789.0009765625),
		}),
	}.Encode(), `empty = [[], {}, ""]
far = [1e-999, -2.5e999]
float = [1180591620717411303424, 0.1, 123456789.0009765625]
map = {"a b" = "$${x} 网络", "for" = null}
set = ["a", "b"]
`)
	_, err := ParseValues("vars", []byte(Values{"a": cty.UnknownVal(cty.String)}.Encode()))
	wantError(t, err, "Variables not allowed")
}

func TestHowValuesWereSavedMakesNoDifference(t *testing.T) {
	t.Parallel()
	const clean = "# 注释\n名称 = \"网络\"\nsizes = [for n in [1, 2] : n * 1024]\nscript = <<-EOT\n  a\n  b\nEOT\n"
	for _, save := range savedForms {
		wantEqual(t, must(ParseValues("vars", []byte(save(clean)))).Encode(),
			"script = \"a\\nb\\n\"\nsizes = [1024, 2048]\n名称 = \"网络\"\n")
	}
}

func TestValuesMayBeComputed(t *testing.T) {
	t.Parallel()
	for expression, want := range map[string]string{
		`[for a in [1, 2] : [for b in [3, 4] : a * b]]`:          `[[3, 4], [6, 8]]`,
		`{for k, v in {a = 1, b = 2} : k => v if v > 1}`:         `{b = 2}`,
		`"%{for a in [1, 2]}${a}%{if a == 1},%{endif}%{endfor}"`: `"1,2"`,
		`true ? [{a = -1}][*].a : []`:                            `[-1]`,
		`"12e34567" == "a"`:                                      `false`,
	} {
		wantEqual(t, Values{"v": value(expression)}.Encode(), Values{"v": value(want)}.Encode())
	}
}

func TestCallersMayChangeParsedValues(t *testing.T) {
	t.Parallel()
	delete(must(ParseValues("vars", []byte("mine = 1"))), "mine")
	wantEqual(t, len(must(ParseValues("vars", []byte("mine = 1")))), 1)
}

func TestBadValuesAreRefusedWithoutBeingShown(t *testing.T) {
	t.Parallel()
	for text, cause := range map[string]string{
		"a = SECRET":            "text in quotes",
		`a = upper("SECRET")`:   "Function calls not allowed",
		`a = "SECRET`:           "multi-line string",
		`a = "%{SECRET}"`:       "control keyword",
		`a = "SECRET" + 1`:      "Invalid operand",
		`a = <<SECRET` + "\nx":  "never closed",
		`SECRET {}`:             "no blocks",
		`first = "SECRET"`:      "redefined",
		`a = {b = 1}["SECRET"]`: "Invalid index",
	} {
		_, err := ParseValues("vars", []byte("first = 1\n"+text))
		wantError(t, err, "vars:2:", cause)
		if strings.Contains(err.Error(), "SECRET") {
			t.Errorf("the value is shown: %v", err)
		}
	}
	_, err := ParseValues("vars", []byte(`{"a": 1}`))
	wantError(t, err, "not JSON")
}

const typedVariables = `
variable "size" {
  type     = number
  nullable = false
}
variable "name" { type = string }
variable "zones" { type = set(string) }
variable "order" { type = list(string) }
variable "loose" { type = list(any) }
variable "pair" { type = tuple([string, bool]) }
variable "untyped" {}
variable "disks" {
  type = map(object({
    size = number
    kind = optional(string, "SSD")
    tags = optional(object({ team = optional(string, "ops") }), {})
  }))
}
`

func TestCheckValue(t *testing.T) {
	t.Parallel()
	tpl := parse(typedVariables)
	for _, c := range []struct{ name, value, want string }{
		{"size", `"3"`, ""},
		{"name", `null`, ""},
		{"disks", `{a = {size = 1, extra = true}}`, ""},
		{"size", `"SECRET"`, `variable "size" (body:2): a number is required`},
		{"size", `null`, "must not be null"},
		{"size", `"1e999999999"`, "limit"},
		{"zones", `"SECRET"`, "set of string"},
		{"order", `["SECRET", []]`, "element 1: string required"},
		{"pair", `["SECRET"]`, "tuple required"},
		{"disks", `{SECRET = {kind = "SECRET"}}`, `element: attribute "size" is required`},
		{"disks", `{"a\"SECRET" = {size = "SECRET"}}`, `element: attribute "size": a number is required`},
		{"pair", `["a", "SECRET"]`, "element 1: a bool is required"},
		{"loose", `["SECRET", {}]`, "all list elements must have the same type"},
		{"zone", `"SECRET"`, `no variable "zone"; the nearest is "zones"`},
	} {
		err := tpl.CheckValue(c.name, value(c.value))
		if c.want == "" {
			wantEqual(t, err, nil)
			continue
		}
		wantError(t, err, c.want)
		if strings.Contains(err.Error(), "SECRET") {
			t.Errorf("the value is shown: %v", err)
		}
	}
	wantEqual(t, tpl.CheckValue("zones", cty.TupleVal([]cty.Value{cty.DynamicVal, cty.UnknownVal(cty.Number)})), nil)
	wantError(t, tpl.CheckValue("name", cty.UnknownVal(cty.List(cty.String))), "string required")
	wantError(t, tpl.CheckValue("untyped", cty.PositiveInfinity), "limit")
}

func TestSameValue(t *testing.T) {
	t.Parallel()
	tpl := parse(typedVariables)
	for _, c := range []struct {
		name, a, b string
		same       bool
	}{
		{"size", `"3"`, `3.0`, true},
		{"name", `"007"`, `7`, false},
		{"name", `""`, `null`, false},
		{"untyped", `"3"`, `3`, false},
		{"zones", `["b", 1, "b"]`, `["1", "b"]`, true},
		{"order", `["b", "a"]`, `["a", "b"]`, false},
		{"loose", `["a", 1]`, `["a", "1"]`, true},
		{"pair", `[1, "true"]`, `["1", true]`, true},
		{"disks", `{a = {size = 1}}`, `{a = {size = "1", kind = "SSD", tags = {team = "ops"}}}`, true},
		{"disks", `{a = {size = 1}}`, `{a = {size = 1, kind = "SAS"}}`, false},
		{"undeclared", `[1]`, `[1]`, true},
	} {
		if got := tpl.SameValue(c.name, value(c.a), value(c.b)); got != c.same {
			t.Errorf("%s: %s and %s are the same: %t", c.name, c.a, c.b, got)
		}
	}
	wantEqual(t, tpl.SameValue("order", cty.ListVal([]cty.Value{cty.StringVal("a")}), value(`["a"]`)), true)
	wantEqual(t, tpl.SameValue("name", cty.DynamicVal, cty.DynamicVal), false)
}

func TestIsDefault(t *testing.T) {
	t.Parallel()
	tpl := parse(`{"variable": {"size": {"type": "number", "default": "40"}, "text": {"default": "${a}"}, ` +
		`"required": {}}}`)
	wantEqual(t, []bool{
		tpl.IsDefault("size", value("40")), tpl.IsDefault("text", value(`"$${a}"`)),
		tpl.IsDefault("size", value("41")), tpl.IsDefault("required", value("null")),
		tpl.IsDefault("undeclared", value("null")),
	}, []bool{true, true, false, false, false})
}
