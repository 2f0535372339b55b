package port

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// frame is something around an expression that repeats it, or that may keep it from failing.
type frame interface {
	// enter returns the scopes in which the inside is evaluated.
	enter(outer scope) []scope
	// names returns those that the frame binds.
	names() []string
}

// framesAlong returns the frames between the first and the last node of a lineage.
func framesAlong(lineage []hclsyntax.Node) (frames []frame) {
	innermost := lineage[len(lineage)-1].Range()
	for i, node := range lineage[:len(lineage)-1] {
		child := lineage[i+1]
		switch e := node.(type) {
		case *hclsyntax.ConditionalExpr:
			if child != e.Condition {
				frames = append(frames, branch{e.Condition, child == e.TrueResult})
			}
		case *hclsyntax.FunctionCallExpr:
			if e.Name == "try" || e.Name == "can" {
				frames = append(frames, attempt{})
			}
		case *hclsyntax.ForExpr:
			inside, isInside := child.(hclsyntax.ChildScope)
			if isInside {
				frames = append(frames, loop{e.CollExpr, e.KeyVar, e.ValVar})
			}
			if isInside && e.CondExpr != nil && inside.Expr != e.CondExpr {
				frames = append(frames, branch{e.CondExpr, true})
			}
		case *hclsyntax.Block:
			// A dynamic block does not repeat its own for_each.
			if repeated := dynamicBlock(e); repeated != nil && !repeated.collection.Range().Overlaps(innermost) {
				frames = append(frames, *repeated)
			}
		}
	}
	return frames
}

func dynamicBlock(block *hclsyntax.Block) *forEach {
	collection := block.Body.Attributes["for_each"]
	if block.Type != "dynamic" || len(block.Labels) != 1 || collection == nil {
		return nil
	}
	var iterator hcl.Expression
	if named := block.Body.Attributes["iterator"]; named != nil {
		iterator = named.Expr
	}
	return new(dynamicOf(block.Labels[0], collection.Expr, iterator))
}

// dynamicOf is the frame of a dynamic block. iterator is nil unless the block names one.
func dynamicOf(label string, collection, iterator hcl.Expression) forEach {
	if iterator != nil {
		label = hcl.ExprAsKeyword(iterator)
	}
	return forEach{collection, label}
}

// repetitionOf returns the frame of a resource or a module call.
func repetitionOf(arguments hcl.Attributes) frame {
	switch {
	case arguments["count"] != nil:
		return count{arguments["count"].Expr}
	case arguments["for_each"] != nil:
		return forEach{arguments["for_each"].Expr, "each"}
	}
	return once{}
}

type once struct{}

func (once) names() []string { return nil }

func (once) enter(outer scope) []scope { return []scope{outer} }

type loop struct {
	collection hcl.Expression
	key, value string
}

func (l loop) names() []string { return []string{l.key, l.value} }

func (l loop) enter(outer scope) []scope {
	return forElements(outer, l.collection, func(key, value cty.Value) scope {
		return outer.with(l.key, key).with(l.value, value)
	})
}

type forEach struct {
	collection hcl.Expression
	iterator   string
}

func (f forEach) names() []string { return []string{f.iterator} }

func (f forEach) enter(outer scope) []scope {
	return forElements(outer, f.collection, func(key, value cty.Value) scope {
		return outer.with(f.iterator, cty.ObjectVal(map[string]cty.Value{"key": key, "value": value}))
	})
}

// forElements gives each element of a collection a scope. One scope stands for all if they are not known.
func forElements(outer scope, collection hcl.Expression, bind func(key, value cty.Value) scope) (scopes []scope) {
	elements := outer.value(collection)
	if !elements.IsKnown() || elements.IsNull() || !elements.CanIterateElements() {
		each := bind(cty.DynamicVal, cty.DynamicVal)
		each.undecided = true
		return []scope{each}
	}
	for key, value := range elements.Elements() {
		scopes = append(scopes, bind(key, value))
	}
	return scopes
}

type count struct{ number hcl.Expression }

func (count) names() []string { return []string{"count"} }

func (c count) enter(outer scope) (scopes []scope) {
	number, known := asKnown(outer.value(c.number), cty.Number)
	if !known || number.GreaterThan(cty.NumberIntVal(maxScopes)).True() {
		outer.undecided = true
		return []scope{outer.with("count", cty.DynamicVal)}
	}
	instances, _ := number.AsBigFloat().Int64()
	for i := range instances {
		scopes = append(scopes, outer.with("count", cty.ObjectVal(map[string]cty.Value{"index": cty.NumberIntVal(i)})))
	}
	return scopes
}

// branch is evaluated when a condition has the wanted value.
type branch struct {
	condition hcl.Expression
	wanted    bool
}

func (branch) names() []string { return nil }

func (b branch) enter(outer scope) []scope {
	condition, known := asKnown(outer.value(b.condition), cty.Bool)
	if known && condition.True() != b.wanted {
		return nil
	}
	if !known {
		outer.mayFail, outer.undecided = true, true
	}
	return []scope{outer}
}

// attempt is an argument of try or can.
type attempt struct{}

func (attempt) names() []string { return nil }

func (attempt) enter(outer scope) []scope {
	outer.mayFail = true
	return []scope{outer}
}

// asKnown converts a value that is neither unknown nor null.
func asKnown(value cty.Value, wanted cty.Type) (cty.Value, bool) {
	converted, err := convert.Convert(value, wanted)
	return converted, err == nil && converted.IsKnown() && !converted.IsNull()
}
