package tosca

import (
	"regexp"
	"slices"
	"strings"
)

// A shape is what a place in the blueprint takes. The zero shape takes anything.
type shape struct {
	kind kind
	// name is that of the place, for messages.
	name string
	// item is the shape of a list's items. fields are those of an object, if they are fixed.
	item   *shape
	fields []*property
	// omitsNulls marks a list in which NoValue leaves an item out. In the list of select, it keeps its place.
	omitsNulls bool
}

// A scope is where an expression stands, and what follows from that.
type scope struct {
	// dependent is the node or condition that the expression belongs to, in the graph of needs.
	dependent string
	// reader is the value that the expression is a part of, in the graph of reads.
	reader string
	// reference is the attribute that get_reference stands for here.
	reference string
	// readerPrefix begins the readers of a node's properties.
	readerPrefix string

	constant bool // no function may stand here
	early    bool // the value decides which resources there are, so it cannot come from one
	secret   bool // the value becomes a part of a password
	inText   bool // NoValue is the empty string, not null
}

// selector is the scope of a key, an index or a condition, which picks a value and is no part of it.
func (s scope) selector() scope {
	s.secret, s.inText, s.reference = false, false, ""
	return s
}

var (
	// decimal leaves out 010, which is 8 to some readers of YAML and 10 to others.
	decimal = regexp.MustCompile(`^-?(0|[1-9]\d{0,39})(\.\d{1,40})?([eE][-+]?\d{1,2})?$`)
	// exactNumber matches the numbers that Terraform turns back into the same text.
	exactNumber = regexp.MustCompile(`^(0|-?[1-9]\d{0,17}|-?(0|[1-9]\d{0,8})\.\d{0,8}[1-9])$`)
	wholeNumber = regexp.MustCompile(`^\d{1,9}$`)

	booleans = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

	kindNames = map[kind]string{
		stringKind: "text", numberKind: "a number", boolKind: "true or false",
		stringsKind: "a list", listKind: "a list", objectKind: "a map",
	}
)

// convert gives a value of the blueprint as an expression of the wanted shape.
func (c *converter) convert(v *value, want shape, s scope) expression {
	e := c.fit(c.translate(v, want, s), want, v.line)
	e.line = v.line
	return e
}

func (c *converter) translate(v *value, want shape, s scope) expression {
	switch {
	case v.isNull():
		return noValue(s)
	case v.isScalar():
		return scalar(v, want.kind)
	case v.isList() && want.kind == stringsKind:
		return c.flatList(v, want, s)
	case v.isList():
		items := make([]expression, len(v.items))
		for i, item := range v.items {
			items[i] = orEmpty(c.convert(item, want.items(), s), want.items().kind)
		}
		if want.omitsNulls {
			return tupleWithoutNulls(items)
		}
		return tuple(listKind, items...)
	case isCall(v, want, s):
		return c.call(v.entries[0], want, s)
	case want.fields != nil:
		return c.structure(v, want, s)
	}
	var keys []string
	fields := map[string]expression{}
	for _, e := range c.entries(v, want.name) {
		if !s.constant && looksLikeFunction(e.key) {
			return c.errorf(e.line, "the call of %q must be the only key of its map", e.key)
		}
		keys = append(keys, e.key)
		fields[e.key] = c.convert(e.value, shape{name: want.name}, s)
	}
	return object(keys, fields)
}

func noValue(s scope) expression {
	if s.inText {
		return stringLiteral("")
	}
	return null
}

func (want shape) items() shape {
	if want.item == nil {
		return shape{name: want.name}
	}
	return *want.item
}

// scalar keeps the text of a value unless a number or a boolean is wanted, or nothing is lost by making it one.
func scalar(v *value, want kind) expression {
	truth, isBoolean := booleans[strings.ToLower(v.text)]
	isExactNumber := (v.tag == intTag || v.tag == floatTag) && exactNumber.MatchString(v.text)
	wantsBoolean := want == boolKind || want == anyKind && v.tag == boolTag
	switch {
	case isBoolean && wantsBoolean:
		return boolLiteral(truth)
	case want == numberKind && decimal.MatchString(v.text), want == anyKind && isExactNumber:
		return bareLiteral(numberKind, v.text)
	}
	return stringLiteral(v.text)
}

