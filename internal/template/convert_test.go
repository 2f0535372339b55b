package template

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"pgregory.net/rapid"
)

func declaration(ty string) string { return "variable v {\n type = " + ty + "\n}" }

// drawType returns the text of a type, and a source of values that mostly suit it.
func drawType(t *rapid.T, depth int) (ty string, drawValue func() string) {
	oneOf := func(texts ...string) func() string {
		return func() string { return rapid.SampledFrom(texts).Draw(t, "text") }
	}
	if depth == 0 {
		return oneOf("string", "number", "any")(), oneOf(`1`, `"1"`, `10`, `9`, `0.5`, `null`, `"a"`, `[]`, `{k0 = 1}`)
	}
	inner, drawInner := drawType(t, depth-1)
	several := func(opening, closing string) func() string {
		return func() string {
			elements := make([]string, rapid.IntRange(0, 3).Draw(t, "length"))
			for i := range elements {
				if elements[i] = drawInner(); opening == "{" {
					elements[i] = fmt.Sprintf("k%d = %s", i, elements[i])
				}
			}
			return opening + strings.Join(elements, ", ") + closing
		}
	}
	switch kind := oneOf("list", "set", "map", "object")(); kind {
	case "object":
		object := fmt.Sprintf("object({k0 = optional(%s, %s), k1 = optional(%[1]s)})", inner, drawInner())
		return object, several("{", "}")
	case "map":
		return "map(" + inner + ")", several("{", "}")
	default:
		return kind + "(" + inner + ")", several("[", "]")
	}
}

func TestValuesConvertAsInTerraform(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		text, drawValue := drawType(t, rapid.IntRange(0, 3).Draw(t, "depth"))
		tpl, given := parse(declaration(text)), value(drawValue())
		err := tpl.CheckValue("v", given)

		expr, _ := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
		ty, defaults, diags := typeexpr.TypeConstraintWithDefaults(expr)
		if diags.HasErrors() {
			return
		}
		filled := given
		if defaults != nil {
			filled = defaults.Apply(given)
		}
		want, wantErr := convert.Convert(filled, ty)
		// Only where "any" is inside a set may we accept more, which the service then refuses.
		mayAcceptMore := ty.HasDynamicTypes() && strings.Contains(text, "set")
		switch {
		case wantErr == nil && (err != nil || !tpl.SameValue("v", given, want)):
			t.Fatalf("%s: %s is not read as %s: %v", text, appendValue(nil, given), appendValue(nil, want), err)
		case wantErr != nil && err == nil && !mayAcceptMore:
			t.Fatalf("%s: %s passes in spite of: %v", text, appendValue(nil, given), wantErr)
		}
	})
}

// State holds digests of these texts.
func TestConvertedValuesKeepTheirSpelling(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ ty, value, want string }{
		{`set(number)`, `[9, "10", 9]`, `[10, 9]`},
		{`set(string)`, `["a", "a b", null]`, `["a b", "a", null]`},
		{`set(any)`, `[10, 9, 10]`, `[9, 10]`},
		{`object({a = optional(set(number), [9, 10]), b = optional(bool)})`, `{c = 1}`, `{"a" = [10, 9], "b" = null}`},
	} {
		converted := parse(declaration(c.ty)).Convert("v", value(c.value))
		wantEqual(t, Values{"v": converted}.Encode(), "v = "+c.want+"\n")
	}
}

func TestValuesAreCheckedAsTheServiceReadsThem(t *testing.T) {
	t.Parallel()
	list := cty.ListVal([]cty.Value{cty.StringVal("a")})
	wantEqual(t, parse(declaration("tuple([string])")).CheckValue("v", list), nil)
	wantEqual(t, parse(declaration("tuple([string])")).CheckValue("v", cty.UnknownVal(list.Type())), nil)
	wantEqual(t, parse(declaration("number")).CheckValue("v", cty.NullVal(list.Type())), nil)
	wantEqual(t, parse(declaration("list(any)")).CheckValue("v", cty.TupleVal([]cty.Value{cty.DynamicVal, list})), nil)
}

func nested(depth int, opening, innermost, closing string) string {
	return strings.Repeat(opening, depth) + innermost + strings.Repeat(closing, depth)
}

func TestCostlyTypesAndValuesAreAcceptedCheaply(t *testing.T) {
	manyAttributes := "list(object({" + numbered(1000, "a%d = optional(string),") + "}))"
	manyObjects := "[" + strings.Repeat("{},", 2000) + "]"
	for name, c := range map[string]struct{ ty, value string }{
		"defaults in sets": {nested(MaxTypeNesting, "set(object({a = optional(", "any", ", [{}, {}])}))"), "[{}]"},
		"sets in sets":     {nested(30, "set(", "string", ")"), nested(29, "[", `["a"]`, ", []]")},
		"deeper sets":      {nested(120, "set(", "string", ")"), nested(119, "[", `["a"]`, ", []]")},
		"close fractions":  {"set(any)", "[" + numbered(400, "1.00000000000%d1,") + "]"},
		"mixed list":       {"list(any)", "[" + strings.Repeat(`1, "a",`, 4000) + "]"},
		"filled list":      {manyAttributes, manyObjects},
		"filled default":   {"object({a = optional(" + manyAttributes + ", " + manyObjects + ")})", "{}"},
		"deep mismatch": {
			nested(MaxTypeNesting, "object({a = ", "list(string)", "})"),
			nested(MaxTypeNesting, "{a = ", "["+strings.Repeat("1,", 4000)+"[]]", "}"),
		},
		"loops in a default": {
			"object({a = optional(any, " + nested(12, "[for a in [0,1,2,3,4,5,6,7,8,9] : ", "a", "]") + ")})", "{}",
		},
		"index in a default": {`object({a = optional(any, [1]["1e600000000"])})`, "{}"},
	} {
		t.Run(name, func(t *testing.T) {
			used := allocated(func() {
				tpl := parse(declaration(c.ty))
				wantEqual(t, tpl.Check(), nil)
				wantEqual(t, tpl.CheckValue("v", value(c.value)), nil)
			})
			if used > 64<<20 {
				t.Errorf("allocated %d MiB", used>>20)
			}
		})
	}
}
