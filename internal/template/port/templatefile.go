package port

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/edit"
)

// maxTemplateDepth is how many template files may be rendered inside one another.
const maxTemplateDepth = 8

// templateInliner turns a template file into a quoted string. A loop over one element gives that string its variables,
// which may therefore be unknown until apply. A result is what follows "for" in that loop, around variablesGoHere.
type templateInliner struct {
	*porter

	call call
}

// variablesGoHere stands for the second argument of templatefile. No quoted text and no valid HCL has this byte.
const variablesGoHere = "\x00"

func (f templateInliner) result(paths []string, in context) (string, error) {
	name := paths[0]
	if slices.Contains(f.rendering, name) || len(f.rendering) == maxTemplateDepth {
		return "", fmt.Errorf("%q renders itself, or lies more than %d template files deep", name, maxTemplateDepth)
	}
	text, err := readText(f.host, name)
	if err != nil {
		return "", err
	}
	syntax, err := f.host.ParseTemplate(name, text)
	if err != nil {
		return "", err
	}

	holder, needed := holderFor(text), map[string]bool{}
	var edits edit.Edits
	for _, reference := range syntax.Variables() {
		needed[reference.RootName()] = true
		edits = append(edits, edit.Insert(reference.SourceRange().Start.Byte, holder+"."))
	}
	room := f.room
	edits = append(edits, f.inlineNested(name, syntax, in)...)
	if f.room >= 0 {
		f.room = room // What was inlined is counted with the result.
	}
	quoted := `"` + printer{text, edits.Sorted()}.template(syntax) + `"`

	// Like templatefile, this fails for a missing variable even if its branch is not taken. And like every function
	// that is given a sensitive value, coalescelist makes its result sensitive.
	var picked []string
	for _, variable := range slices.Sorted(maps.Keys(needed)) {
		picked = append(picked, fmt.Sprintf("%s = %s.%s", quote(variable), holder, variable))
	}
	return fmt.Sprintf("%[1]s in [%[2]s] : coalescelist([for %[1]s in [{ %[3]s }] : %[4]s], [%[1]s])[0]",
		holder, variablesGoHere, strings.Join(picked, ", "), quoted), nil
}

// holderFor names the object of a template's variables, in a way that no loop of that template does.
func holderFor(text string) string {
	hash := fnv.New32a()
	_, _ = io.WriteString(hash, text) // A hash takes anything.
	return fmt.Sprintf("vars_%x", hash.Sum32())
}

// inlineNested ports the calls within a template file.
func (f templateInliner) inlineNested(name string, syntax hclsyntax.Expression, outside context) edit.Edits {
	functions := map[string]bool{}
	found := find(syntax, nil, functions)
	if len(found) == 0 {
		return nil
	}
	f.treatAsUnknown(functions)
	f.rendering = append(f.rendering, name)
	defer func() { f.rendering = f.rendering[:len(f.rendering)-1] }()

	inside := context{any: scope{evaluator: f.evaluator}}
	inside.all = func() (scopes []scope) {
		for _, s := range outside.all() {
			given := scope{evaluator: f.evaluator, mayFail: s.mayFail, undecided: s.undecided}
			variables := s.value(f.call.syntax.Args[1])
			isMapping := variables.Type().IsObjectType() || variables.Type().IsMapType()
			if isMapping && variables.IsKnown() && !variables.IsNull() {
				given.bound = variables.AsValueMap()
			}
			scopes = append(scopes, given)
		}
		return scopes
	}
	return f.inlineAll(found[0].calls, inside)
}

func (f templateInliner) replaceWith(result string) edit.Edits {
	before, after, _ := strings.Cut(result, variablesGoHere)
	syntax := f.call.syntax
	return edit.Edits{
		{Start: syntax.NameRange.Start.Byte, End: syntax.Args[1].Range().Start.Byte, Text: "([for " + before},
		edit.Replace(syntax.CloseParenRange, after+"][0])"),
	}
}

func (templateInliner) chooseAmong(keys []string, results map[string]string) (before, after string) {
	choices := []string{"[]"}
	for _, key := range keys {
		loop := strings.Replace(results[key], variablesGoHere, "call[1]", 1)
		choices = append(choices, fmt.Sprintf("[for %s if tostring(call[0]) == %s]", loop, quote(key)))
	}
	return "([for call in [[", fmt.Sprintf("]] : concat(%s)[0]][0])", strings.Join(choices, ", "))
}

// printer writes the syntax tree of a template file as the inside of a quoted string. The text will not do: a ~ strips
// less in a file than in a quoted string, and in the tree it has done its work.
type printer struct {
	text  string
	edits edit.Edits
}

func (p printer) template(syntax hclsyntax.Expression) string {
	switch e := syntax.(type) {
	case *hclsyntax.TemplateWrapExpr:
		return "${" + p.expression(e.Wrapped) + "}"
	case *hclsyntax.TemplateExpr:
		var printed strings.Builder
		for _, part := range e.Parts {
			printed.WriteString(p.part(part))
		}
		return printed.String()
	}
	return p.part(syntax)
}

func (p printer) part(part hclsyntax.Expression) string {
	isDirective := strings.HasPrefix(p.text[part.Range().Start.Byte:], "%{")
	switch e := part.(type) {
	case *hclsyntax.LiteralValueExpr:
		if e.Val.Type() == cty.String {
			// Even an empty part keeps a lone interpolation from passing its value on unconverted.
			return cmp.Or(escape(e.Val.AsString()), `${""}`)
		}
	case *hclsyntax.ConditionalExpr:
		if isDirective {
			return fmt.Sprintf("%%{if %s}%s%%{else}%s%%{endif}",
				p.expression(e.Condition), p.template(e.TrueResult), p.template(e.FalseResult))
		}
	case *hclsyntax.TemplateJoinExpr:
		if loop, ok := e.Tuple.(*hclsyntax.ForExpr); ok {
			names := strings.TrimPrefix(loop.KeyVar+", "+loop.ValVar, ", ")
			return fmt.Sprintf("%%{for %s in %s}%s%%{endfor}",
				names, p.expression(loop.CollExpr), p.template(loop.ValExpr))
		}
	}
	return "${" + p.expression(part) + "}"
}

func (p printer) expression(expr hclsyntax.Expression) string {
	at := expr.Range()
	text := p.edits.ApplyWithin(p.text, at.Start.Byte, at.End.Byte)
	if at.Start.Line != at.End.Line {
		return text + "\n" // It may end in the marker of a heredoc.
	}
	return text
}
