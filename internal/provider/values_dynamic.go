package provider

import (
	"context"
	"fmt"
	"math/big"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/zclconf/go-cty/cty"
)

// whollyKnown reports whether no part of any value is unknown.
func whollyKnown(values ...attr.Value) bool {
	for _, value := range values {
		if !toCty(value).IsWhollyKnown() {
			return false
		}
	}
	return true
}

// toCty converts a value to what a tfvars file can say:
// collections become tuples and objects, and nulls lose their type.
func toCty(value attr.Value) cty.Value {
	switch {
	case value.IsUnknown():
		return cty.DynamicVal
	case value.IsNull():
		return cty.NullVal(cty.DynamicPseudoType)
	}
	switch value := value.(type) {
	case types.Dynamic:
		return toCty(value.UnderlyingValue())
	case types.String:
		return cty.StringVal(value.ValueString())
	case types.Bool:
		return cty.BoolVal(value.ValueBool())
	case types.Number:
		return cty.NumberVal(value.ValueBigFloat())
	case types.Int64:
		return cty.NumberIntVal(value.ValueInt64())
	case types.Float64:
		return cty.NumberVal(big.NewFloat(value.ValueFloat64()))
	case types.Object:
		return objectToCty(value.Attributes())
	case types.Map:
		return objectToCty(value.Elements())
	case interface{ Elements() []attr.Value }:
		elements := value.Elements()
		converted := make([]cty.Value, len(elements))
		for i, element := range elements {
			converted[i] = toCty(element)
		}
		tuple := cty.TupleVal(converted)
		if _, isSet := value.(types.Set); isSet && len(elements) > 1 && !tuple.IsWhollyKnown() {
			return cty.DynamicVal // Its elements may yet change places, or turn out to be the same.
		}
		return tuple
	default:
		panic(fmt.Sprintf("no schema holds a %T", value))
	}
}

func objectToCty(attributes map[string]attr.Value) cty.Value {
	converted := make(map[string]cty.Value, len(attributes))
	for name, attribute := range attributes {
		converted[name] = toCty(attribute)
	}
	return cty.ObjectVal(converted)
}

// fromCty converts a known value, keeping its type.
func fromCty(value cty.Value) attr.Value {
	switch valueType := value.Type(); {
	case value.IsNull():
		return frameworkType(valueType).ValueType(context.Background())
	case valueType == cty.String:
		return types.StringValue(value.AsString())
	case valueType == cty.Bool:
		return types.BoolValue(value.True())
	case valueType == cty.Number:
		return types.NumberValue(value.AsBigFloat())
	case valueType.IsObjectType(), valueType.IsMapType():
		attributes := map[string]attr.Value{}
		for name, attribute := range value.AsValueMap() {
			attributes[name] = fromCty(attribute)
		}
		if valueType.IsMapType() && !valueType.HasDynamicTypes() {
			return types.MapValueMust(frameworkType(valueType.ElementType()), attributes)
		}
		return objectOfValues(attributes)
	default:
		return sequenceFromCty(value)
	}
}

func sequenceFromCty(value cty.Value) attr.Value {
	elements := make([]attr.Value, 0, value.LengthInt())
	for _, element := range value.Elements() {
		elements = append(elements, fromCty(element))
	}
	switch sequenceType := frameworkType(value.Type()).(type) {
	case types.ListType:
		return types.ListValueMust(sequenceType.ElemType, elements)
	case types.SetType:
		return types.SetValueMust(sequenceType.ElemType, elements)
	default:
		return tupleOfValues(elements)
	}
}

func tupleOfValues(elements []attr.Value) basetypes.TupleValue {
	elementTypes := make([]attr.Type, len(elements))
	for i, element := range elements {
		elementTypes[i] = element.Type(context.Background())
	}
	return types.TupleValueMust(elementTypes, elements)
}

// frameworkType converts a type. The framework has no collections of an open type, so those stay open as a whole.
func frameworkType(valueType cty.Type) attr.Type {
	switch {
	case valueType.HasDynamicTypes():
		return types.DynamicType
	case valueType == cty.String:
		return types.StringType
	case valueType == cty.Bool:
		return types.BoolType
	case valueType == cty.Number:
		return types.NumberType
	case valueType.IsListType():
		return types.ListType{ElemType: frameworkType(valueType.ElementType())}
	case valueType.IsSetType():
		return types.SetType{ElemType: frameworkType(valueType.ElementType())}
	case valueType.IsMapType():
		return types.MapType{ElemType: frameworkType(valueType.ElementType())}
	case valueType.IsTupleType():
		var tuple types.TupleType
		for _, elementType := range valueType.TupleElementTypes() {
			tuple.ElemTypes = append(tuple.ElemTypes, frameworkType(elementType))
		}
		return tuple
	default:
		object := types.ObjectType{AttrTypes: map[string]attr.Type{}}
		for name, attributeType := range valueType.AttributeTypes() {
			object.AttrTypes[name] = frameworkType(attributeType)
		}
		return object
	}
}

// objectOfValues makes an object whose type is that of its attributes.
func objectOfValues(attributes map[string]attr.Value) basetypes.ObjectValue {
	attributeTypes := make(map[string]attr.Type, len(attributes))
	for name, attribute := range attributes {
		attributeTypes[name] = attribute.Type(context.Background())
	}
	return types.ObjectValueMust(attributeTypes, attributes)
}

// attributesOf returns the entries of a dynamic value that is an object or a map.
func attributesOf(value types.Dynamic) map[string]attr.Value {
	switch value := value.UnderlyingValue().(type) {
	case types.Object:
		return value.Attributes()
	case types.Map:
		return value.Elements()
	default:
		return map[string]attr.Value{}
	}
}
