package standin

import (
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/config"
)

// A codec converts the values of one call, and collects its errors.
type codec struct {
	of  cty.Type
	err error
}

func (c *codec) decode(encoded *tfprotov6.DynamicValue) cty.Value {
	value, err := msgpack.Unmarshal(encoded.MsgPack, c.of)
	if err != nil {
		c.err = errors.Join(c.err, err)
		return cty.NullVal(c.of)
	}
	return value
}

func (c *codec) encode(value cty.Value) *tfprotov6.DynamicValue {
	return &tfprotov6.DynamicValue{MsgPack: c.marshal(value, c.of)}
}

// A shapeCodec is the codec of an inferred schema.
type shapeCodec struct {
	codec
	shape *config.Shape
}

func codecFor(shape *config.Shape) *shapeCodec {
	return &shapeCodec{codec: codec{of: wireType(shape)}, shape: shape}
}

// encodeArguments returns the private state of a resource: the arguments that are set, along with their types. Ids are
// derived from it, so it must not depend on what else the schema holds.
func (c *shapeCodec) encodeArguments(resource cty.Value) []byte {
	set := map[string]cty.Value{}
	for name, value := range attributesOf(resource) {
		if !isUnset(c.shape.Fields[name], value) {
			set[name] = value
		}
	}
	return c.marshal(cty.ObjectVal(set), cty.DynamicPseudoType)
}

// isUnset reports whether an argument is null, or no block of a type is written.
func isUnset(shape *config.Shape, value cty.Value) bool {
	return value.IsNull() || shape.Block && len(elementsOf(value)) == 0
}

func (c *codec) marshal(value cty.Value, as cty.Type) []byte {
	encoded, err := msgpack.Marshal(value, as)
	c.err = errors.Join(c.err, err)
	return encoded
}

func decodeArguments(private []byte) (cty.Value, error) {
	if len(private) == 0 {
		return cty.EmptyObjectVal, nil // imported, and not changed since
	}
	return msgpack.Unmarshal(private, cty.DynamicPseudoType)
}
