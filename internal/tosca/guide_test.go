package tosca

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	guidePath   = "../../templates/guides/blueprints.md.tmpl"
	examplePath = "../../examples/functions/from_tosca/network.yaml"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the guide")

func readFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheGuideIsInStepWithTheElements(t *testing.T) {
	guide := readFile(t, guidePath)
	want := guide
	for name, text := range map[string]string{
		"example":  "```terraform\n" + mustConvert(t, readFile(t, examplePath)).Template + "```\n",
		"elements": describeElements(),
		"refused":  describeRefusals(),
	} {
		begin, end := "{{/* begin "+name+" */ -}}\n", "{{- /* end "+name+" */}}\n"
		before, rest, _ := strings.Cut(want, begin)
		_, after, found := strings.Cut(rest, end)
		if !found {
			t.Fatalf("the guide has no place for %q", name)
		}
		want = before + begin + text + end + after
	}
	if *update {
		if err := os.WriteFile(guidePath, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(guide, want); diff != "" {
		t.Errorf("the guide is stale; run this test with -update, and then make docs:\n%s", diff)
	}
}

func TestTheGuideNamesTheWholeLanguage(t *testing.T) {
	guide := readFile(t, guidePath)
	for _, word := range vocabulary() {
		if !strings.Contains(guide, "`"+word+"`") {
			t.Errorf("the guide does not name %s", word)
		}
	}
	for _, picker := range pickers {
		if !strings.Contains(guide, "`"+picker+"`") {
			t.Errorf("the guide does not name %s", picker)
		}
	}
}

// vocabulary lists the functions, constraints, types of inputs and pseudo inputs.
func vocabulary() (words []string) {
	words = slices.AppendSeq(words, maps.Keys(functions()))
	words = slices.AppendSeq(words, maps.Keys(rules))
	words = slices.AppendSeq(words, maps.Keys(inputTypes))
	words = slices.AppendSeq(words, maps.Keys(accountAttributes))
	return slices.AppendSeq(words, maps.Keys(addedVariables))
}

func code(words ...string) string { return "`" + strings.Join(words, "`, `") + "`" }

func describeElements() string {
	var sections []string
	for i, e := range elements().Elements {
		text := fmt.Sprintf("### %s\n\nIt becomes a %s", e.Type, code(providerPrefix+e.Resource))
		for _, constant := range e.Constants {
			text += " with " + code(constant.To+" = "+constant.As)
		}
		text += "."
		if e.Inferred {
			text += " **This type is partly inferred.**"
		}
		earlier := elements().Elements[:i]
		if twin := slices.IndexFunc(earlier, func(other *element) bool {
			return cmp.Equal(other.Properties, e.Properties) && cmp.Equal(other.Attributes, e.Attributes)
		}); twin >= 0 {
			text += " Its properties and attributes are those of " + code(earlier[twin].Type) + ".\n"
			sections = append(sections, text)
			continue
		}
		text += "\n\n| Property | Becomes | Notes |\n|---|---|---|\n" + describeProperties(e, e.Properties, "", "")
		sections = append(sections, text+"\n"+describeAttributes(e))
	}
	return strings.Join(sections, "\n")
}

func describeProperties(e *element, properties []*property, path, blocks string) (rows string) {
	for _, p := range properties {
		var targets []string
		if p.To != "" {
			targets = append(targets, code(blocks+p.To))
		}
		for _, sibling := range properties {
			if p.To == "" && strings.Contains(sibling.As, "<"+path+p.Name+">") {
				targets = append(targets, code(blocks+sibling.To))
			}
		}
		for _, companion := range e.Companions {
			if companion.Each == path+p.Name {
				address := companion.Block + "." + providerPrefix + companion.Type
				targets = append(targets, code(strings.TrimPrefix(address, "resource.")))
			}
		}
		rows += fmt.Sprintf("| %s | %s | %s |\n", code(path+p.Name), strings.Join(targets, ", "), notes(p, properties))
		nested := strings.TrimPrefix(blocks+p.To+".", ".")
		rows += describeProperties(e, p.Fields, path+p.Name+".", nested)
	}
	return rows
}

func notes(p *property, siblings []*property) string {
	var all []string
	add := func(applies bool, note string) {
		if applies {
			all = append(all, note+".")
		}
	}
	alternatives := propertyNames(p.alternatives(siblings))
	derived := strings.Contains(p.Default, "<node>")
	add(p.Inferred, "**Inferred**")
	add(p.Required && len(alternatives) == 1, "Required")
	add(p.Required && len(alternatives) > 1, "Give one of "+code(alternatives...))
	add(p.Kind == listKind, "A list")
	add(p.Kind == stringsKind, "One string or a list")
	add(p.Each, "Each item makes a resource")
	add(derived, "Defaults to a [derived name](#names)")
	add(p.Default != "" && !derived, "Defaults to "+code(strings.Trim(p.Default, `"`)))
	add(p.Values != nil, "One of "+code(slices.Sorted(maps.Keys(p.Values))...))
	add(p.Secret, "A password")
	add(p.Reference != "", "`get_reference` gives "+code(p.Reference))
	add(p.Retired != nil, "Warns of "+code(p.Retired...))
	add(p.Warning != "", "Warns that it "+p.Warning)
	add(p.Refused != "", "Refused: "+regexp.MustCompile(`huaweicloud_\w+`).ReplaceAllString(p.Refused, "`$0`"))
	add(p.Remark != "", p.Remark)
	return strings.Join(all, " ")
}

func describeAttributes(e *element) string {
	var all []string
	for _, a := range e.Attributes {
		text := code(a.Name) + " is "
		if a.List {
			text += "a list of "
		}
		text += code(a.To)
		if a.Inferred {
			text += " (**inferred**)"
		}
		all = append(all, text)
	}
	return "Attributes: " + strings.Join(all, "; ") + ".\n"
}

func describeRefusals() string {
	var rows strings.Builder
	for _, r := range elements().Refused {
		fmt.Fprintf(&rows, "| %s | %s |\n", code(r.Types...), strings.ToUpper(r.Reason[:1])+r.Reason[1:])
	}
	return "| Types | Why not |\n|---|---|\n" + rows.String()
}
