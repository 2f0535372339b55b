package eval

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// termOf says how the value that evaluate gives comes about.
func (s *scope) termOf(e *expression, within *Instance) *term {
	if e == nil {
		return opaqueTerm()
	}
	return tracer{scope: s, within: within, ctx: s.contextFor(e, within)}.trace(e.syntax)
}

// tracer makes the terms of the parts of one expression.
type tracer struct {
	scope  *scope
	within *Instance
	ctx    *hcl.EvalContext
	// bound holds the variables of the enclosing loops, and item the element of the enclosing splat.
	bound map[string]*term
	item  *term
	loops int
}

// termSteps is what a term costs beyond its value.
const termSteps = 4

func (t tracer) trace(syntax hclsyntax.Expression) *term {
	if !t.scope.meter.affords(termSteps) {
		return opaqueTerm()
	}
	if t.item != nil && startsWithItem(syntax) {
		return t.traceUnknown(syntax) // hcl can evaluate this only as part of its splat
	}
	if value := valueOf(syntax, t.ctx); value.IsWhollyKnown() {
		return knownTerm(value, t.marksOf(syntax))
	}
	return t.traceUnknown(syntax)
}

func startsWithItem(syntax hclsyntax.Expression) bool {
	if _, isItem := syntax.(*hclsyntax.AnonSymbolExpr); isItem {
		return true
	}
	inner := operands(syntax)
	return len(inner) > 0 && startsWithItem(*inner[0])
}

func (t tracer) marksOf(syntax hclsyntax.Expression) (all marks) {
	visit(syntax, func(node hclsyntax.Node) {
		if call, isCall := node.(functionCall); isCall {
			all = all.then(marksOfCall(call.Name))
		}
	})
	for _, reference := range syntax.Variables() {
		all = all.then(t.reference(reference).marks)
	}
	return all.through(syntax)
}

func (t tracer) traceUnknown(syntax hclsyntax.Expression) *term {
	switch e := syntax.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return t.reference(e.Traversal)
	case *hclsyntax.AnonSymbolExpr:
		return t.item
	case *hclsyntax.ParenthesesExpr:
		return t.trace(e.Expression)
	case loopSource:
		return t.trace(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return t.trace(e.Wrapped)
	case *hclsyntax.RelativeTraversalExpr:
		return follow(t.trace(e.Source), e.Traversal)
	case *hclsyntax.IndexExpr:
		return t.index(e)
	case *hclsyntax.TupleConsExpr:
		return tupleTerm(t.traceOperands(e))
	case *hclsyntax.ObjectConsExpr:
		return objectTermOfPairs(t.traceOperands(e))
	case *hclsyntax.SplatExpr:
		return t.splat(e)
	case *hclsyntax.ForExpr:
		return t.loop(e)
	case functionCall:
		return callTerm(e.FunctionCallExpr, t.traceOperands(e.FunctionCallExpr))
	case conditional:
		return computed("conditional", t.traceOperands(e.ConditionalExpr)...)
	case *hclsyntax.BinaryOpExpr:
		return computed(operatorName(e.Op), t.traceOperands(e)...)
	case *hclsyntax.UnaryOpExpr:
		return computed(operatorName(e.Op), t.traceOperands(e)...)
	case *hclsyntax.TemplateExpr, *hclsyntax.TemplateJoinExpr, *hclsyntax.ObjectConsKeyExpr:
		return computed(fmt.Sprintf("%T", e), t.traceOperands(e)...)
	default:
		return opaqueTerm()
	}
}

// operatorName holds within one process, which is as long as a digest is kept.
func operatorName(op *hclsyntax.Operation) string { return fmt.Sprint("operator ", op.Impl) }

func (t tracer) traceOperands(syntax hclsyntax.Expression) (terms []*term) {
	for _, place := range operands(syntax) {
		terms = append(terms, t.trace(*place))
	}
	return terms
}

func (t tracer) reference(reference hcl.Traversal) *term {
	switch root, d := reference.RootName(), t.scope.module.declarationOf(reference); {
	case t.bound[root] != nil:
		return follow(t.bound[root], reference[1:])
	case d != nil:
		return follow(t.scope.term(d), reference[addressLength(reference):])
	case (root == "count" || root == "each") && t.within != nil:
		return follow(t.within.iterationTerm(), reference[1:])
	case root == "path" || root == "terraform":
		return &term{volatile: true}
	default:
		return opaqueTerm()
	}
}

func follow(t *term, steps hcl.Traversal) *term {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			t = t.at(cty.StringVal(step.Name))
		case hcl.TraverseIndex:
			t = t.at(step.Key)
		}
	}
	return t
}

func (t tracer) index(e *hclsyntax.IndexExpr) *term {
	collection, key := t.trace(e.Collection), t.trace(e.Key)
	if key.known() && !key.marks.sensitive() {
		return collection.at(key.value)
	}
	return computed("index", collection, key)
}

