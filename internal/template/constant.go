package template

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

var tooMuchComputed = fmt.Sprintf("loops and conditionals could compute more than the limit of %d bytes; "+
	"write the values out", MaxComputedBytes)

// evaluator evaluates the constant expressions of one file, unless that would take too long.
type evaluator struct{ computedBytes float64 }

func (e *evaluator) value(expr hcl.Expression) (cty.Value, hcl.Diagnostics) {
	if native, ok := expr.(hclsyntax.Expression); ok {
		if hasHugeIndex(native) {
			return cty.DynamicVal, refusalAt(expr.Range().Start.Line, numberTooLarge)
		}
		total := e.computedBytes + computedBytes(native)
		if total > MaxComputedBytes {
			return cty.DynamicVal, refusalAt(expr.Range().Start.Line, tooMuchComputed)
		}
		e.computedBytes = total
		checkOperands(native)
	}
	return expr.Value(nil)
}

// computedBytes estimates from above what an expression computes beyond its own text. A loop repeats its body
// at most once for each byte of its collection, and the loops inside it multiply that.
func computedBytes(expr hclsyntax.Expression) float64 {
	var total, product, longest float64
	var outermost hcl.Range
	visit(expr, func(node hclsyntax.Node) {
		collection, body := loopBytes(node)
		if collection == 0 {
			return
		}
		if !outermost.Overlaps(node.Range()) {
			total += product
			outermost, product, longest = node.Range(), body, 0
		}
		longest = max(longest, collection) // a short name may stand for part of an outer collection
		product *= longest
	})
	return total + product
}

// loopBytes returns the lengths of a loop's collection and of the rest of it, or zero for any other node.
func loopBytes(node hclsyntax.Node) (collection, body float64) {
	switch e := node.(type) {
	case *hclsyntax.ForExpr:
		return length(e.CollExpr), length(e) - length(e.CollExpr)
	case *hclsyntax.SplatExpr:
		return length(e.Source), length(e.Each)
	case *hclsyntax.ConditionalExpr:
		return comparedBytes(e.TrueResult, e.FalseResult)
	case *hclsyntax.BinaryOpExpr:
		if isEquality(e) {
			return comparedBytes(e.LHS, e.RHS)
		}
	}
	return 0, 0
}

// comparedBytes counts two collections as a loop over themselves, since cty may take quadratic time to
// compare them or to find one type for both.
func comparedBytes(a, b hclsyntax.Expression) (collection, body float64) {
	if isPrimitive(a) || isPrimitive(b) {
		return 0, 0
	}
	both := length(a) + length(b)
	return both, both
}

func length(node hclsyntax.Node) float64 {
	return float64(max(node.Range().End.Byte-node.Range().Start.Byte, 1))
}

func isEquality(e *hclsyntax.BinaryOpExpr) bool {
	return e.Op == hclsyntax.OpEqual || e.Op == hclsyntax.OpNotEqual
}

func isPrimitive(expr hclsyntax.Expression) bool {
	switch expr.(type) {
	case *hclsyntax.LiteralValueExpr, *hclsyntax.TemplateExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr:
		return true
	}
	return false
}

// hasHugeIndex looks for a literal index such as ["1e600000000"], which hcl would expand to its digits.
func hasHugeIndex(expr hclsyntax.Expression) (huge bool) {
	visit(expr, func(node hclsyntax.Node) {
		var steps hcl.Traversal
		switch e := node.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			steps = e.Traversal
		case *hclsyntax.RelativeTraversalExpr:
			steps = e.Traversal
		}
		for _, step := range steps {
			index, ok := step.(hcl.TraverseIndex)
			huge = huge || ok && tooCostlyAs(cty.Number, index.Key)
		}
	})
	return huge
}

// checkOperands rewrites an expression so that it fails where it would calculate with a huge number.
func checkOperands(expr hclsyntax.Expression) {
	var operands []*hclsyntax.Expression
	visit(expr, func(node hclsyntax.Node) {
		switch e := node.(type) {
		case *hclsyntax.BinaryOpExpr:
			if !isEquality(e) {
				operands = append(operands, &e.LHS, &e.RHS)
			}
		case *hclsyntax.UnaryOpExpr:
			operands = append(operands, &e.Val)
		case *hclsyntax.IndexExpr:
			operands = append(operands, &e.Key)
		}
	})
	for _, operand := range operands {
		*operand = checkedOperand{*operand}
	}
}

type checkedOperand struct{ hclsyntax.Expression }

func (o checkedOperand) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	v, diags := o.Expression.Value(ctx)
	if tooCostlyAs(cty.Number, v) {
		return cty.DynamicVal, refusalAt(o.Range().Start.Line, numberTooLarge)
	}
	return v, diags
}
