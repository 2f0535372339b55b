package template

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// cty compares each element of a collection with every other to convert it. A value that is past these bounds
// is left for the service to check.
const (
	maxConversionWork  = 25_000_000 // values times the length of the longest collection
	maxConversionDepth = 32
	// mismatchSteps is the work, for each value, of describing a mismatch. Each object around the value doubles it.
	mismatchSteps = 32
)

// convert does to a value what Terraform does for a variable. Collections come back as tuples and objects.
// The error shows no part of the value, not even a map key.
func (t variableType) convert(v cty.Value) (cty.Value, error) {
	var size extent
	size.add(v, t.declared, 0)
	if size.hugeNumber {
		return v, errors.New(numberTooLarge)
	}
	typeAwaitsValue := t.target.HasDynamicTypes() && !v.IsWhollyKnown()
	if t.target == cty.DynamicPseudoType || typeAwaitsValue || !t.isQuickToConvert(size) {
		return v, nil
	}
	v = asLiteral(v, t.target) // as the service reads it
	if t.defaults != nil {
		v = t.defaults.Apply(v)
	}
	isConvertible := v.Type().Equals(t.target) || convert.GetConversionUnsafe(v.Type(), t.target) != nil
	if !isConvertible {
		// The message names the declared type, since the target has a list for each set.
		return v, withoutValue(errors.New(convert.MismatchMessage(v.Type(), t.declared)))
	}
	v, err := convert.Convert(v, t.target)
	if err != nil {
		return v, withoutValue(err)
	}
	if holdsHugeNumber(v) {
		return v, errors.New(numberTooLarge)
	}
	return asLiteral(v, t.declared), nil
}

// convertExactly is convert for an evaluation, which needs Terraform's very types, or else an unknown value.
func (t variableType) convertExactly(v cty.Value) cty.Value {
	if t.spelling == "" {
		return v
	}
	var size extent
	size.add(v, t.declared, 0)
	typeAwaitsValue := t.target.HasDynamicTypes() && v.Type().HasDynamicTypes() && !v.IsWhollyKnown()
	isNotUnderstood := t.target == cty.DynamicPseudoType // "any" has no spelling, and has returned above
	isTooCostly := size.hugeNumber || !t.isQuickToConvert(size)
	if typeAwaitsValue || isNotUnderstood || isTooCostly {
		return cty.DynamicVal
	}
	if t.defaults != nil && !v.IsNull() {
		v = t.defaults.Apply(v)
	}
	converted, err := convert.Convert(v, t.declared)
	if err != nil {
		return cty.DynamicVal
	}
	return converted
}

func (t variableType) isQuickToConvert(size extent) bool {
	values := size.values + size.objects*t.filled
	longest := max(size.longest, t.filled)
	if t.target.HasDynamicTypes() {
		longest = values // the elements of different collections may have to find one type
	}
	mismatchWork := math.Ldexp(mismatchSteps, t.objectNesting)
	return values*max(longest, mismatchWork) <= maxConversionWork && size.depth <= maxConversionDepth
}

// extent is the size of a value that has all the attributes of its type.
type extent struct {
	values, objects float64
	longest         float64 // of its collections
	depth           int
	hugeNumber      bool
}

func (e *extent) add(v cty.Value, ty cty.Type, depth int) {
	e.values++
	e.depth = max(e.depth, depth)
	e.hugeNumber = e.hugeNumber || tooCostlyAs(ty, v)
	if !hasElements(v) {
		return
	}
	if isMapping(v) {
		e.objects++
	}
	if ty.IsObjectType() {
		e.values += float64(len(ty.AttributeTypes()))
	}
	e.longest = max(e.longest, float64(v.LengthInt()))
	for key, element := range v.Elements() {
		e.add(element, elementType(ty, key), depth+1)
	}
}

func hasElements(v cty.Value) bool { return v.IsKnown() && !v.IsNull() && v.CanIterateElements() }

func isMapping(v cty.Value) bool { return v.Type().IsObjectType() || v.Type().IsMapType() }

// elementType returns the type that ty has under a key, which is "any" if it has none.
func elementType(ty cty.Type, key cty.Value) cty.Type {
	switch {
	case ty.IsCollectionType():
		return ty.ElementType()
	case !key.IsKnown() || key.IsNull(): // the keys of a set are its elements
	case ty.IsObjectType() && key.Type() == cty.String && ty.HasAttribute(key.AsString()):
		return ty.AttributeType(key.AsString())
	case ty.IsTupleType() && key.Type() == cty.Number:
		if i, _ := key.AsBigFloat().Int64(); 0 <= i && i < int64(ty.Length()) {
			return ty.TupleElementType(int(i))
		}
	}
	return cty.DynamicPseudoType
}

// asLiteral returns a value as tuples, objects and untyped nulls. What ty declares as a set is put in order.
func asLiteral(v cty.Value, ty cty.Type) cty.Value {
	switch {
	case v.IsNull():
		return cty.NullVal(cty.DynamicPseudoType)
	case !v.IsKnown() && !v.Type().IsPrimitiveType() && !ty.IsPrimitiveType():
		return cty.DynamicVal // any kind of collection may turn out to fit
	case !hasElements(v):
		return v
	case isMapping(v):
		attributes := map[string]cty.Value{}
		for key, element := range v.Elements() {
			attributes[key.AsString()] = asLiteral(element, elementType(ty, key))
		}
		return cty.ObjectVal(attributes)
	}
	var elements []cty.Value
	for key, element := range v.Elements() {
		elements = append(elements, asLiteral(element, elementType(ty, key)))
	}
	if ty.IsSetType() {
		elements = sortedSet(elements)
	}
	if ty.Equals(cty.Set(cty.DynamicPseudoType)) && isSmallSet(v) {
		elements = cty.SetVal(v.AsValueSlice()).AsValueSlice() // digests in state rest on cty's order for these
	}
	return cty.TupleVal(elements)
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

const maxSmallSet = 500

// isSmallSet reports whether cty is quick to make a set of a list. It prints fractions to compare them.
func isSmallSet(list cty.Value) bool {
	count := 0
	for _, v := range cty.DeepValues(list) {
		isFraction := v.Type() == cty.Number && !v.IsNull() && !v.AsBigFloat().IsInt()
		count++
		if count > maxSmallSet || isFraction {
			return false
		}
	}
	return list.LengthInt() > 0
}

// valueInMessage matches what cty quotes of a value: a map key, or the right spelling of a bool.
var valueInMessage = regexp.MustCompile(`(element) "(?:[^"\\]|\\.)*"|; to convert .*`)

// withoutValue words an error of cty so that it says where the mismatch is, but not what stands there.
func withoutValue(err error) error {
	var place strings.Builder
	pathError, _ := errors.AsType[cty.PathError](err)
	for _, step := range pathError.Path {
		switch step := step.(type) {
		case cty.GetAttrStep:
			fmt.Fprintf(&place, "attribute %q: ", step.Name)
		case cty.IndexStep:
			fmt.Fprintf(&place, "element %s: ", appendValue(nil, step.Key))
		}
	}
	return errors.New(valueInMessage.ReplaceAllString(place.String()+err.Error(), "$1"))
}
