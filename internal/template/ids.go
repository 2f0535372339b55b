package template

import (
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// repetition is a set of the ways in which a resource block makes its instances. It decides what a
// reference means: with for_each, type.name.id is no id but the whole instance under the key "id".
type repetition uint8

const (
	single repetition = 1 << iota
	counted
	keyed
)

// idRecipe is what one expression tells of a value built from literals, ids and locals.
type idRecipe struct {
	digest    string
	resources map[string]repetition // how each must be repeated for the expression to read only its ids
	locals    map[string]bool
}

// recipeOf returns nil if the expression may depend on anything else.
func recipeOf(expr hclsyntax.Expression) *idRecipe {
	w := recipeWriter{idRecipe: idRecipe{resources: map[string]repetition{}, locals: map[string]bool{}}}
	if !w.value(expr, nil) {
		return nil
	}
	w.digest = hexSum(string(w.spelling))
	return new(w.idRecipe)
}

// recipeWriter spells an expression out in prefix notation. Each method reports whether it is of a known form.
type recipeWriter struct {
	idRecipe
	spelling []byte
}

// scope holds the variables of the enclosing for expressions.
type scope map[string]binding

type binding int

const (
	boundToKey      binding = iota + 1
	boundToInstance         // a whole resource instance, of which only the id may be read
)

func (w *recipeWriter) printf(format string, args ...any) {
	w.spelling = fmt.Appendf(w.spelling, format, args...)
}

func (w *recipeWriter) value(expr hclsyntax.Expression, in scope) bool {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return w.literal(e.Val)
	case *hclsyntax.ParenthesesExpr:
		return w.value(e.Expression, in)
	case *hclsyntax.TemplateWrapExpr:
		return w.value(e.Wrapped, in)
	case *hclsyntax.TemplateExpr:
		if e.IsStringLiteral() {
			return w.value(e.Parts[0], in)
		}
		return w.all("template", in, e.Parts...)
	case *hclsyntax.UnaryOpExpr:
		return e.Op == hclsyntax.OpNegate && w.all("negate", in, e.Val)
	case *hclsyntax.TupleConsExpr:
		return w.all("tuple", in, e.Exprs...)
	case *hclsyntax.ObjectConsExpr:
		var parts []hclsyntax.Expression
		for _, item := range e.Items {
			parts = append(parts, item.KeyExpr, item.ValueExpr)
		}
		return w.all("object", in, parts...)
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(e.Wrapped); name != "" && !e.ForceNonLiteral {
			return w.literal(cty.StringVal(name))
		}
		return w.value(e.Wrapped, in)
	case *hclsyntax.ScopeTraversalExpr:
		return w.reference(e.Traversal, in)
	case *hclsyntax.SplatExpr:
		each, ok := e.Each.(*hclsyntax.RelativeTraversalExpr)
		w.printf("ids ")
		return ok && each.Source == hclsyntax.Expression(e.Item) && isID(each.Traversal) && w.instances(e.Source, in, single|counted)
	case *hclsyntax.ForExpr:
		return w.loop(e, in)
	}
	return false
}

func (w *recipeWriter) all(kind string, in scope, parts ...hclsyntax.Expression) bool {
	w.printf("%s/%d ", kind, len(parts))
	for _, part := range parts {
		if !w.value(part, in) {
			return false
		}
	}
	return true
}

func (w *recipeWriter) literal(v cty.Value) bool {
	// A heredoc may be deployed with the line ends that RFS holds, and not with these.
	if v.Type() == cty.String && !v.IsNull() && strings.Contains(v.AsString(), "\n") {
		return false
	}
	if v.Type() == cty.Number && v.IsKnown() && !v.IsNull() {
		w.printf("%s ", v.AsBigFloat().Text('p', 0)) // exact, and far quicker than decimal
	} else {
		w.spelling = append(appendValue(w.spelling, v), ' ')
	}
	return v.IsKnown()
}

func (w *recipeWriter) reference(path hcl.Traversal, in scope) bool {
	w.path(path)
	switch {
	case in[path.RootName()] == boundToKey:
		return true
	case in[path.RootName()] == boundToInstance:
		return isID(path[1:])
	case len(path) >= 2 && path.RootName() == "local":
		w.locals[attributeName(path[1])] = true
		return true
	case len(path) == 3:
		return isID(path[2:]) && w.resource(path, single)
	case len(path) == 4:
		index, ok := path[2].(hcl.TraverseIndex)
		if ok && index.Key.Type() == cty.Number {
			return isID(path[3:]) && w.resource(path, counted)
		}
		return ok && isID(path[3:]) && w.resource(path, keyed)
	}
	return false
}

// instances accepts a whole resource that is repeated in an allowed way, or values() of one with for_each.
func (w *recipeWriter) instances(expr hclsyntax.Expression, in scope, allowed repetition) bool {
	if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "values" && len(call.Args) == 1 && !call.ExpandFinal {
		w.printf("values ")
		expr, allowed = call.Args[0], keyed
	}
	whole, ok := expr.(*hclsyntax.ScopeTraversalExpr)
	if !ok || len(whole.Traversal) != 2 || in[whole.Traversal.RootName()] != 0 {
		return false
	}
	w.path(whole.Traversal)
	return w.resource(whole.Traversal, allowed)
}

func (w *recipeWriter) loop(e *hclsyntax.ForExpr, outer scope) bool {
	w.printf("for %q %q %t ", e.KeyVar, e.ValVar, e.Group)
	if e.CondExpr != nil || !w.instances(e.CollExpr, outer, counted|keyed) {
		return false
	}
	inner := scope{}
	maps.Copy(inner, outer)
	inner[e.KeyVar], inner[e.ValVar] = boundToKey, boundToInstance
	if e.KeyExpr == nil {
		return w.all("tuple", inner, e.ValExpr)
	}
	return w.all("object", inner, e.KeyExpr, e.ValExpr)
}

// resource notes the use of the resource that a path begins with. Variables, data sources and modules
// pass here too, and drop out later, when no resource of that name is found.
func (w *recipeWriter) resource(path hcl.Traversal, allowed repetition) bool {
	name := path.RootName() + "." + attributeName(path[1])
	if before, used := w.resources[name]; used {
		allowed &= before
	}
	w.resources[name] = allowed
	return allowed != 0
}

func (w *recipeWriter) path(path hcl.Traversal) {
	w.printf("path/%d %s ", len(path), path.RootName())
	for _, step := range path[1:] {
		if index, ok := step.(hcl.TraverseIndex); ok {
			w.literal(index.Key)
		} else {
			w.printf(".%s ", attributeName(step))
		}
	}
}

func isID(path hcl.Traversal) bool { return len(path) == 1 && attributeName(path[0]) == "id" }

// attributeName returns "" for a step that is not an attribute.
func attributeName(step hcl.Traverser) string {
	attribute, _ := step.(hcl.TraverseAttr)
	return attribute.Name
}
