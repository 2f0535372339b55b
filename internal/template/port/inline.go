package port

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/edit"
)

// A call whose path is always the same is replaced by its result. Any other keeps its arguments, with which RFS looks
// up the result among those that were worked out here. So for a path that was not foreseen it fails, as for a file
// that is not there, and never takes the wrong file.

// keySeparator joins the arguments of fileset.
const keySeparator = "\n"

var errTooMuch = errors.New("the template is larger than RFS allows, once the files that it reads are inlined")

// inlineAll returns the edits for the calls of one snippet.
func (p *porter) inlineAll(calls []call, outside context) (edits edit.Edits) {
	var replaced hcl.Range
	for _, c := range calls {
		if replaced.ContainsOffset(c.syntax.NameRange.Start.Byte) || p.room < 0 {
			continue
		}
		inlined := p.inline(c, p.within(outside, c.within))
		if len(inlined) > 0 {
			replaced = hcl.Range{Start: hcl.Pos{Byte: inlined[0].Start}, End: hcl.Pos{Byte: inlined[0].End}}
		}
		edits = append(edits, inlined...)
	}
	return edits
}

// form is how the results of a function are written.
type form interface {
	// result is an expression for the given paths, which are evaluated in a context.
	result(paths []string, in context) (string, error)
	// only replaces a call that has one result.
	only(result string) edit.Edits
	// choice returns what goes before and after the call's arguments, to choose among results by their keys.
	choice(keys []string, results map[string]string) (before, after string)
}

// formOf returns nil for a call that cannot be ported, whatever its arguments are.
func (p *porter) formOf(c call) (_ form, paths []hclsyntax.Expression) {
	computed, isComputed := computedFunctions[c.function]
	switch arguments := c.syntax.Args; {
	case c.syntax.ExpandFinal:
	case c.function == "templatefile" && len(arguments) == 2:
		return templateForm{p, c}, arguments[:1]
	case isComputed && len(arguments) == computed.parameters:
		return valueForm{p.host, c, computed}, arguments
	}
	return nil, nil
}

// inline returns the edits for a call. The first of them covers all that is dropped of it.
func (p *porter) inline(c call, in context) edit.Edits {
	form, paths := p.formOf(c)
	if form == nil {
		p.Warnings = append(p.Warnings, findingAt(c.at, "RFS does not allow the function %s; "+
			"pass its result in as a variable", c.function))
		return nil
	}
	constant, isConstant := constantPaths(c, paths, in.any)
	if isConstant {
		if result, err := p.spend(form.result(constant, in)); err == nil {
			return form.only(result)
		} else if errors.Is(err, errTooMuch) {
			p.fail(c, err)
			return nil
		}
	}
	scopesByKey, resolved := groupByPaths(paths, in.all())
	if !resolved {
		p.Unresolved = true
		p.Warnings = append(p.Warnings, findingAt(c.at, "RFS does not allow the function %s, and it cannot be ported "+
			"while its path is unknown or sensitive; pass its result in as a variable", c.function))
		return nil
	}
	results := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(scopesByKey)) {
		scopes := scopesByKey[key]
		arguments := strings.SplitN(key, keySeparator, len(paths))
		result, err := p.spend(form.result(arguments, context{in.any, func() []scope { return scopes }}))
		// Terraform's validation reads a constant path even in a block that has no instance.
		isNeeded := func(s scope) bool { return isConstant || !s.undecided }
		mustSucceed := slices.ContainsFunc(scopes, func(s scope) bool { return isNeeded(s) && !s.mayFail })
		p.Unresolved = p.Unresolved || !slices.ContainsFunc(scopes, isNeeded)
		switch {
		case err == nil:
			results[key] = result
		case mustSucceed || !errors.Is(err, fs.ErrNotExist):
			p.fail(c, err)
			return nil
		}
	}
	p.looksUpPaths = true
	before, after := form.choice(slices.Sorted(maps.Keys(results)), results)
	opening := hcl.RangeBetween(c.syntax.NameRange, c.syntax.OpenParenRange)
	return edit.Edits{edit.Replace(opening, before), edit.Replace(c.syntax.CloseParenRange, after)}
}

func (p *porter) spend(result string, err error) (string, error) {
	if p.room -= len(result); p.room < 0 {
		return "", errTooMuch
	}
	return result, err
}

// constantPaths returns the arguments that are the same wherever the call is evaluated.
func constantPaths(c call, paths []hclsyntax.Expression, anywhere scope) ([]string, bool) {
	values := make([]cty.Value, len(paths))
	for i, path := range paths {
		if readsFiles := strings.Contains(c.function, "file"); readsFiles && i == 0 {
			path = withoutAbspath(path)
		}
		values[i] = anywhere.value(path)
	}
	return asStrings(values)
}

// withoutAbspath turns abspath(x) and "${abspath(x)}/y" into paths that lead to the same files.
func withoutAbspath(path hclsyntax.Expression) hclsyntax.Expression {
	switch e := path.(type) {
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "abspath" && len(e.Args) == 1 {
			return e.Args[0]
		}
	case *hclsyntax.TemplateExpr:
		if len(e.Parts) > 1 && strings.HasPrefix(textOf(&hclsyntax.TemplateExpr{Parts: e.Parts[1:2]}), "/") {
			parts := slices.Clone(e.Parts)
			parts[0] = withoutAbspath(parts[0])
			return &hclsyntax.TemplateExpr{Parts: parts}
		}
	}
	return path
}

// groupByPaths sorts scopes by the values that they give the arguments. It reports false if one of those is not known.
func groupByPaths(paths []hclsyntax.Expression, scopes []scope) (_ map[string][]scope, resolved bool) {
	groups := map[string][]scope{}
	for _, s := range scopes {
		value, diags := s.evaluate(&hclsyntax.TupleConsExpr{Exprs: paths})
		arguments, areStrings := asStrings(value.AsValueSlice())
		failsAnyway := diags.HasErrors() || !areStrings && value.IsWhollyKnown()
		switch {
		case failsAnyway && s.mayFail:
		case failsAnyway || !areStrings:
			return nil, false
		default:
			key := strings.Join(arguments, keySeparator)
			groups[key] = append(groups[key], s)
		}
	}
	return groups, true
}

// valueForm is the form of every function but templatefile.
type valueForm struct {
	host     Host
	call     call
	function fileFunction
}

func (f valueForm) result(paths []string, _ context) (string, error) {
	value, err := f.function.compute(f.host, paths)
	if err != nil {
		return "", err
	}
	return literal(value), nil
}

func (f valueForm) only(result string) edit.Edits {
	return edit.Edits{edit.Replace(f.call.syntax.Range(), "("+result+")")}
}

func (valueForm) choice(keys []string, results map[string]string) (before, after string) {
	entries := make([]string, len(keys))
	for i, key := range keys {
		entries[i] = quote(key) + " = " + results[key]
	}
	return fmt.Sprintf("({ %s }[join(%s, [", strings.Join(entries, ", "), quote(keySeparator)), "])])"
}
