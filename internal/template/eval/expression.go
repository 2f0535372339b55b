package eval

import (
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// expression is an expression of a template, made safe to evaluate.
type expression struct {
	syntax     hclsyntax.Expression
	references []hcl.Traversal
}

func expressionOf(syntax hclsyntax.Expression) *expression {
	return &expression{syntax: prepare(syntax, false), references: syntax.Variables()}
}

// operands returns the places of a node's own operands.
func operands(syntax hclsyntax.Expression) (places []*hclsyntax.Expression) {
	add := func(more ...*hclsyntax.Expression) { places = append(places, more...) }
	addAll := func(list []hclsyntax.Expression) {
		for i := range list {
			add(&list[i])
		}
	}
	switch e := syntax.(type) {
	case *hclsyntax.ParenthesesExpr:
		add(&e.Expression)
	case *hclsyntax.RelativeTraversalExpr:
		add(&e.Source)
	case *hclsyntax.IndexExpr:
		add(&e.Collection, &e.Key)
	case *hclsyntax.FunctionCallExpr:
		addAll(e.Args)
	case *hclsyntax.ConditionalExpr:
		add(&e.Condition, &e.TrueResult, &e.FalseResult)
	case *hclsyntax.TupleConsExpr:
		addAll(e.Exprs)
	case *hclsyntax.ObjectConsExpr:
		for i := range e.Items {
			add(&e.Items[i].KeyExpr, &e.Items[i].ValueExpr)
		}
	case *hclsyntax.ObjectConsKeyExpr:
		add(&e.Wrapped)
	case *hclsyntax.ForExpr:
		add(&e.CollExpr, &e.KeyExpr, &e.ValExpr, &e.CondExpr)
	case *hclsyntax.SplatExpr:
		add(&e.Source, &e.Each)
	case *hclsyntax.BinaryOpExpr:
		add(&e.LHS, &e.RHS)
	case *hclsyntax.UnaryOpExpr:
		add(&e.Val)
	case *hclsyntax.TemplateExpr:
		addAll(e.Parts)
	case *hclsyntax.TemplateJoinExpr:
		add(&e.Tuple)
	case *hclsyntax.TemplateWrapExpr:
		add(&e.Wrapped)
	}
	return slices.DeleteFunc(places, func(place *hclsyntax.Expression) bool { return *place == nil })
}

// detached returns a copy of a node that has operands, in which those can be replaced.
func detached(syntax hclsyntax.Expression) hclsyntax.Expression {
	node := reflect.New(reflect.TypeOf(syntax).Elem())
	node.Elem().Set(reflect.ValueOf(syntax).Elem())
	copied := node.Interface().(hclsyntax.Expression)
	switch e := copied.(type) {
	case *hclsyntax.FunctionCallExpr:
		e.Args = slices.Clone(e.Args)
	case *hclsyntax.TupleConsExpr:
		e.Exprs = slices.Clone(e.Exprs)
	case *hclsyntax.ObjectConsExpr:
		e.Items = slices.Clone(e.Items)
	case *hclsyntax.TemplateExpr:
		e.Parts = slices.Clone(e.Parts)
	}
	return copied
}

// prepare wraps the nodes to which hcl would give a value or an error although the result is not known here.
// It returns a copy, because porting reads the same tree. tried means that it lies in an argument of try or can.
func prepare(syntax hclsyntax.Expression, tried bool) hclsyntax.Expression {
	call, isCall := syntax.(*hclsyntax.FunctionCallExpr)
	tried = tried || isCall && catchesErrors(call)
	if len(operands(syntax)) > 0 {
		syntax = detached(syntax)
	}
	for _, place := range operands(syntax) {
		*place = prepare(*place, tried)
	}
	switch e := syntax.(type) {
	case *hclsyntax.FunctionCallExpr:
		// Terraform 1.5 fails on nonsensitive of what is not sensitive, and values carry no such mark here.
		return functionCall{FunctionCallExpr: e, undecided: tried && e.Name == "nonsensitive"}
	case *hclsyntax.ConditionalExpr:
		return conditional{e}
	case *hclsyntax.ForExpr:
		e.CollExpr = loopSource{&hclsyntax.ParenthesesExpr{Expression: e.CollExpr, SrcRange: e.CollExpr.Range()}}
	case *hclsyntax.BinaryOpExpr:
		if tried && e.Op.ShortCircuit != nil {
			// Terraform 1.5 evaluates both sides of && and ||, and fails if either does.
			e.Op = &hclsyntax.Operation{Impl: e.Op.Impl, Type: e.Op.Type}
		}
	}
	return syntax
}

// functionCall is unknown, and no error, for a function that is not computed here.
type functionCall struct {
	*hclsyntax.FunctionCallExpr

	// undecided means that it matters whether the call fails, and that this cannot be told.
	undecided bool
}

func (c functionCall) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	meter := meterIn(ctx)
	if _, computed := functions[c.Name]; !computed || c.undecided || meter.spent() {
		return meter.charge(cty.DynamicVal), nil
	}
	call := *c.FunctionCallExpr
	if catchesErrors(&call) {
		if call.Args = attempts(call.Args, ctx); call.Args == nil {
			return cty.DynamicVal, nil
		}
	}
	value, diags := call.Value(ctx)
	if diags.HasErrors() {
		return value, diags
	}
	return meter.charge(value), nil
}

