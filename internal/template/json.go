package template

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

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

// jsonString returns the content of a JSON string, with its interpolations left as they are.
func jsonString(expr hcl.Expression) (string, bool) {
	v, _ := expr.Value(nil)
	if v.Type() != cty.String {
		return "", false
	}
	return v.AsString(), true
}
