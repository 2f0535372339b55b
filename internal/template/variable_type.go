package template

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// variableType is the type of a variable, with the defaults of its optional attributes.
type variableType struct {
	declared cty.Type
	// spelling is the type as it is written. It is empty for "any", but not for a type that was not understood.
	spelling string
	// target has lists where declared has sets, since nested sets take cty exponential time.
	target        cty.Type
	defaults      *typeexpr.Defaults // of target
	objectNesting int
	filled        float64 // at most so many values come from defaults, for each object in a value
}

func plainType(ty cty.Type) variableType { return variableType{declared: ty, target: ty} }

var anyType = plainType(cty.DynamicPseudoType)

// variableType returns anyType, which leaves values to the service, for a type that it cannot read.
func (r *fileReader) variableType(attr *hcl.Attribute) variableType {
	expr, ok := attr.Expr.(hclsyntax.Expression)
	if !ok {
		text, _ := jsonString(attr.Expr)
		var diags hcl.Diagnostics
		if expr, diags = r.guard.parseJSONExpression(text, attr.Expr.Range()); diags.HasErrors() {
			return anyType
		}
	}
	switch hcl.ExprAsKeyword(expr) { // Terraform still takes these two without an element type
	case "list":
		return plainType(cty.List(cty.DynamicPseudoType))
	case "map":
		return plainType(cty.Map(cty.DynamicPseudoType))
	}
	nesting := objectNesting(expr)
	if nesting > MaxTypeNesting {
		r.forbid(attr.Range, "this type nests objects deeper than the limit of %d levels", MaxTypeNesting)
		return anyType
	}
	if hasCostlyDefaults(expr) {
		return anyType
	}
	t := readType(expr)
	t.objectNesting = nesting
	if t.filled > MaxDefaultValues {
		const format = "the optional() defaults of this type multiply to more than the limit of %d values"
		r.forbid(attr.Range, format, MaxDefaultValues)
		return anyType
	}
	return t
}

// readType reads a type twice, with lists and with sets. It rewrites the expression, which is of no use afterwards.
func readType(expr hclsyntax.Expression) variableType {
	sets, optionals := callsOf(expr, "set"), callsOf(expr, "optional")
	checkOperands(expr)
	for _, set := range sets {
		set.Name = "list"
	}
	target, defaults, diags := typeexpr.TypeConstraintWithDefaults(expr)
	if diags.HasErrors() {
		return anyType
	}
	for _, set := range sets {
		set.Name = "set"
	}
	for _, optional := range optionals {
		optional.Args = optional.Args[:min(len(optional.Args), 1)]
	}
	declared, _ := typeexpr.TypeConstraint(expr) // cannot fail, since target did not
	return variableType{declared: declared, target: target, defaults: defaults, filled: filledValues(defaults)}
}

// callsOf returns the calls of a function, the outer ones first.
func callsOf(expr hclsyntax.Expression, name string) (calls []*hclsyntax.FunctionCallExpr) {
	visit(expr, func(node hclsyntax.Node) {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && call.Name == name {
			calls = append(calls, call)
		}
	})
	return calls
}

// objectNesting matters since cty takes twice as long to describe a mismatch for each object around it.
func objectNesting(expr hclsyntax.Expression) (deepest int) {
	var open []hcl.Range
	for _, object := range callsOf(expr, "object") {
		for len(open) > 0 && !open[len(open)-1].Overlaps(object.Range()) {
			open = open[:len(open)-1]
		}
		open = append(open, object.Range())
		deepest = max(deepest, len(open))
	}
	return deepest
}

// hasCostlyDefaults reports whether typeexpr would take too long to convert the defaults of a type.
func hasCostlyDefaults(expr hclsyntax.Expression) bool {
	var work float64
	for _, optional := range callsOf(expr, "optional") {
		if len(optional.Args) != 2 {
			continue
		}
		// Each value of the default may gain every attribute of its type, and is compared with every other.
		typeNodes, valueNodes := countNodes(optional.Args[0]), countNodes(optional.Args[1])
		work += typeNodes * valueNodes * valueNodes
		if work > maxConversionWork {
			return true
		}
	}
	return computedBytes(expr) > maxComputedInType || hasHugeIndex(expr)
}

// maxComputedInType allows a small loop in a default, whose result hasCostlyDefaults cannot count.
const maxComputedInType = 1000

func countNodes(expr hclsyntax.Expression) (count float64) {
	visit(expr, func(hclsyntax.Node) { count++ })
	return count
}

// filledValues multiplies, since each object in a default takes the defaults of its own attributes.
func filledValues(defaults *typeexpr.Defaults) (count float64) {
	if defaults == nil {
		return 0
	}
	objects := map[string]float64{}
	for name, value := range defaults.DefaultValues {
		var size extent
		size.add(value, cty.DynamicPseudoType, 0)
		count += size.values
		objects[name] = size.objects
	}
	for name, child := range defaults.Children {
		count += max(objects[name], 1) * filledValues(child)
	}
	return count
}
