package standin

import (
	"cmp"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/config"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/official"
)

// A completer invents values of the types that the official provider's schema demands. A shape, which is nil where the
// template reads nothing, says what else they have to be like.
type completer struct {
	inventor
	query map[string]cty.Value // the arguments of a data source
}

var unused = &config.Shape{}

func fieldOf(shape *config.Shape, name string) *config.Shape {
	return cmp.Or(cmp.Or(shape, unused).Fields[name], unused)
}

func (in completer) resource(schema official.Block, shape *config.Shape, given cty.Value) cty.Value {
	attributes := in.block(schema, shape, given, place{}).AsValueMap()
	if schema.Type().AttributeType("id") == cty.String {
		attributes["id"] = cty.StringVal(in.id)
	}
	return cty.ObjectVal(attributes)
}

// block leaves nothing computed null, as the SDK would plan to compute that again.
func (in completer) block(schema official.Block, shape *config.Shape, given cty.Value, at place) cty.Value {
	attributes := given.AsValueMap()
	if attributes == nil {
		return given
	}
	for _, attribute := range schema.Attributes {
		name, kind := attribute.Name, attribute.Type.Cty
		value := attributes[name]
		leftToCloud := !value.IsKnown() || value.IsNull() && attribute.Computed
		switch {
		case !leftToCloud:
			attributes[name] = in.known(value, fieldOf(shape, name), at.field(name))
		case attribute.Optional && kind.IsMapType() && in.query == nil:
			attributes[name] = cty.MapValEmpty(kind.ElementType()) // the provider would plan to remove invented tags
		default:
			attributes[name] = in.value(kind, fieldOf(shape, name), at.field(name))
		}
	}
	for _, nested := range schema.BlockTypes {
		name := nested.TypeName
		attributes[name] = in.blocks(nested, fieldOf(shape, name), attributes[name], at.field(name))
	}
	return cty.ObjectVal(attributes)
}

func (in completer) blocks(schema official.NestedBlock, shape *config.Shape, given cty.Value, at place) cty.Value {
	kind := given.Type()
	if kind.IsObjectType() {
		return cty.UnknownAsNull(given) // timeouts
	}
	// A schema cannot say that a block is computed. A plan shows it, and for a data source only its use does.
	// Such blocks often exclude each other, so there are only those that the template reads.
	leftToCloud := !given.IsKnown() || in.query != nil && len(elementsOf(given)) == 0
	switch {
	case leftToCloud && shape.Read:
		return in.value(kind, shape, at)
	case leftToCloud:
		return collection(kind, nil)
	}
	elements := elementsOf(given)
	for i, element := range elements {
		elements[i] = in.block(schema.Block, shape, element, at.element(i))
	}
	return collection(kind, elements)
}

// known replaces the unknown parts of a value.
func (in completer) known(given cty.Value, shape *config.Shape, at place) cty.Value {
	if given.IsWhollyKnown() {
		return given
	}
	// The callback never fails.
	value, _ := cty.Transform(given, func(path cty.Path, part cty.Value) (cty.Value, error) {
		if part.IsKnown() {
			return part, nil
		}
		if step, ok := path[len(path)-1].(cty.GetAttrStep); ok {
			return in.value(part.Type(), fieldOf(shape, step.Name), at.field(step.Name)), nil
		}
		return in.value(part.Type(), shape, at), nil
	})
	return value
}

func (in completer) value(kind cty.Type, shape *config.Shape, at place) cty.Value {
	switch {
	case kind.IsPrimitiveType():
		return in.primitive(kind, shape, at)
	case kind.IsObjectType():
		attributes := map[string]cty.Value{}
		for name, attribute := range kind.AttributeTypes() {
			attributes[name] = in.value(attribute, fieldOf(shape, name), at.field(name))
		}
		return cty.ObjectVal(attributes)
	case kind.IsMapType():
		return in.entries(kind, shape, at)
	case kind.IsListType() || kind.IsSetType():
		// Lists of objects that nobody reads stay short, or nested ones would multiply.
		usual := in.listLength
		if !shape.Read && !kind.ElementType().IsPrimitiveType() {
			usual = 1
		}
		elements := make([]cty.Value, lengthFor(shape, usual))
		for i := range elements {
			elements[i] = in.value(kind.ElementType(), shape, at.element(i))
		}
		return collection(kind, elements)
	}
	return cty.NullVal(kind)
}

// entries returns a map with the keys that the template reads.
func (in completer) entries(kind cty.Type, shape *config.Shape, at place) cty.Value {
	entries := map[string]cty.Value{}
	for key, field := range shape.Fields {
		if field.Read {
			entries[key] = in.value(kind.ElementType(), field, at.field(key))
		}
	}
	if len(entries) == 0 {
		return cty.MapValEmpty(kind.ElementType())
	}
	return cty.MapVal(entries)
}

// primitive returns the first value that has the type: what the data source was asked for, or an invention.
func (in completer) primitive(kind cty.Type, shape *config.Shape, at place) cty.Value {
	candidates := []cty.Value{in.scalar(shape, at), in.scalar(&config.Shape{Type: kind}, at)}
	asked, inQuery := in.query[at.name]
	repeatsQuery := at.index == 0 && len(shape.Sought) == 0 // the first result has what was asked for
	if inQuery && !asked.IsNull() && repeatsQuery {
		candidates = append([]cty.Value{asked}, candidates...)
	}
	for _, candidate := range candidates {
		if value, err := convert.Convert(candidate, kind); err == nil {
			return value
		}
	}
	return cty.NullVal(kind)
}

func collection(kind cty.Type, elements []cty.Value) cty.Value {
	switch {
	case kind.IsSetType() && len(elements) == 0:
		return cty.SetValEmpty(kind.ElementType())
	case kind.IsSetType():
		return cty.SetVal(elements)
	case len(elements) == 0:
		return cty.ListValEmpty(kind.ElementType())
	}
	return cty.ListVal(elements)
}
