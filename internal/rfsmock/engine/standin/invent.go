package standin

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/config"
)

// foundByDataSource is the length of a data source's lists, unless the template needs more.
const foundByDataSource = 3

// An inventor supplies the values that a template reads from one resource but does not set. They depend only on the
// resource's id and their place in it, so they last as long as the resource does.
type inventor struct {
	typeName   string
	id         string
	pending    bool // the resource is yet to be created, so its values are unknown
	listLength int
}

// A place is where a value sits in a resource.
type place struct {
	path  string // such as "/network/0/port"
	name  string // of the attribute
	index int    // in the nearest list
}

func (p place) field(name string) place { return place{p.path + "/" + name, name, p.index} }
func (p place) element(index int) place {
	return place{fmt.Sprint(p.path, "/", index), p.name, index}
}

// resource returns the whole resource that has the given arguments.
func (in inventor) resource(shape *config.Shape, arguments cty.Value) cty.Value {
	attributes := in.object(shape, arguments, place{}, true).AsValueMap()
	attributes["id"] = in.onceCreated(cty.StringVal(in.id))
	return cty.ObjectVal(attributes)
}

// object fills the gaps in an object. A block gets exactly the attributes of its schema.
func (in inventor) object(shape *config.Shape, given cty.Value, at place, isBlock bool) cty.Value {
	if !given.IsKnown() {
		return given
	}
	if otherType := !given.IsNull() && !given.Type().IsObjectType(); otherType && !isBlock {
		return given
	}
	set, attributes := attributesOf(given), map[string]cty.Value{}
	if !isBlock {
		maps.Copy(attributes, set)
	}
	for name, field := range shape.Fields {
		value, ok := set[name]
		if !ok || value.IsNull() {
			value = cty.NullVal(cty.DynamicPseudoType)
		}
		if isBlock || field.Read {
			attributes[name] = in.attribute(field, value, at.field(name))
		}
	}
	return cty.ObjectVal(attributes)
}

func (in inventor) attribute(shape *config.Shape, given cty.Value, at place) cty.Value {
	if !given.IsKnown() {
		return given
	}
	readAsListOfObjects := shape.List && readsFields(shape) && !given.Type().IsMapType()
	switch {
	case shape.Read && isUnset(shape, given):
		created := in
		created.pending = false // only the value as a whole is unknown
		return in.onceCreated(created.invent(shape, at))
	case shape.Block || readAsListOfObjects:
		elements := elementsOf(given)
		for i, element := range elements {
			elements[i] = in.object(shape, element, at.element(i), shape.Block)
		}
		return sequence(shape, elements)
	}
	return given
}

func (in inventor) onceCreated(value cty.Value) cty.Value {
	if in.pending {
		return cty.UnknownVal(value.Type())
	}
	return value
}

func (in inventor) invent(shape *config.Shape, at place) cty.Value {
	one := func(at place) cty.Value {
		if shape.Block || readsFields(shape) {
			return in.object(shape, cty.NullVal(cty.DynamicPseudoType), at, shape.Block)
		}
		return in.scalar(shape, at)
	}
	// Where its use does not show that a value is a list, a plural name does.
	isList := shape.Block || shape.List || !readsFields(shape) && isPlural(at.name)
	switch {
	case usedAsScalar(shape):
		return in.scalar(shape, at)
	case at.name == "tags" && !readsFields(shape):
		return cty.MapValEmpty(cty.String)
	case !isList:
		return one(at)
	}
	elements := make([]cty.Value, lengthFor(shape, in.listLength))
	for i := range elements {
		elements[i] = one(at.element(i))
	}
	return sequence(shape, elements)
}

// lengthFor returns the length of an invented list: the usual one, unless the template needs another.
func lengthFor(shape *config.Shape, usual int) int {
	if shape.Single {
		usual = 1
	}
	length := max(usual, shape.Length, len(shape.Sought))
	for _, field := range shape.Fields {
		length = max(length, len(field.Sought))
	}
	return length
}

// sequence returns a list where it can. Terraform has blocks in a tuple, since their types may differ.
func sequence(shape *config.Shape, elements []cty.Value) cty.Value {
	differs := func(element cty.Value) bool { return !element.Type().Equals(elements[0].Type()) }
	uniform := len(elements) > 0 && !slices.ContainsFunc(elements, differs)
	if shape.Block || !uniform || elements[0].Type().HasDynamicTypes() {
		return cty.TupleVal(elements)
	}
	return cty.ListVal(elements)
}

// usedAsScalar reports whether an operator or a function shows that a value is no collection, whatever its name.
func usedAsScalar(shape *config.Shape) bool {
	asScalar := shape.Format != "" || shape.Separator != "" || shape.Type != cty.NilType
	asCollection := shape.List || shape.Block || readsFields(shape)
	return asScalar && !asCollection
}

func readsFields(shape *config.Shape) bool {
	for _, field := range shape.Fields {
		if field.Read {
			return true
		}
	}
	return false
}

func isPlural(name string) bool {
	for _, singular := range []string{"ss", "us", "as", "os", "dns"} {
		if strings.HasSuffix(name, singular) {
			return false
		}
	}
	return strings.HasSuffix(name, "s")
}

func stableUUID(parts ...string) uuid.UUID {
	return uuid.NewSHA1(uuid.Nil, []byte(strings.Join(parts, "\x00")))
}