func catchesErrors(call *hclsyntax.FunctionCallExpr) bool {
	return call.Name == "try" || call.Name == "can"
}

// attempts evaluates the arguments of try or can until one succeeds. It is nil if one has met an unknown value,
// even one that it has no use for, since Terraform may fail on what that turns out to be.
func attempts(arguments []hclsyntax.Expression, ctx *hcl.EvalContext) (made []hclsyntax.Expression) {
	meter := meterIn(ctx)
	unknowns := meter.unknowns
	for _, argument := range arguments {
		for _, reference := range argument.Variables() {
			if value, diags := reference.TraverseAbs(ctx); !diags.HasErrors() {
				meter.charge(value)
			}
		}
		attempt := evaluate(argument, ctx)
		if meter.unknowns > unknowns {
			return nil
		}
		made = append(made, attempt)
		if !attempt.diags.HasErrors() {
			break
		}
	}
	return made
}

// loopSource pays for the turns of a loop before they are taken.
type loopSource struct{ *hclsyntax.ParenthesesExpr }

func (s loopSource) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	value, diags := s.Expression.Value(ctx)
	if diags.HasErrors() {
		return value, diags
	}
	return meterIn(ctx).charge(value), diags
}

// conditional is unknown where the type of the other result, which is unknown here, could convert the chosen one.
type conditional struct{ *hclsyntax.ConditionalExpr }

func (c conditional) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	ifTrue, ifFalse := evaluate(c.TrueResult, ctx), evaluate(c.FalseResult, ctx)
	choice := hclsyntax.ConditionalExpr{
		Condition: c.Condition, TrueResult: ifTrue, FalseResult: ifFalse, SrcRange: c.SrcRange,
	}
	if !ifTrue.awaitsType() && !ifFalse.awaitsType() {
		return choice.Value(ctx)
	}
	value, diags := choice.Value(ctx)
	if !survivesConversion(value) {
		return meterIn(ctx).charge(cty.DynamicVal), nil
	}
	return value, diags
}

// survivesConversion reports whether a value stays the same whichever type it has to share.
func survivesConversion(value cty.Value) bool {
	ofStrings := value.Type().Equals(cty.List(cty.String)) || value.Type().Equals(cty.Map(cty.String))
	return value.IsKnown() && (value.IsNull() || value.Type() == cty.String || ofStrings)
}

// evaluated is an operand whose value has been computed.
type evaluated struct {
	hclsyntax.Expression

	value cty.Value
	diags hcl.Diagnostics
}

func evaluate(syntax hclsyntax.Expression, ctx *hcl.EvalContext) evaluated {
	value, diags := syntax.Value(ctx)
	return evaluated{syntax, value, diags}
}

func (e evaluated) Value(*hcl.EvalContext) (cty.Value, hcl.Diagnostics) { return e.value, e.diags }

func (e evaluated) awaitsType() bool { return !e.diags.HasErrors() && hasUnknownType(e.value) }

// valueOf is unknown for an expression that fails. Whether that is an error is left to Terraform.
func valueOf(syntax hclsyntax.Expression, ctx *hcl.EvalContext) cty.Value {
	meter := meterIn(ctx)
	if meter.spent() {
		return cty.DynamicVal
	}
	value, diags := syntax.Value(ctx)
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	return meter.charge(value)
}
