package eval

import (
	"reflect"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

const (
	// maxSteps bounds the work of one evaluation. Whatever is computed after that is unknown.
	maxSteps = 500_000
	// maxLength bounds a collection, since cty takes quadratic time to convert one.
	maxLength = 2048
	// bytesPerStep prices strings.
	bytesPerStep = 32
)

// meter counts the values that an evaluation handles, and those of them that are unknown.
type meter struct{ steps, unknowns int }

// meterName is no identifier, so a template cannot name it.
const meterName = " meter"

var meterType = cty.Capsule("meter", reflect.TypeFor[meter]())

func (m *meter) context() *hcl.EvalContext {
	variables := map[string]cty.Value{meterName: cty.CapsuleVal(meterType, m)}
	return &hcl.EvalContext{Functions: functions, Variables: variables}
}

func meterIn(ctx *hcl.EvalContext) *meter {
	for ctx.Parent() != nil {
		ctx = ctx.Parent()
	}
	return ctx.Variables[meterName].EncapsulatedValue().(*meter)
}

func (m *meter) spent() bool { return m.steps > maxSteps }

// affords spends the steps, and reports whether the evaluation is still within its bound.
func (m *meter) affords(steps int) bool {
	m.steps += steps
	return !m.spent()
}

// charge returns the value, or an unknown one if that is too large to work with.
func (m *meter) charge(value cty.Value) cty.Value {
	if !m.affordsValue(value) {
		m.unknowns++
		return cty.DynamicVal
	}
	return value
}

func (m *meter) affordsValue(value cty.Value) bool {
	switch {
	case hasElements(value):
		length := value.LengthInt()
		if length > maxLength || !m.affords(1+length*length/maxLength) {
			return false
		}
		for _, element := range value.Elements() {
			if !m.affordsValue(element) {
				return false
			}
		}
		return true
	case value.Type() == cty.String && value.IsKnown() && !value.IsNull():
		return m.affords(1 + len(value.AsString())/bytesPerStep)
	case !value.IsKnown():
		m.unknowns++
		return m.affords(1)
	default:
		return m.affords(1)
	}
}

func hasElements(value cty.Value) bool {
	return value.IsKnown() && !value.IsNull() && value.CanIterateElements()
}

func isMapping(value cty.Value) bool { return value.Type().IsObjectType() || value.Type().IsMapType() }

// hasUnknownType is true of a value that holds a resource's attribute, whose type only its provider knows.
func hasUnknownType(value cty.Value) bool {
	return value.Type().HasDynamicTypes() && !value.IsWhollyKnown()
}
