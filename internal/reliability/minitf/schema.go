package minitf

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"
)

// Schemas are those of one provider. Many workspaces can share them.
type Schemas struct {
	provider  *schema
	resources map[string]*schema
}

// ReadSchemas asks a provider for its schemas.
func ReadSchemas(ctx context.Context, server tfprotov6.ProviderServer) (*Schemas, error) {
	reply, err := server.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
	if err == nil {
		err = new(walk).report(reply.Diagnostics)
	}
	if err != nil {
		return nil, err
	}
	provider, err := newSchema("provider", reply.Provider)
	if err != nil {
		return nil, err
	}
	schemas := &Schemas{provider: provider, resources: map[string]*schema{}}
	for name, resource := range reply.ResourceSchemas {
		if schemas.resources[name], err = newSchema(name, resource); err != nil {
			return nil, err
		}
	}
	return schemas, nil
}

func (s *Schemas) of(address string) *schema {
	typeName, _, _ := strings.Cut(address, ".")
	return s.resources[typeName]
}

type schema struct {
	typeName   string
	version    int64
	attributes []*tfprotov6.SchemaAttribute
	// configType is valueType with every attribute optional.
	valueType, configType cty.Type
}

func newSchema(typeName string, wire *tfprotov6.Schema) (*schema, error) {
	encoded, err := json.Marshal(wire.ValueType())
	if err != nil {
		return nil, err
	}
	valueType, err := ctyjson.UnmarshalType(encoded)
	return &schema{typeName, wire.Version, wire.Block.Attributes, valueType, allOptional(valueType)}, err
}

func allOptional(t cty.Type) cty.Type {
	switch {
	case t.IsObjectType():
		attributes := maps.Clone(t.AttributeTypes())
		for name, attribute := range attributes {
			attributes[name] = allOptional(attribute)
		}
		return cty.ObjectWithOptionalAttrs(attributes, slices.Collect(maps.Keys(attributes)))
	case t.IsMapType():
		return cty.Map(allOptional(t.ElementType()))
	case t.IsListType():
		return cty.List(allOptional(t.ElementType()))
	default:
		return t
	}
}

// complete gives the arguments of a block their types, and adds the missing ones as null.
func (s *schema) complete(arguments cty.Value) (cty.Value, error) {
	for name := range arguments.Type().AttributeTypes() {
		if !s.valueType.HasAttribute(name) {
			return cty.NilVal, fmt.Errorf("%s has no argument %q", s.typeName, name)
		}
	}
	return convert.Convert(arguments, s.configType)
}

func (s *schema) null() cty.Value { return cty.NullVal(s.valueType) }

// encode takes only values that have come from complete or decode, which always fit.
func (s *schema) encode(value cty.Value) *tfprotov6.DynamicValue {
	encoded, err := msgpack.Marshal(value, s.valueType)
	if err != nil {
		panic(err)
	}
	return &tfprotov6.DynamicValue{MsgPack: encoded}
}

func (s *schema) decode(encoded *tfprotov6.DynamicValue) (cty.Value, error) {
	if encoded == nil {
		return s.null(), nil
	}
	data, unmarshal := encoded.MsgPack, msgpack.Unmarshal
	if len(data) == 0 {
		data, unmarshal = encoded.JSON, ctyjson.Unmarshal
	}
	value, err := unmarshal(data, s.valueType)
	if err != nil {
		return s.null(), fmt.Errorf("%w: %w", ErrInconsistent, err)
	}
	return value, nil
}

// propose is the configuration, with the prior value for each computed attribute that it leaves out.
func (s *schema) propose(prior, config cty.Value) cty.Value {
	if config.IsNull() {
		return config
	}
	proposed := config.AsValueMap()
	for _, attribute := range s.attributes {
		switch name := attribute.Name; {
		case attribute.WriteOnly:
			proposed[name] = cty.NullVal(s.valueType.AttributeType(name))
		case attribute.Computed && proposed[name].IsNull() && !prior.IsNull():
			proposed[name] = prior.GetAttr(name)
		}
	}
	return cty.ObjectVal(proposed)
}

// checkPlan refuses a plan that departs from the configuration other than by keeping a prior value.
func (s *schema) checkPlan(prior, config, planned cty.Value) error {
	for _, attribute := range s.attributes {
		wanted, got := config.GetAttr(attribute.Name), planned.GetAttr(attribute.Name)
		var valid bool
		switch {
		case attribute.WriteOnly:
			valid = got.IsNull()
		case wanted.IsNull():
			valid = attribute.Computed || got.IsNull()
		default:
			keepsPrior := !prior.IsNull() && !got.IsNull() && got.RawEquals(prior.GetAttr(attribute.Name))
			valid = got.RawEquals(wanted) || keepsPrior
		}
		if !valid {
			return fmt.Errorf("%w: %s is configured as %#v, and planned as %#v",
				ErrInconsistent, attribute.Name, wanted, got)
		}
	}
	return nil
}

// checkKept refuses a value that differs from what was known of it.
func checkKept(path string, planned, actual cty.Value) error {
	t := planned.Type()
	switch {
	case !planned.IsKnown(), planned.IsNull() && actual.IsNull():
		return nil
	case planned.IsNull(), actual.IsNull(), !actual.IsKnown():
	case t.IsPrimitiveType(), t.IsSetType():
		if !planned.IsWhollyKnown() || planned.RawEquals(actual) {
			return nil
		}
	case actual.CanIterateElements() && actual.LengthInt() == planned.LengthInt():
		for wanted, got := planned.ElementIterator(), actual.ElementIterator(); wanted.Next() && got.Next(); {
			key, value := wanted.Element()
			gotKey, gotValue := got.Element()
			if !key.RawEquals(gotKey) {
				return fmt.Errorf("%s has %#v in place of %#v", path, gotKey, key)
			}
			step := "[]"
			if key.Type() == cty.String {
				step = "." + key.AsString()
			}
			if err := checkKept(path+step, value, gotValue); err != nil {
				return err
			}
		}
		return nil
	}
	return fmt.Errorf("%s was %#v, and is now %#v", path, planned, actual)
}