// holdsYesOrNo finds the words that are booleans to some readers of YAML and text to others, at any depth.
func holdsYesOrNo(v *value) bool {
	if v.isNull() {
		return false
	}
	if _, isBoolean := booleans[strings.ToLower(v.text)]; isBoolean {
		return v.tag != boolTag
	}
	inEntry := func(e entry) bool { return holdsYesOrNo(e.value) }
	return slices.ContainsFunc(v.items, holdsYesOrNo) || slices.ContainsFunc(v.entries, inEntry)
}

// fit checks an expression against a shape. Terraform itself converts between scalars that are not yet known.
func (c *converter) fit(e expression, want shape, line int) expression {
	switch {
	case e.isNull(), want.kind == anyKind, e.kind == want.kind, e.kind.isList() && want.kind.isList():
		return e
	case want.kind == stringsKind && e.kind == anyKind:
		return call(stringsKind, "flatten", tuple(listKind, e))
	case want.kind == stringsKind && e.kind.isScalar():
		return tuple(stringsKind, e)
	case want.kind == boolKind && e.mayBeYesOrNo:
		return asBoolean(e)
	case e.kind == anyKind:
		if want.kind.isScalar() && want.kind != stringKind {
			e.kind = want.kind
		}
		return e
	case want.kind == stringKind && e.kind.isScalar():
		return e
	case want.kind.isScalar() && e.kind == stringKind && !e.literal:
		return e // The text may turn out to spell a number or a boolean.
	}
	return c.errorf(line, "%s must be %s", want.name, kindNames[want.kind])
}

// flatList flattens the lists among its items, since a reference to a node may stand for several strings.
func (c *converter) flatList(v *value, want shape, s scope) expression {
	var lists, items []expression
	writtenOut := true
	for _, item := range v.items {
		e := c.convert(item, want, s)
		if e.isNull() {
			continue
		}
		lists, items = append(lists, e), append(items, e.items...)
		writtenOut = writtenOut && e.items != nil
	}
	switch {
	case writtenOut:
		return tuple(stringsKind, items...)
	case len(lists) == 1:
		return lists[0]
	}
	return call(stringsKind, "concat", lists...)
}

// structure converts a map whose keys are fixed: the properties of a node, or the fields of one of them.
func (c *converter) structure(v *value, want shape, s scope) expression {
	var keys []string
	fields := map[string]expression{}
	for _, e := range c.entries(v, want.name) {
		p := find(want.fields, e.key)
		switch {
		case p == nil:
			c.unknown(e.line, "property of "+want.name, e.key, list(propertyNames(want.fields), "or"))
		case p.Refused != "":
			c.errorf(e.line, "the property %q of %s cannot be converted: %s", e.key, want.name, p.Refused)
		default:
			if field := c.convert(e.value, p.shape(), p.scope(s)); !field.isNull() {
				keys, fields[e.key] = append(keys, e.key), field
			}
		}
	}
	for _, p := range want.fields {
		choices := propertyNames(p.alternatives(want.fields))
		given := slices.DeleteFunc(slices.Clone(choices), func(name string) bool { return fields[name].code == "" })
		switch {
		case len(given) == 0 && p.Required:
			c.errorf(v.line, "%s needs the property %s", want.name, list(choices, "or"))
		case len(given) > 1:
			c.errorf(v.line, "%s takes only one of %s", want.name, list(given, "and"))
		}
	}
	structure := object(keys, fields)
	structure.readable = slices.ContainsFunc(want.fields, func(p *property) bool {
		return p.holdsSecret() && fields[p.Name].readable
	})
	return structure
}

// A shapeCheck identifies a check of constants, so that it is made once. Its field is the first of those wanted.
type shapeCheck struct {
	source string
	field  *property
}

// checkFields reports the unknown properties in constants that a function puts in the place of a structure.
func (c *converter) checkFields(source string, constants []*value, want shape) {
	fields := want.innerFields()
	if fields == nil || c.checked[shapeCheck{source, fields[0]}] {
		return
	}
	c.checked[shapeCheck{source, fields[0]}] = true
	for _, constant := range constants {
		if !constant.isNull() {
			c.convert(constant, want, scope{constant: true})
		}
	}
}

// innerFields are those of an object, or of the objects in a list.
func (want shape) innerFields() []*property {
	if want.item != nil {
		return want.item.innerFields()
	}
	return want.fields
}
