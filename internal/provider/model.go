package provider

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// A model is a struct with a tfsdk tag for each attribute of its schema. A field that a configuration can set is one of
// the framework's values; a computed one may be plain Go, where nil is null.
//
// decode and encode stand in for the framework's Get and Set, which compile a regular expression for every field of
// every element. With those, the benchmark's data source of 10,000 stacks takes a third longer.

// decode returns the model of a configuration, state or plan, or nil if that is null.
func decode[M any](ctx context.Context, data tfsdk.State, diags *diag.Diagnostics) *M {
	if data.Raw.IsNull() {
		return nil
	}
	model := new(M)
	report(diags, "Cannot decode a value from Terraform", decodeInto(ctx, data, reflect.ValueOf(model).Elem()))
	return model
}

func decodeInto(ctx context.Context, data tfsdk.State, model reflect.Value) error {
	var attributes map[string]tftypes.Value
	if err := data.Raw.As(&attributes); err != nil {
		return err
	}
	objectType, _ := data.Schema.Type().(attr.TypeWithAttributeTypes)
	attributeTypes := objectType.AttributeTypes()
	fields, err := fieldsFor(model.Type(), attributeTypes)
	if err != nil {
		return err
	}
	for name, index := range fields {
		field := model.FieldByIndex(index)
		if !field.Type().Implements(frameworkValue) && attributes[name].IsNull() {
			continue
		}
		value, err := attributeTypes[name].ValueFromTerraform(ctx, attributes[name])
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		field.Set(reflect.ValueOf(value))
	}
	return nil
}

// encode returns a model, or a slice of them, as a value of the given type.
func encode(ctx context.Context, model any, as attr.Type, diags *diag.Diagnostics) tftypes.Value {
	value, err := encodeValue(ctx, reflect.ValueOf(model), as.TerraformType(ctx))
	report(diags, "Cannot encode a value for Terraform", err)
	return value
}

// assign gives one of the framework's values, which keeps its type, the content of a plain one.
func assign[V attr.Value](ctx context.Context, target *V, plain any, diags *diag.Diagnostics) {
	valueType := (*target).Type(ctx)
	value, err := valueType.ValueFromTerraform(ctx, encode(ctx, plain, valueType, diags))
	report(diags, "Cannot encode a value for Terraform", err)
	*target, _ = value.(V)
}

func encodeValue(ctx context.Context, value reflect.Value, as tftypes.Type) (tftypes.Value, error) {
	if own, ok := value.Interface().(attr.Value); ok {
		return own.ToTerraformValue(ctx)
	}
	if kind := value.Kind(); (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map) &&
		value.IsNil() {
		return tftypes.NewValue(as, nil), nil
	}
	value = reflect.Indirect(value)
	var err error
	switch as := as.(type) {
	case tftypes.Object:
		fields, err := fieldsFor(value.Type(), as.AttributeTypes)
		attributes := make(map[string]tftypes.Value, len(fields))
		for name, index := range fields {
			if attributes[name], err = encodeValue(
				ctx, value.FieldByIndex(index), as.AttributeTypes[name],
			); err != nil {
				break
			}
		}
		return valueUnless(err, as, attributes)
	case tftypes.List:
		elements := make([]tftypes.Value, value.Len())
		for i := 0; i < len(elements) && err == nil; i++ {
			elements[i], err = encodeValue(ctx, value.Index(i), as.ElementType)
		}
		return valueUnless(err, as, elements)
	case tftypes.Map:
		entries := make(map[string]tftypes.Value, value.Len())
		for entry := value.MapRange(); err == nil && entry.Next(); {
			entries[entry.Key().String()], err = encodeValue(ctx, entry.Value(), as.ElementType)
		}
		return valueUnless(err, as, entries)
	default:
		return tftypes.NewValue(as, value.Interface()), nil
	}
}

func valueUnless(err error, as tftypes.Type, content any) (tftypes.Value, error) {
	if err != nil {
		return tftypes.NewValue(as, nil), err
	}
	return tftypes.NewValue(as, content), nil
}

var (
	frameworkValue = reflect.TypeFor[attr.Value]()
	modelFields    syncMap[reflect.Type, map[string][]int]
)

// fieldsFor returns the index of each attribute's field. A model has to match its schema exactly.
func fieldsFor[T any](model reflect.Type, attributes map[string]T) (map[string][]int, error) {
	if fields, ok := modelFields.load(model); ok {
		return fields, nil
	}
	fields := map[string][]int{}
	for _, field := range reflect.VisibleFields(model) {
		if name, tagged := field.Tag.Lookup("tfsdk"); tagged {
			fields[name] = field.Index
		}
	}
	if have, want := sortedKeys(fields), sortedKeys(attributes); !slices.Equal(have, want) {
		return nil, fmt.Errorf("%s has the attributes %v, and its schema %v", model, have, want)
	}
	return modelFields.loadOrStore(model, fields), nil
}
