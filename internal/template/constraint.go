package template

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// constraint is a declared type, with the defaults of its optional attributes.
type constraint struct {
	ty       cty.Type
	defaults *typeexpr.Defaults
}

// mismatch says where a value departs from a constraint. It holds no part of the value, not even a map key.
type mismatch struct{ path, message string }

func (m *mismatch) under(step string) *mismatch { return &mismatch{step + m.path, m.message} }

// maxUnified is the largest collection of "any" that is converted to one element type, a job that takes
// cty quadratic time. A larger one is taken as it is.
const maxUnified = 500

// conform converts a value as Terraform does for a variable, but yields tuples and objects for all
// collections. It goes element by element, since cty's own conversion is quadratic in their number.
func (c constraint) conform(v cty.Value) (cty.Value, *mismatch) {
	given := v.Type()
	sequence := given.IsTupleType() || given.IsListType() || given.IsSetType()
	mapping := given.IsObjectType() || given.IsMapType()
	switch {
	case c.ty == cty.DynamicPseudoType || v.IsNull():
		return v, nil
	case !v.IsKnown():
		if given == cty.DynamicPseudoType || given.IsPrimitiveType() == c.ty.IsPrimitiveType() {
			return v, nil
		}
	case tooCostlyAs(c.ty, v):
		return v, &mismatch{message: "is out of range: " + faultNumber}
	case c.ty.IsObjectType() && mapping:
		return c.conformObject(v.AsValueMap())
	case c.ty.IsTupleType() && sequence && v.LengthInt() != c.ty.Length():
		return v, &mismatch{message: fmt.Sprintf("must have %d elements", c.ty.Length())}
	case c.ty.IsMapType() && mapping:
		return c.unify(c.conformMap(v.AsValueMap()))
	case (c.ty.IsTupleType() || c.ty.IsListType() || c.ty.IsSetType()) && sequence:
		return c.unify(c.conformSequence(v.AsValueSlice()))
	case c.ty.IsPrimitiveType():
		if converted, err := convert.Convert(v, c.ty); err == nil {
			return converted, nil
		}
	}
	return v, &mismatch{message: "must be of type " + c.ty.FriendlyNameForConstraint()}
}

// inner returns the constraint of an attribute or element. The elements of a collection share the key "".
func (c constraint) inner(key string, ty cty.Type) constraint {
	if c.defaults == nil {
		return constraint{ty: ty}
	}
	return constraint{ty, c.defaults.Children[key]}
}

func (c constraint) conformObject(given map[string]cty.Value) (cty.Value, *mismatch) {
	attributes := map[string]cty.Value{}
	for _, name := range slices.Sorted(maps.Keys(c.ty.AttributeTypes())) {
		v, ok := given[name]
		if !ok && !c.ty.AttributeOptional(name) {
			return cty.NilVal, &mismatch{"." + name, "is required"}
		}
		if !ok || v.IsNull() {
			v = c.defaultOf(name)
		}
		var wrong *mismatch
		if attributes[name], wrong = c.inner(name, c.ty.AttributeType(name)).conform(v); wrong != nil {
			return cty.NilVal, wrong.under("." + name)
		}
	}
	return cty.ObjectVal(attributes), nil
}

func (c constraint) defaultOf(attribute string) cty.Value {
	if c.defaults != nil {
		if v, ok := c.defaults.DefaultValues[attribute]; ok {
			return v
		}
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

func (c constraint) conformMap(elements map[string]cty.Value) (cty.Value, *mismatch) {
	for _, key := range slices.Sorted(maps.Keys(elements)) {
		var wrong *mismatch
		if elements[key], wrong = c.inner("", c.ty.ElementType()).conform(elements[key]); wrong != nil {
			return cty.NilVal, wrong.under("[…]")
		}
	}
	return cty.ObjectVal(elements), nil
}

func (c constraint) conformSequence(elements []cty.Value) (cty.Value, *mismatch) {
	for i, element := range elements {
		var inner constraint
		if c.ty.IsTupleType() {
			inner = c.inner(strconv.Itoa(i), c.ty.TupleElementType(i))
		} else {
			inner = c.inner("", c.ty.ElementType())
		}
		var wrong *mismatch
		if elements[i], wrong = inner.conform(element); wrong != nil {
			return cty.NilVal, wrong.under(fmt.Sprintf("[%d]", i))
		}
	}
	if c.ty.IsSetType() {
		elements = sortedSet(elements)
	}
	return cty.TupleVal(elements), nil
}

// sortedSet gives the elements of a set one order, and drops those that repeat.
func sortedSet(elements []cty.Value) (sorted []cty.Value) {
	bySpelling := map[string]cty.Value{}
	for _, element := range elements {
		bySpelling[string(appendValue(nil, element))] = element
	}
	for _, spelling := range slices.Sorted(maps.Keys(bySpelling)) {
		sorted = append(sorted, bySpelling[spelling])
	}
	return sorted
}

// unify gives the elements of a conformed collection of "any" one type. If they have none in common, that
// is left for the service to say.
func (c constraint) unify(v cty.Value, wrong *mismatch) (cty.Value, *mismatch) {
	if wrong != nil || !c.ty.IsCollectionType() || c.ty.ElementType() != cty.DynamicPseudoType || !v.IsWhollyKnown() {
		return v, wrong
	}
	count := 0
	for range cty.DeepValues(v) {
		if count++; count > maxUnified {
			return v, nil
		}
	}
	if converted, err := convert.Convert(v, c.ty); err == nil {
		return converted, nil
	}
	return v, nil
}
