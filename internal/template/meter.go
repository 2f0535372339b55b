package template

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// meter bounds the work of evaluating constant expressions. Literals are free, since their cost follows
// their length; but a few nested loops or products could fill any memory.
type meter struct {
	spent int
	fault string // the limit that was broken
}

// valueBytes is charged for each value, on top of the length of a string.
const valueBytes = 64

var faultComputed = fmt.Sprintf("expressions compute more than the limit of %d bytes; write the values out", MaxComputedBytes)

// attach rewires an expression so that every operand passes through the meter. After a fault, they
// evaluate to unknown values at no cost.
func (m *meter) attach(expr hclsyntax.Expression) {
	var operands, loopBodies []*hclsyntax.Expression
	var traversals []hcl.Traversal
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		switch e := node.(type) {
		case *hclsyntax.ForExpr:
			operands = append(operands, &e.CollExpr)
			loopBodies = append(loopBodies, &e.KeyExpr, &e.ValExpr, &e.CondExpr)
		case *hclsyntax.ConditionalExpr:
			operands = append(operands, &e.TrueResult, &e.FalseResult)
		case *hclsyntax.BinaryOpExpr:
			operands = append(operands, &e.LHS, &e.RHS)
		case *hclsyntax.UnaryOpExpr:
			if _, literal := e.Val.(*hclsyntax.LiteralValueExpr); !literal {
				operands = append(operands, &e.Val)
			}
		case *hclsyntax.IndexExpr:
			operands = append(operands, &e.Key)
		case *hclsyntax.SplatExpr:
			loopBodies = append(loopBodies, &e.Each)
		case *hclsyntax.ScopeTraversalExpr:
			traversals = append(traversals, e.Traversal)
		case *hclsyntax.RelativeTraversalExpr:
			traversals = append(traversals, e.Traversal)
		}
		return nil
	})
	for _, operand := range operands {
		*operand = metered{*operand, m, 0}
	}
	for _, body := range loopBodies {
		if *body != nil {
			at := (*body).Range()
			*body = metered{*body, m, max(at.End.Byte-at.Start.Byte, 0)}
		}
	}
	for _, traversal := range traversals {
		for i, step := range traversal {
			if index, ok := step.(hcl.TraverseIndex); ok && tooCostlyAs(cty.Number, index.Key) {
				m.fault = faultNumber
				traversal[i] = hcl.TraverseIndex{Key: cty.DynamicVal}
			}
		}
	}
}

type metered struct {
	hclsyntax.Expression
	meter *meter
	fee   int // for each evaluation: the literals in a loop are built again at every turn
}

func (e metered) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if e.meter.fault == "" {
		v, diags := e.Expression.Value(ctx)
		e.meter.spent += e.fee
		if e.meter.charge(v); e.meter.fault == "" {
			return v, diags
		}
	}
	return cty.DynamicVal, nil
}

func (m *meter) charge(v cty.Value) {
	m.spent += valueBytes
	switch {
	case m.spent > MaxComputedBytes:
		m.fault = faultComputed
	case !v.IsKnown() || v.IsNull():
	case tooCostlyAs(cty.Number, v):
		m.fault = faultNumber
	case v.Type() == cty.String:
		m.spent += len(v.AsString())
	case v.CanIterateElements():
		for it := v.ElementIterator(); m.fault == "" && it.Next(); {
			key, element := it.Element()
			if key.Type() == cty.String {
				m.spent += len(key.AsString())
			}
			m.charge(element)
		}
	}
}
