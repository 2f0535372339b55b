package config

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// splatElement names the element that a splat is applied to. No identifier can clash with it.
const splatElement = "*"

// trace returns where the value of an expression may come from, and records in the shapes what the expression reads.
func (s *scope) trace(expr hclsyntax.Expression, names symbols) origins {
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return traverse(s.resolve(expr.Traversal, names))
	case *hclsyntax.RelativeTraversalExpr:
		return traverse(s.trace(expr.Source, names), expr.Traversal)
	case *hclsyntax.IndexExpr:
		s.trace(expr.Key, names)
		return s.trace(expr.Collection, names).index(s.constant(expr.Key))
	case *hclsyntax.SplatExpr:
		element := s.trace(expr.Source, names).element(0)
		return collectionOf(s.trace(expr.Each, names.with(splatElement, element)))
	case *hclsyntax.AnonSymbolExpr:
		return names[splatElement]
	case *hclsyntax.ForExpr:
		names = names.with(expr.ValVar, s.trace(expr.CollExpr, names).element(0)).with(expr.KeyVar, nil)
		s.trace(expr.KeyExpr, names)
		s.trace(expr.CondExpr, names).expect(cty.Bool)
		return collectionOf(s.trace(expr.ValExpr, names))
	case *hclsyntax.TupleConsExpr:
		return collectionOf(s.traceAll(expr.Exprs, names))
	case *hclsyntax.ObjectConsExpr:
		return s.traceObject(expr, names)
	case *hclsyntax.FunctionCallExpr:
		return s.traceCall(expr, names)
	case *hclsyntax.ConditionalExpr:
		s.trace(expr.Condition, names).expect(cty.Bool)
		return s.trace(expr.TrueResult, names).or(s.trace(expr.FalseResult, names))
	case *hclsyntax.ParenthesesExpr:
		return s.trace(expr.Expression, names)
	case *hclsyntax.TemplateWrapExpr:
		return s.trace(expr.Wrapped, names)
	case *hclsyntax.TemplateExpr:
		s.traceAll(expr.Parts, names)
	case *hclsyntax.TemplateJoinExpr:
		s.trace(expr.Tuple, names)
	case *hclsyntax.ObjectConsKeyExpr:
		s.trace(expr.Wrapped, names)
	case *hclsyntax.UnaryOpExpr:
		s.trace(expr.Val, names).expect(expr.Op.Type)
	case *hclsyntax.BinaryOpExpr:
		left, right := s.trace(expr.LHS, names), s.trace(expr.RHS, names)
		left.or(right).expect(expr.Op.Impl.Params()[0].Type)
		if expr.Op == hclsyntax.OpEqual {
			left.seek(s.constant(expr.RHS))
			right.seek(s.constant(expr.LHS))
		}
	}
	return nil
}

func (s *scope) traceAll(exprs []hclsyntax.Expression, names symbols) origins {
	var union origins
	for _, expr := range exprs {
		union = union.or(s.trace(expr, names))
	}
	return union
}

func traverse(from origins, steps hcl.Traversal) origins {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			from = from.field(step.Name)
		case hcl.TraverseIndex:
			from = from.index(step.Key)
		}
	}
	return from
}

func (s *scope) traceObject(expr *hclsyntax.ObjectConsExpr, names symbols) origins {
	object := &origin{fields: map[string]origins{}}
	for _, pair := range expr.Items {
		s.trace(pair.KeyExpr, names)
		value := s.trace(pair.ValueExpr, names)
		object.elements = object.elements.or(value)
		if name, ok := literalText(pair.KeyExpr); ok {
			object.fields[name] = value
		}
	}
	return origins{object}
}

// traceCall knows the functions that take a list, a number or text of some format, or hand on part of an argument.
func (s *scope) traceCall(call *hclsyntax.FunctionCallExpr, names symbols) origins {
	if len(call.Args) == 0 {
		return nil
	}
	first, rest := s.trace(call.Args[0], names), s.traceAll(call.Args[1:], names)
	last := s.constant(call.Args[len(call.Args)-1])
	switch call.Name {
	case "try", "coalesce", "merge", "tomap", "sensitive", "nonsensitive":
		return first.or(rest)
	case "element":
		return first.element(0)
	case "one":
		first.single()
		return first.element(0)
	case "jsondecode", "yamldecode":
		return first.parsed(JSON)
	case "base64decode":
		return first.parsed(Base64)
	case "cidrhost", "cidrnetmask", "cidrsubnet", "cidrsubnets":
		first.parsed(CIDR)
	case "timeadd", "timecmp":
		first.parsed(Time)
	case "formatdate":
		rest.parsed(Time)
	case "split":
		if separator, ok := literalText(call.Args[0]); ok {
			return rest.split(separator)
		}
	case "tonumber", "abs", "ceil", "floor", "max", "min":
		first.or(rest).expect(cty.Number)
	case "tobool":
		first.expect(cty.Bool)
	case "startswith", "endswith", "strcontains":
		first.seek(last)
	case "lookup":
		if len(call.Args) > 1 {
			if name, ok := literalText(call.Args[1]); ok {
				return first.field(name)
			}
		}
	case "slice":
		return collectionOf(first.element(wholeNumber(last)))
	case "tolist", "toset", "values", "distinct", "compact", "reverse", "sort",
		"concat", "coalescelist", "setunion", "setintersection", "setsubtract":
		return collectionOf(first.or(rest).element(0))
	case "flatten":
		return collectionOf(first.element(0).leaves())
	case "contains", "index":
		first.element(0).seek(last)
	case "join":
		rest.element(0)
	}
	return nil
}
