package config

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// maxListLength bounds the lists that a literal index can call for.
const maxListLength = 1024

// An origin is one place that the value of an expression may come from: a provider, or a collection that the template
// builds. Asking an origin for a part of its value records in the provider's shape that there has to be one.
type origin struct {
	shape *Shape
	part  part

	fields   map[string]origins // of an object that the template builds
	elements origins            // of any collection that the template builds
}

// A part says what an origin's value is of its shape.
type part int

const (
	wholeValue  part = iota
	listElement      // one element of the list that the shape describes
	instances        // a resource: one instance, or all of them under count or for_each
)

// origins are all the places that a value may come from. Literals come from none.
type origins []*origin

func collectionOf(elements origins) origins {
	return origins{{elements: elements}}
}

func (o origins) field(name string) origins {
	var found origins
	for _, from := range o {
		switch {
		case from.shape != nil:
			field := from.shape.Fields.Add(name)
			field.Read = true
			found = found.or(origins{{shape: field}})
		case from.fields[name] != nil:
			found = found.or(from.fields[name])
		case from.fields == nil:
			found = found.or(from.elements)
		}
	}
	return found
}

// element returns any element of a collection that has to hold at least length of them.
func (o origins) element(length int) origins {
	var found origins
	for _, from := range o {
		switch {
		case from.shape == nil:
			found = found.or(from.elements)
		case from.part == instances:
			found = found.or(origins{from})
		case from.part == wholeValue:
			from.shape.List = true
			from.shape.Length = max(from.shape.Length, min(length, maxListLength))
			found = found.or(origins{{shape: from.shape, part: listElement}})
		}
	}
	return found
}

// index returns the part at a key, which is null unless it is a constant.
func (o origins) index(key cty.Value) origins {
	if number, err := convert.Convert(key, cty.Number); err == nil {
		key = number // a variable may be given as text
	}
	if key.IsNull() || key.Type() != cty.String {
		return o.element(wholeNumber(key) + 1)
	}
	var found origins
	for _, from := range o {
		if from.part == instances {
			found = found.or(origins{from})
		} else {
			found = found.or(origins{from}.field(key.AsString()))
		}
	}
	return found
}

// leaves returns what is left when nested lists are flattened.
func (o origins) leaves() origins {
	var found origins
	for _, from := range o {
		if from.shape == nil && from.fields == nil {
			found = found.or(from.elements.leaves())
		} else {
			found = found.or(origins{from})
		}
	}
	return found
}

// expect records the type that an operator needs.
func (o origins) expect(want cty.Type) {
	for _, from := range o {
		if from.shape != nil && want.IsPrimitiveType() {
			from.shape.Type = want
		}
	}
}

// flowInto records that the value, or its elements, become an argument. The argument is nil if it is no provider's.
func (o origins) flowInto(argument *Shape) {
	for _, from := range o.leaves() {
		if argument != nil && from.shape != nil && from.part != instances {
			argument.Sources = append(argument.Sources, from.shape)
		}
	}
}

// single records that a list may have only one element.
func (o origins) single() {
	for _, from := range o {
		if from.shape != nil && from.part == wholeValue {
			from.shape.Single = true
		}
	}
}

// parsed records that the value is text of some format, and returns what a function finds in it.
func (o origins) parsed(format Format) origins {
	return o.within(func(text *Shape) *Shape {
		text.Format, text.Content = format, cmp.Or(text.Content, &Shape{Fields: Shapes{}})
		return text.Content
	})
}

// split records that the value is text with a separator, and returns its parts.
func (o origins) split(separator string) origins {
	return o.within(func(text *Shape) *Shape {
		text.Separator, text.Parts = separator, cmp.Or(text.Parts, &Shape{Fields: Shapes{}})
		return text.Parts
	})
}

// within returns the shapes that open finds inside the attributes among the origins.
func (o origins) within(open func(*Shape) *Shape) origins {
	var found origins
	for _, from := range o {
		if from.shape != nil && from.part != instances {
			found = found.or(origins{{shape: open(from.shape)}})
		}
	}
	return found
}

// seek records that the value is compared with another, which is null unless it is a constant.
func (o origins) seek(value cty.Value) {
	if value.IsNull() || value.RawEquals(cty.StringVal("")) {
		return
	}
	for _, from := range o {
		if from.shape != nil && !slices.ContainsFunc(from.shape.Sought, value.RawEquals) {
			from.shape.Sought = append(from.shape.Sought, value)
		}
	}
}

// or returns the union. Leaving out repeats keeps it small however often locals build on each other.
func (o origins) or(others origins) origins {
	union := slices.Clip(o)
	for _, other := range others {
		if !slices.ContainsFunc(union, other.same) {
			union = append(union, other)
		}
	}
	return union
}

func (o *origin) same(other *origin) bool {
	sameShape := o.shape != nil && o.shape == other.shape
	return o == other || sameShape && o.part == other.part
}

// wholeNumber returns the value of a literal number, and 0 for anything else.
func wholeNumber(value cty.Value) int {
	if value.IsNull() || value.Type() != cty.Number {
		return 0
	}
	n, _ := value.AsBigFloat().Int64()
	return int(min(n, maxListLength))
}
