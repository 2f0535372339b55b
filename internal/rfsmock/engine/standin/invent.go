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
	if !given.IsKnown() || !isBlock && !given.IsNull() && !given.Type().IsObjectType() {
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
	elements := elementsOf(given)
	switch {
	case shape.Read && (given.IsNull() || shape.Block && len(elements) == 0):
		created := in
		created.pending = false // only the value as a whole is unknown
		return in.onceCreated(created.invent(shape, at))
	case shape.Block || shape.List && readsFields(shape) && !given.Type().IsMapType():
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
	switch {
	case at.name == "tags" && !readsFields(shape):
		return cty.MapValEmpty(cty.String)
	case !shape.Block && !shape.List && (readsFields(shape) || !isPlural(at.name)):
		return one(at)
	}
	length := max(in.listLength, shape.Length, len(shape.Sought))
	for _, field := range shape.Fields {
		length = max(length, len(field.Sought))
	}
	elements := make([]cty.Value, length)
	for i := range elements {
		elements[i] = one(at.element(i))
	}
	return sequence(shape, elements)
}

// sequence returns a list where it can. Terraform has blocks in a tuple, since their types may differ.
func sequence(shape *config.Shape, elements []cty.Value) cty.Value {
	differs := func(element cty.Value) bool { return !element.Type().Equals(elements[0].Type()) }
	if shape.Block || len(elements) == 0 || slices.ContainsFunc(elements, differs) || elements[0].Type().HasDynamicTypes() {
		return cty.TupleVal(elements)
	}
	return cty.ListVal(elements)
}

// scalar makes up a value that suits the way it is used or, failing that, its name.
func (in inventor) scalar(shape *config.Shape, at place) cty.Value {
	random := stableUUID(in.id, at.path)
	words := strings.Split(at.name, "_")
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(wanted, func(word string) bool {
			return slices.Contains(words, word) || slices.Contains(words, word+"s")
		})
	}
	switch {
	case at.index < len(shape.Sought):
		return shape.Sought[at.index]
	case shape.Type == cty.Bool || has("enable", "enabled", "is"):
		return cty.True
	case shape.Type == cty.Number || has("size", "count", "num"):
		return cty.NumberIntVal(1 + int64(random[0]%8))
	case has("id", "uuid") || has("port") && strings.HasPrefix(at.path, "/network/"):
		return cty.StringVal(random.String())
	case has("port"):
		return cty.NumberIntVal(8000 + int64(random[0]))
	case has("cidr"):
		return cty.StringVal(fmt.Sprintf("10.%d.0.0/16", random[0]))
	case has("ip", "ipv4", "vip", "address", "addresses"):
		return cty.StringVal(fmt.Sprintf("10.%d.%d.%d", random[0], random[1], 2+random[2]%250))
	case has("zone") || has("name") && strings.HasSuffix(in.typeName, "_zones"):
		return cty.StringVal(fmt.Sprintf("cn-north-4%c", 'a'+at.index%26))
	case has("region"):
		return cty.StringVal("cn-north-4")
	case has("status"):
		return cty.StringVal("ACTIVE")
	case has("at", "time"):
		return cty.StringVal("2026-01-01T00:00:00Z")
	case has("domain", "cname", "endpoint", "host"):
		return cty.StringVal(fmt.Sprintf("%x.example.com", random[:4]))
	}
	return cty.StringVal(fmt.Sprintf("%s-%x", strings.Join(words, "-"), random[:4]))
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
