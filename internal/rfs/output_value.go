package rfs

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

const (
	maxOutputDepth = 100
	// maxNumberDigits bounds numbers both as written and in magnitude: printing 1e999999999 would take minutes.
	maxNumberDigits = 4096
)

var errNumberTooLong = fmt.Errorf("it holds a number of more than %d digits", maxNumberDigits)

// outputType reads a bare word or Terraform's JSON notation: RFS documents neither. Anything else is "any type".
func outputType(text string) (ty cty.Type) {
	switch text {
	case "string", "number", "bool":
		text = `"` + text + `"`
	case "list", "set", "map":
		text = `["` + text + `","dynamic"]`
	}
	ty = cty.DynamicPseudoType
	defer func() { _ = recover() }() // cty panics on some malformed object types
	if parsed, err := ctyjson.UnmarshalType([]byte(text)); err == nil {
		ty = parsed.WithoutOptionalAttributesDeep()
	}
	return ty
}

// decodeOutput reads JSON text, and keeps as it is whatever is not JSON or is said to be a string.
func decodeOutput(text string, ty cty.Type) (cty.Value, error) {
	if !json.Valid([]byte(text)) {
		return cty.StringVal(text), nil
	}
	var data any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&data); err != nil {
		return cty.NilVal, err
	}
	_, quoted := data.(string)
	stringOrNull := quoted || data == nil
	if ty == cty.String && !stringOrNull {
		return cty.StringVal(text), nil
	}
	return typed(data, ty, 0)
}

// typed converts decoded JSON. The type only decides what JSON cannot say, so a wrong one never changes a value.
func typed(data any, ty cty.Type, depth int) (cty.Value, error) {
	if depth > maxOutputDepth {
		return cty.NilVal, fmt.Errorf("it is nested more than %d levels deep", maxOutputDepth)
	}
	switch data := data.(type) {
	case string:
		return cty.StringVal(data), nil
	case bool:
		return cty.BoolVal(data), nil
	case json.Number:
		return typedNumber(data)
	case []any:
		return typedSequence(data, ty, depth)
	case map[string]any:
		return typedMapping(data, ty, depth)
	}
	if ty.HasDynamicTypes() {
		ty = cty.DynamicPseudoType
	}
	return cty.NullVal(ty), nil
}

func typedNumber(text json.Number) (cty.Value, error) {
	if len(text) > maxNumberDigits {
		return cty.NilVal, errNumberTooLong
	}
	number, err := cty.ParseNumberVal(string(text))
	if err != nil || number.AsBigFloat().IsInf() {
		return cty.NilVal, errNumberTooLong
	}
	const maxBits = maxNumberDigits * 10 / 3
	if bits := number.AsBigFloat().MantExp(nil); bits < -maxBits || bits > maxBits {
		return cty.NilVal, errNumberTooLong
	}
	return number, nil
}

func typedSequence(data []any, ty cty.Type, depth int) (_ cty.Value, err error) {
	items := make([]cty.Value, len(data))
	for i, item := range data {
		itemType := elementType(ty)
		if ty.IsTupleType() && i < ty.Length() {
			itemType = ty.TupleElementType(i)
		}
		if items[i], err = typed(item, itemType, depth+1); err != nil {
			return cty.NilVal, err
		}
	}
	itemType, uniform := commonType(slices.Values(items), elementType(ty))
	switch {
	case uniform && ty.IsListType() && len(items) == 0:
		return cty.ListValEmpty(itemType), nil
	case uniform && ty.IsListType():
		return cty.ListVal(items), nil
	case uniform && ty.IsSetType() && len(items) == 0:
		return cty.SetValEmpty(itemType), nil
	case uniform && ty.IsSetType():
		return cty.SetVal(items), nil
	}
	return cty.TupleVal(items), nil
}

func typedMapping(data map[string]any, ty cty.Type, depth int) (_ cty.Value, err error) {
	items := make(map[string]cty.Value, len(data))
	for key, item := range data {
		itemType := elementType(ty)
		if ty.IsObjectType() && ty.HasAttribute(key) {
			itemType = ty.AttributeType(key)
		}
		if items[key], err = typed(item, itemType, depth+1); err != nil {
			return cty.NilVal, err
		}
	}
	itemType, uniform := commonType(maps.Values(items), elementType(ty))
	switch {
	case uniform && ty.IsMapType() && len(items) == 0:
		return cty.MapValEmpty(itemType), nil
	case uniform && ty.IsMapType():
		return cty.MapVal(items), nil
	}
	return cty.ObjectVal(items), nil
}

func elementType(ty cty.Type) cty.Type {
	if ty.IsCollectionType() {
		return ty.ElementType()
	}
	return cty.DynamicPseudoType
}

// commonType reports whether the items can form a collection, and of what. Without items, that is the declared type.
func commonType(items iter.Seq[cty.Value], declared cty.Type) (common cty.Type, ok bool) {
	common = declared
	for item := range items {
		if common == cty.DynamicPseudoType {
			common = item.Type()
		}
		if item.Type() == cty.DynamicPseudoType || !item.Type().Equals(common) {
			return common, false
		}
	}
	return common, !common.HasDynamicTypes()
}
