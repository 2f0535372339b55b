package tosca

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A resourceWriter turns the converted properties of one node into blocks, as its element says.
type resourceWriter struct {
	*converter
	node *node
	// when is the condition of a conditional node.
	when expression
	// each is the item that the block at hand is repeated for.
	each expression
}

func (w resourceWriter) blocks() []*block {
	n := w.node
	n.resource = newBlock("resource", providerPrefix+n.element.Resource, n.id)
	n.addresses = []string{n.address()}
	noteRenaming(n.resource, n.key, n.id)
	if n.counted() {
		w.repeat(n.resource, w.repetitions())
	}
	w.writeProperties(n.resource, n.element.Properties, n.properties)
	w.writeArguments(n.resource, n.element.Constants)

	blocks := []*block{n.resource}
	for _, companion := range n.element.Companions {
		items := w.property(companion.Each)
		isEmptyList := items.items != nil && len(items.items) == 0
		if items.isNull() || isEmptyList {
			continue
		}
		b := newBlock(companion.Block, providerPrefix+companion.Type, n.id)
		w.repeat(b, items)
		w.writeArguments(b, companion.Arguments)
		blocks = append(blocks, b)
		if companion.Block == "resource" {
			n.addresses = append(n.addresses, providerPrefix+companion.Type+"."+n.id)
		}
	}
	return blocks
}

// repetitions is the number of the node's resources, or a list with an item for each.
func (w resourceWriter) repetitions() expression {
	for _, p := range w.node.element.Properties {
		given := w.property(p.Name)
		switch {
		case given.isNull():
		case p.Each:
			return given
		case p.To == countArgument && given.literal && !wholeNumber.MatchString(given.text):
			return w.errorf(given.line, "%s must be a whole number, from 0", p.Name)
		case p.To == countArgument:
			return given
		}
	}
	return bareLiteral(numberKind, "1")
}

// repeat sets a block's count from a number or a list. It is not for_each, whose keys would have to be known early.
func (w *resourceWriter) repeat(b *block, times expression) {
	count := times
	if times.kind.isList() {
		count = call(numberKind, "length", times)
		w.each = index(times, expression{code: "count.index"})
	}
	hasKnownLength := times.items != nil && !slices.ContainsFunc(times.items, expression.isNullable)
	if hasKnownLength {
		count = bareLiteral(numberKind, strconv.Itoa(len(times.items)))
	}
	if len(times.items) == 1 {
		w.each = times.items[0]
	}
	b.count = count.code
	if w.node.conditional {
		b.count = w.when.operand() + " ? " + count.operand() + " : 0"
	}
}

func (w resourceWriter) writeArguments(b *block, arguments []argument) {
	for _, a := range arguments {
		b.set(a.To, w.fill(a.As).code)
	}
}

func (w resourceWriter) writeProperties(b *block, properties []*property, structure expression) {
	for _, p := range properties {
		given := w.field(structure, p)
		if given.isNull() {
			continue
		}
		w.warnOfProperty(p, given)
		switch {
		case p.Fields != nil && p.To != "":
			w.writeBlocks(b, p, given)
		case p.Fields != nil && p.Kind != listKind:
			w.writeProperties(b, p.Fields, given)
		case p.To != "" && p.To != countArgument:
			if argument := w.argument(p, given); !argument.isNull() {
				b.set(p.To, argument.code)
			}
		}
	}
}

// writeBlocks writes the block for a structure, or those for a list of structures.
func (w resourceWriter) writeBlocks(b *block, p *property, given expression) {
	dynamic := func(items, structure expression) {
		repeated := b.add("dynamic", p.To)
		repeated.set("for_each", items.code)
		w.writeProperties(repeated.add("content"), p.Fields, structure)
	}
	switch {
	case p.Kind == listKind && given.items == nil:
		dynamic(given, expression{code: p.To + ".value"})
	case p.Kind == listKind:
		for _, item := range given.items {
			if item.nullable {
				dynamic(presence(item))
			} else {
				w.writeProperties(b.add(p.To), p.Fields, item)
			}
		}
	case given.nullable && !p.Required:
		dynamic(presence(given))
	default:
		w.writeProperties(b.child(p.To), p.Fields, given)
	}
}

