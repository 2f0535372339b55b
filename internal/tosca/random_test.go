package tosca

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
)

// TestMain seeds the property tests. The flag -rapid.seed still chooses another seed.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

type tree = map[string]any

var awkwardText = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{
		"$", "%", "{", "}", "${", "%{", `"`, `\`, "\n", "\r", " ", "-", "_", "1", "a", "A", "网", "😀", "\x00",
	}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 5).Draw(t, "pieces"), "")
})

// parse fails unless a template is formatted HCL in which no two blocks have one address.
func parse(t rapid.TB, text string) *hclsyntax.Body {
	t.Helper()
	file, diags := hclsyntax.ParseConfig([]byte(text), "main.tf", hcl.InitialPos)
	if diags.HasErrors() || string(hclwrite.Format([]byte(text))) != text {
		t.Fatalf("the template is not formatted HCL: %v\n%s", diags, text)
	}
	body, seen := file.Body.(*hclsyntax.Body), map[string]bool{}
	for _, b := range body.Blocks {
		address := fmt.Sprint(b.Type, b.Labels)
		if len(b.Labels) > 0 && (seen[address] || !hclsyntax.ValidIdentifier(b.Labels[len(b.Labels)-1])) {
			t.Fatalf("%s is repeated or invalid:\n%s", address, text)
		}
		seen[address] = true
	}
	return body
}

// expectOutput converts a blueprint with one output, and evaluates that with the defaults of the inputs.
func expectOutput(t *rapid.T, blueprint tree, output any, want string) {
	blueprint[versionKey] = "cloud_tosca_version_1_0"
	blueprint["node_templates"] = tree{"b": tree{"type": "Cloud.OBS.Bucket"}}
	blueprint["outputs"] = tree{"o": tree{"value": output}}
	text, err := json.Marshal(blueprint)
	if err != nil {
		t.Fatal(err)
	}
	result, err := Convert(string(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	values := map[string]map[string]cty.Value{"variable": {}, "locals": {}, "output": {}}
	for _, b := range parse(t, result.Template).Blocks {
		for name, attribute := range b.Body.Attributes {
			if b.Type != "locals" && name != "default" && name != "value" {
				continue
			}
			if len(b.Labels) > 0 {
				name = b.Labels[0]
			}
			known := map[string]cty.Value{
				"var": cty.ObjectVal(values["variable"]), "local": cty.ObjectVal(values["locals"]),
			}
			value, diags := attribute.Expr.Value(&hcl.EvalContext{Functions: eval.Functions(), Variables: known})
			if diags.HasErrors() {
				t.Fatalf("%v\n%s", diags, result.Template)
			}
			values[b.Type][name] = value
		}
	}
	if got := values["output"]["o"]; !got.RawEquals(cty.StringVal(want)) {
		t.Fatalf("got %#v, want %q\n%s", got, want, result.Template)
	}
}

func TestAnyNamesStayApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		inputs, mappings := tree{}, tree{}
		var parts []any
		var want strings.Builder
		for i, name := range rapid.SliceOfNDistinct(awkwardText, 1, 12, rapid.ID).Draw(t, "names") {
			inputs[name] = tree{"default": i, "description": name}
			mappings[name] = tree{name: tree{name: -i - 1}}
			parts = append(parts, tree{"get_input": name}, tree{"get_in_map": []any{name, name, name}}, ",")
			fmt.Fprintf(&want, "%d%d,", i, -i-1)
		}
		expectOutput(t, tree{"inputs": inputs, "mappings": mappings}, tree{"concat": parts}, want.String())
	})
}

// An author writes random calls, and knows their results.
type author struct {
	*rapid.T
	inputs tree
}

func (a author) choose(n int) int { return rapid.IntRange(0, n-1).Draw(a.T, "choice") }

func (a author) input(value any) any {
	name := "i" + strconv.Itoa(len(a.inputs))
	a.inputs[name] = tree{"default": value}
	return tree{"get_input": name}
}

func (a author) text(depth int) (written any, result string) {
	if depth == 0 {
		text, number := awkwardText.Draw(a.T, "text"), a.choose(3)
		switch a.choose(5) {
		case 0:
			return a.input(text), text
		case 1:
			return a.input(number), strconv.Itoa(number)
		case 2:
			return number, strconv.Itoa(number)
		}
		return text, text
	}
	x, xText := a.text(a.choose(depth))
	y, yText := a.text(depth - 1)
	switch a.choose(4) {
	case 0:
		condition, holds := a.condition(depth - 1)
		return tree{"cond_if": []any{condition, x, y}}, map[bool]string{true: xText, false: yText}[holds]
	case 1:
		i := a.choose(2)
		return tree{"select": []any{i, []any{x, y}}}, []string{xText, yText}[i]
	case 2:
		return tree{"get_list_length": tree{"split": []any{"$", y}}}, strconv.Itoa(strings.Count(yText, "$") + 1)
	}
	return tree{"concat": []any{x, y}}, xText + yText
}

func (a author) condition(depth int) (written any, holds bool) {
	if depth == 0 {
		x, xText := a.text(a.choose(2))
		y, yText := a.text(0)
		return tree{"cond_eq": []any{x, y}}, xText == yText
	}
	x, xHolds := a.condition(depth - 1)
	y, yHolds := a.condition(0)
	switch a.choose(3) {
	case 0:
		return tree{"cond_and": []any{x, y}}, xHolds && yHolds
	case 1:
		return tree{"cond_or": []any{x, y}}, xHolds || yHolds
	}
	return tree{"cond_not": x}, !xHolds
}

func TestAnyCallsKeepTheirResults(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := author{t, tree{}}
		x, xText := a.text(3)
		y, yText := a.text(0)
		z, zText := a.text(0)
		expectOutput(t, tree{"inputs": a.inputs}, tree{"concat": []any{y, z, x}}, yText+zText+xText)
	})
}

func expectTemplateOrError(t rapid.TB, text string) {
	result, err := Convert(text)
	if err == nil {
		parse(t, result.Template)
	} else if !strings.HasPrefix(err.Error(), label+":") {
		t.Fatalf("the error does not say where: %v", err)
	}
}

func TestAnyValueInAnyPlaceGivesATemplateOrAnError(t *testing.T) {
	samples := []string{readFile(t, "testdata/language.yaml"), readFile(t, "testdata/elements.yaml")}
	rapid.Check(t, func(t *rapid.T) {
		root, err := read(rapid.SampledFrom(samples).Draw(t, "sample"))
		if err != nil {
			t.Fatal(err)
		}
		values := []*value{root}
		for i := 0; i < len(values); i++ {
			values = append(values, values[i].items...)
			for _, e := range values[i].entries {
				values = append(values, e.value)
			}
		}
		// The factor spreads the small numbers that rapid prefers.
		pick := func() *value { return values[rapid.Uint64().Draw(t, "place")*2654435761%uint64(len(values))] }
		expectTemplateOrError(t, asJSON(root, pick(), rapid.SampledFrom([]string{
			"null", "[]", "{}", "[null]", `{"get_input": "Cloud.NoValue"}`,
			asJSON(pick(), nil, ""), asJSON(pick(), nil, ""),
		}).Draw(t, "replacement")))
	})
}

// asJSON writes a value, with other text in the place of one of its parts.
func asJSON(v, replaced *value, replacement string) string {
	quoted := func(text string) string { encoded, _ := json.Marshal(text); return string(encoded) }
	var parts []string
	for _, item := range v.items {
		parts = append(parts, asJSON(item, replaced, replacement))
	}
	for _, e := range v.entries {
		parts = append(parts, quoted(e.key)+":"+asJSON(e.value, replaced, replacement))
	}
	switch {
	case v == replaced:
		return replacement
	case v.isList():
		return "[" + strings.Join(parts, ",") + "]"
	case v.isMap():
		return "{" + strings.Join(parts, ",") + "}"
	case v.tag == stringTag:
		return quoted(v.text)
	}
	return v.text
}

func TestJSONGivesWhatYAMLGives(t *testing.T) {
	for _, path := range []string{"testdata/language.yaml", "testdata/elements.yaml"} {
		text := readFile(t, path)
		root, err := read(text)
		if err != nil {
			t.Fatal(err)
		}
		if mustConvert(t, asJSON(root, nil, "")).Template != mustConvert(t, text).Template {
			t.Errorf("%s gives another template as JSON", path)
		}
	}
}

func FuzzConvert(f *testing.F) {
	f.Add(readFile(f, examplePath))
	f.Add(readFile(f, "testdata/language.yaml"))
	f.Add(readFile(f, "testdata/elements.yaml"))
	f.Add(`{"tosca_definitions_version": "cloud_tosca_version_1_0", ` +
		`"node_templates": {"b": {"type": "Cloud.OBS.Bucket"}}}`)
	f.Fuzz(func(t *testing.T, text string) { expectTemplateOrError(t, text) })
}
