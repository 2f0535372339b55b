package template

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// native returns an expression of either syntax as an HCL syntax tree, so that one analysis serves both.
// It returns nil for a JSON string that does not parse.
func (r *fileReader) native(expr hcl.Expression) hclsyntax.Expression {
	if native, ok := expr.(hclsyntax.Expression); ok {
		return native
	}
	if elements, ok := jsonArray(expr); ok {
		tuple := &hclsyntax.TupleConsExpr{}
		for _, element := range elements {
			tuple.Exprs = append(tuple.Exprs, r.native(element))
		}
		return tuple
	}
	if pairs, ok := jsonObject(expr); ok {
		object := &hclsyntax.ObjectConsExpr{}
		for _, pair := range pairs {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: r.native(pair.Key), ValueExpr: r.native(pair.Value)})
		}
		return object
	}
	text, ok := jsonString(expr)
	if !ok {
		v, _ := expr.Value(nil)
		return &hclsyntax.LiteralValueExpr{Val: v}
	}
	native, diags := r.recipeGuard.parseJSONTemplate(text, expr.Range())
	if diags.HasErrors() {
		return nil
	}
	return native
}

// parseString parses the content of a JSON string for package port, which sees every one that Terraform evaluates.
func (r *fileReader) parseString(content string, at hcl.Range) hclsyntax.Expression {
	native, diags := r.guard.parseJSONTemplate(content, at)
	if diags.HasErrors() {
		diags[0].Subject = &at // A JSON string sits on one line, whatever newlines its content has.
		r.syntax = append(r.syntax, firstError(r.label, diags, true)...)
		return nil
	}
	return native
}

func jsonArray(expr hcl.Expression) ([]hcl.Expression, bool) {
	elements, diags := hcl.ExprList(expr)
	return elements, !diags.HasErrors()
}

func jsonObject(expr hcl.Expression) ([]hcl.KeyValuePair, bool) {
	pairs, diags := hcl.ExprMap(expr)
	return pairs, !diags.HasErrors()
}

// jsonString returns the content of a JSON string, with its interpolations left as they are.
func jsonString(expr hcl.Expression) (string, bool) {
	v, _ := expr.Value(nil)
	if v.Type() != cty.String {
		return "", false
	}
	return v.AsString(), true
}