// presence gives a list that has an item only if a structure is not null, and the structure in that case.
func presence(structure expression) (items, present expression) {
	c := structure.choice
	switch {
	case structure.isNull():
		return tuple(stringsKind), null
	case !structure.nullable:
		return tuple(stringsKind, bareLiteral(numberKind, "1")), structure
	case c == nil:
		return expression{code: structure.code + " == null ? [] : [1]", kind: stringsKind, compound: true}, structure
	}
	yesItems, yes := presence(c.yes)
	noItems, no := presence(c.no)
	items = conditional(c.condition, yesItems, noItems)
	switch {
	case no.isNull():
		return items, yes
	case yes.isNull():
		return items, no
	}
	return items, conditional(c.condition, yes, no)
}

// warnOfProperty reports what is converted, and may still not be what the user wants.
func (w resourceWriter) warnOfProperty(p *property, given expression) {
	warn := func(format string, args ...any) {
		w.warn(w.node.resource, max(given.line, w.node.line), fmt.Sprintf(format, args...))
	}
	if c := given.choice; c != nil {
		for _, result := range []expression{c.yes, c.no} {
			if !result.isNull() {
				w.warnOfProperty(p, result)
			}
		}
		return
	}
	if p.Warning != "" {
		warn("%s %s", p.Name, p.Warning)
	}
	if slices.Contains(p.Retired, given.usualText) {
		warn("%s is %s, which Huawei Cloud may no longer offer", p.Name, given.usualText)
	}
	if p.Secret && given.readable {
		warn("%s can be read by all who can read the template; make it an input", p.Name)
	}
}

// property finds a property of the node by its path.
func (w resourceWriter) property(path string) expression {
	found, properties := w.node.properties, w.node.element.Properties
	for name := range strings.SplitSeq(path, ".") {
		p := find(properties, name)
		found, properties = w.field(found, p), p.Fields
	}
	return found
}

// field gives a field of a structure, or else its default, or else null.
func (w resourceWriter) field(structure expression, p *property) expression {
	if c := structure.choice; c != nil {
		yes, no := w.field(c.yes, p), w.field(c.no, p)
		if yes.code == no.code {
			return yes
		}
		return conditional(c.condition, orEmpty(yes, p.Kind), orEmpty(no, p.Kind))
	}
	found, given := structure.fields[p.Name]
	computed := structure.fields == nil && !structure.isNull() && p.Refused == ""
	switch {
	case computed:
		found = computedField(structure, p)
	case !given:
		found = null
	}
	switch {
	case p.Default == "" || !found.nullable:
		return found
	case found.isNull():
		return w.fill(p.Default)
	}
	return call(found.kind, "coalesce", found, w.fill(p.Default))
}

// computedField reads a field of a structure that a function gives.
// It is not try, which would take a missing key of a mapping, or an index out of range, for a field that is left out.
func computedField(structure expression, p *property) expression {
	k := p.shape().kind
	field := expression{code: structure.operand() + "." + p.Name, kind: k}
	if mayBeAbsent := !p.Required || structure.nullable; mayBeAbsent {
		field = lookUpField(structure, p.Name, k)
	}
	field.readable = structure.readable
	field.mayBeYesOrNo = structure.mayBeYesOrNo
	if k == boolKind {
		return asBoolean(field)
	}
	return field
}

// lookUpField is null, or an empty list, if the structure is null or lacks the field.
func lookUpField(structure expression, name string, k kind) expression {
	if structure.nullable {
		structure = call(objectKind, "merge", object(nil, nil), structure)
	}
	absent := orEmpty(null, k)
	field := call(k, "lookup", structure, stringLiteral(name), absent)
	field.nullable = absent.nullable
	return field
}

func (w resourceWriter) argument(p *property, given expression) expression {
	switch c := given.choice; {
	case p.As != "":
		return w.fill(p.As)
	case p.Values == nil || given.isNull():
		return given
	case c != nil:
		return conditional(c.condition, w.argument(p, c.yes), w.argument(p, c.no))
	case given.literal:
		if translated, known := p.Values[strings.ToLower(given.text)]; known {
			return stringLiteral(translated)
		}
		return w.errorf(given.line, "%s must be %s", p.Name, listKeys(p.Values, "or"))
	}
	return translateBy(p.Values, quote, given)
}