// objectTermOfPairs takes keys and values in turn.
func objectTermOfPairs(operands []*term) *term {
	entries := map[string]*term{}
	for pair := range slices.Chunk(operands, 2) {
		key := pair[0]
		if !key.known() || key.marks.sensitive() || keyText(key.value) == "" {
			return computed("object", operands...)
		}
		entries[keyText(key.value)] = pair[1]
	}
	return objectTerm(entries)
}

func callTerm(e *hclsyntax.FunctionCallExpr, arguments []*term) *term {
	if e.Name == "merge" {
		for i, argument := range arguments {
			arguments[i] = argument.shaped()
		}
	}
	isNoObject := func(t *term) bool { return !t.hasShape() || t.isTuple }
	allObjects := !e.ExpandFinal && !slices.ContainsFunc(arguments, isNoObject)
	switch {
	case e.Name == "values" && allObjects && len(arguments) == 1:
		return tupleTerm(arguments[0].inputs)
	case e.Name == "merge" && allObjects:
		entries := map[string]*term{}
		for _, argument := range arguments {
			maps.Copy(entries, argument.entries())
		}
		merged := objectTerm(entries)
		merged.secretKeys = slices.ContainsFunc(arguments, func(argument *term) bool { return argument.secretKeys })
		return merged
	}
	result := computed(fmt.Sprint("function ", e.Name, e.ExpandFinal), arguments...)
	result.volatile = result.volatile || !isPure(e.Name)
	result.marks = result.marks.then(marksOfCall(e.Name))
	return result
}

func (t tracer) splat(e *hclsyntax.SplatExpr) *term {
	source := t.trace(e.Source)
	isOneInstance := source.instance != nil && source.attribute == ""
	if isOneInstance {
		source = tupleTerm([]*term{source})
	}
	if !source.isTuple {
		t.loops++
		t.item = computed(fmt.Sprint("element ", t.loops), source)
		return computed("splat", source, t.trace(e.Each))
	}
	elements := make([]*term, len(source.inputs))
	for i, element := range source.inputs {
		t.item = element
		elements[i] = t.trace(e.Each)
	}
	return tupleTerm(elements)
}

func (t tracer) loop(e *hclsyntax.ForExpr) *term {
	collection := t.trace(e.CollExpr)
	if unrolled := t.unroll(e, collection); unrolled != nil {
		return unrolled
	}
	t.loops++
	key := computed(fmt.Sprint("key ", t.loops), collection)
	element := computed(fmt.Sprint("element ", t.loops), collection)
	parts := []*term{collection}
	for _, place := range operands(e)[1:] {
		parts = append(parts, t.turn(e, key, element, cty.DynamicVal, cty.DynamicVal).trace(*place))
	}
	return computed(fmt.Sprint("for ", e.KeyExpr == nil, e.CondExpr == nil, e.Group), parts...)
}

// unroll is nil unless it is known which turns the loop takes.
func (t tracer) unroll(e *hclsyntax.ForExpr, collection *term) *term {
	elements := valueOf(e.CollExpr, t.ctx)
	isUnorderedYet := elements.Type().IsSetType() && !elements.IsWhollyKnown()
	isOpaqueSecret := collection.marks.sensitive() && !collection.hasShape()
	keysMayBeSensitive := collection.secretKeys || isOpaqueSecret
	if !hasElements(elements) || isUnorderedYet || keysMayBeSensitive || e.Group {
		return nil
	}
	var parts []*term
	for key, element := range elements.Elements() {
		turn := t.turn(e, knownTerm(key, unmarked), collection.at(key).knowing(element), key, element)
		if e.CondExpr != nil {
			switch taken := turn.trace(e.CondExpr); {
			case !taken.known() || taken.marks.sensitive() || taken.value.Type() != cty.Bool:
				return nil
			case !taken.value.RawEquals(cty.True):
				continue
			}
		}
		if e.KeyExpr != nil {
			parts = append(parts, turn.trace(e.KeyExpr))
		}
		parts = append(parts, turn.trace(e.ValExpr))
	}
	if e.KeyExpr == nil {
		return tupleTerm(parts)
	}
	return objectTermOfPairs(parts)
}

// turn returns the tracer for one turn of a loop.
func (t tracer) turn(e *hclsyntax.ForExpr, key, element *term, keyValue, elementValue cty.Value) tracer {
	bound := map[string]*term{}
	maps.Copy(bound, t.bound)
	bound[e.KeyVar], bound[e.ValVar] = key, element
	t.bound, t.ctx = bound, t.ctx.NewChild()
	t.ctx.Variables = map[string]cty.Value{e.KeyVar: keyValue, e.ValVar: elementValue}
	return t
}
