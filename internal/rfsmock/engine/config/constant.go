package config

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Variables are the values that the root module is given.
type Variables map[string]cty.Value

// ReadVariables takes what it can from tfvars texts and literal strings, of which later ones override earlier ones.
func ReadVariables(tfvars []string, literals map[string]string) Variables {
	variables := Variables{}
	for _, text := range tfvars {
		assignments, _ := parseFile("", []byte(text)) // Terraform reports a bad one
		for _, assignment := range assignments {
			if assignment.value != nil {
				variables[assignment.name], _ = assignment.value.Value(nil)
			}
		}
	}
	for name, text := range literals {
		variables[name] = cty.StringVal(text)
	}
	return variables
}

// constant returns the value of a primitive literal or of a variable that holds one, and otherwise a null.
func (s *scope) constant(expr hclsyntax.Expression) cty.Value {
	if wrapped, ok := expr.(*hclsyntax.TemplateWrapExpr); ok {
		return s.constant(wrapped.Wrapped)
	}
	reference, ok := expr.(*hclsyntax.ScopeTraversalExpr)
	isVariable := ok && len(reference.Traversal) == 2 && reference.Traversal.RootName() == "var"
	if !isVariable {
		return literal(expr)
	}
	step, _ := reference.Traversal[1].(hcl.TraverseAttr)
	if given, ok := s.given[step.Name]; ok {
		if given.IsKnown() && given.Type().IsPrimitiveType() {
			return given
		}
		return notConstant
	}
	if s.caller != nil {
		for _, argument := range s.caller.module.content.find("module", s.call, step.Name) {
			return s.caller.constant(argument.value)
		}
	}
	for _, fallback := range s.module.content.find("variable", step.Name, "default") {
		return literal(fallback.value)
	}
	return notConstant
}
