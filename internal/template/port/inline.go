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

var errTooLarge = errors.New("the template is larger than RFS allows, once the files that it reads are inlined")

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

// inliner writes the results of a function into the template.
type inliner interface {
	// result is an expression for the given paths, which are evaluated in a context.
	result(paths []string, in context) (string, error)
	// replaceWith replaces a call that has one result.
	replaceWith(result string) edit.Edits
	// chooseAmong returns what goes before and after the call's arguments, to choose among results by their keys.
	chooseAmong(keys []string, results map[string]string) (before, after string)
}

// inlinerFor returns nil for a call that cannot be ported, whatever its arguments are.
func (p *porter) inlinerFor(c call) (_ inliner, paths []hclsyntax.Expression) {
	computed, isComputed := computedFunctions[c.function]
	switch arguments := c.syntax.Args; {
	case c.syntax.ExpandFinal:
	case c.function == "templatefile" && len(arguments) == 2:
		return templateInliner{p, c}, arguments[:1]
	case isComputed && len(arguments) == computed.parameters:
		return valueInliner{p.host, c, computed}, arguments
	}
	return nil, nil
}

// inline returns the edits for a call. The first of them covers all that is dropped of it.
func (p *porter) inline(c call, in context) edit.Edits {
	inliner, paths := p.inlinerFor(c)
	if inliner == nil {
		p.warn(c.at, "RFS does not allow the function %s; pass its result in as a variable", c.function)
		return nil
	}
	constant, isConstant := constantPaths(c, paths, in.any)
	if isConstant {
		result, err := p.spend(inliner.result(constant, in))
		if err == nil {
			return inliner.replaceWith(result)
		}
		if errors.Is(err, errTooLarge) {
			p.fail(c, err)
			return nil
		}
		// The lookup below decides whether any other failure counts.
	}
	scopesByKey, resolved := groupByPaths(paths, in.all())
	if !resolved {
		p.Unresolved = true
		p.warn(c.at, "RFS does not allow the function %s, and it cannot be ported while its path is unknown or "+
			"sensitive; pass its result in as a variable", c.function)
		return nil
	}
	results := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(scopesByKey)) {
		scopes := scopesByKey[key]
		arguments := strings.SplitN(key, keySeparator, len(paths))
		result, err := p.spend(inliner.result(arguments, context{in.any, func() []scope { return scopes }}))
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
	before, after := inliner.chooseAmong(slices.Sorted(maps.Keys(results)), results)
	opening := hcl.RangeBetween(c.syntax.NameRange, c.syntax.OpenParenRange)
	return edit.Edits{edit.Replace(opening, before), edit.Replace(c.syntax.CloseParenRange, after)}
}

// spend takes the room for a result, and passes it on if there is enough.
func (p *porter) spend(result string, err error) (string, error) {
	p.room -= len(result)
	if p.room < 0 {
		return "", errTooLarge
	}
	return result, err
}

// constantPaths returns the arguments that are the same wherever the call is evaluated.
func constantPaths(c call, paths []hclsyntax.Expression, anywhere scope) ([]string, bool) {
	values := make([]cty.Value, len(paths))
	readsFiles := strings.Contains(c.function, "file") // which basename and dirname do not
	for i, path := range paths {
		if readsFiles && i == 0 {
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

// valueInliner serves every function but templatefile.
type valueInliner struct {
	host     Host
	call     call
	function fileFunction
}

func (f valueInliner) result(paths []string, _ context) (string, error) {
	value, err := f.function.compute(f.host, paths)
	if err != nil {
		return "", err
	}
	return literal(value), nil
}

func (f valueInliner) replaceWith(result string) edit.Edits {
	return edit.Edits{edit.Replace(f.call.syntax.Range(), "("+result+")")}
}

func (valueInliner) chooseAmong(keys []string, results map[string]string) (before, after string) {
	entries := make([]string, len(keys))
	for i, key := range keys {
		entries[i] = quote(key) + " = " + results[key]
	}
	return fmt.Sprintf("({ %s }[join(%s, [", strings.Join(entries, ", "), quote(keySeparator)), "])])"
}
