package provider

import (
	"context"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// maxRememberedBytes keeps long values, such as templates, from being held a second time.
const maxRememberedBytes = 1024

// encodedStack is a stack as Terraform sends it, split into attributes that are still in MessagePack.
// A null attribute is empty.
type encodedStack map[string]msgpack.RawMessage

// splitStack returns nil for a stack that is null or cannot be read, which is left to the long way.
func splitStack(value *tfprotov6.DynamicValue) (stack encodedStack) {
	if value == nil || msgpack.Unmarshal(value.MsgPack, &stack) != nil {
		return nil
	}
	return stack
}

// stackDecoder decodes each value once. Most attributes are the same in all stacks, and the others recur in each
// request about one stack.
type stackDecoder struct {
	types  map[string]attr.Type
	values syncMap[encodedAttribute, attr.Value]
}

type encodedAttribute struct{ name, value string }

// model returns nil for a stack that is null or cannot be read.
func (d *stackDecoder) model(ctx context.Context, stack encodedStack) *stackModel {
	fields, err := fieldsFor(reflect.TypeFor[stackModel](), d.types)
	if err != nil || len(stack) != len(fields) {
		return nil
	}
	model := new(stackModel)
	for name, index := range fields {
		value, err := d.attribute(ctx, name, stack[name])
		if err != nil {
			return nil
		}
		reflect.ValueOf(model).Elem().FieldByIndex(index).Set(reflect.ValueOf(value))
	}
	return model
}

func (d *stackDecoder) attribute(ctx context.Context, name string, encoded []byte) (attr.Value, error) {
	if len(encoded) == 0 {
		encoded = []byte{msgpcode.Nil}
	}
	if len(encoded) > maxRememberedBytes {
		return decodeAttribute(ctx, d.types[name], encoded)
	}
	key := encodedAttribute{name, string(encoded)}
	if value, seen := d.values.load(key); seen {
		return value, nil
	}
	value, err := decodeAttribute(ctx, d.types[name], encoded)
	if err == nil {
		d.values.store(key, value)
	}
	return value, err
}

func decodeAttribute(ctx context.Context, as attr.Type, encoded []byte) (attr.Value, error) {
	raw, err := tfprotov6.DynamicValue{MsgPack: encoded}.Unmarshal(as.TerraformType(ctx))
	if err != nil {
		return nil, err
	}
	return as.ValueFromTerraform(ctx, raw)
}
