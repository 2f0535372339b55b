package tosca

import (
	"slices"
	"strconv"
	"strings"
)

// A function is one call in the blueprint, with what its conversion needs.
type function struct {
	*converter
	name     string
	line     int
	argument *value
	want     shape
	scope    scope
}

// functions is not a variable, because its entries lead back to it.
func functions() map[string]func(function) expression {
	return map[string]func(function) expression{
		"get_input":       function.getInput,
		"get_attribute":   function.getAttribute,
		"get_reference":   function.getReference,
		"get_in_map":      function.getInMap,
		"get_list_length": function.getListLength,
		"concat":          function.concat,
		"split":           function.split,
		"select":          function.selectItem,
		"base64_encode":   function.base64Encode,
		"cond_eq":         function.condEq,
		"cond_not":        function.condNot,
		"cond_and":        function.condAnd,
		"cond_or":         function.condOr,
		"cond_if":         function.condIf,
	}
}

// isCall holds for a map with one key, so that a misspelt function does not pass as data.
// Only a structure and a constant have keys of their own, and there the name decides.
func isCall(v *value, want shape, s scope) bool {
	if len(v.entries) != 1 {
		return false
	}
	hasOwnKeys := want.fields != nil || s.constant
	return !hasOwnKeys || looksLikeFunction(v.entries[0].key)
}

func looksLikeFunction(name string) bool {
	return strings.HasPrefix(name, "get_") || strings.HasPrefix(name, "cond_") || functions()[name] != nil
}

func (c *converter) call(e entry, want shape, s scope) expression {
	convert := functions()[e.key]
	switch {
	case convert == nil:
		return c.unknown(e.line, "function", e.key, listKeys(functions(), "or"))
	case s.constant:
		return c.errorf(e.line, "%s must be a constant, and cannot call %s", want.name, e.key)
	}
	return convert(function{c, e.key, e.line, e.value, want, s})
}

func (f function) usage(arguments string) expression {
	return f.errorf(f.line, "%s takes %s", f.name, arguments)
}

func (f function) operand(v *value, k kind, s scope) expression {
	return f.convert(v, shape{kind: k, name: "this argument of " + f.name}, s)
}

func (f function) textOperand(v *value) expression {
	s := f.scope
	s.inText = true
	return f.operand(v, stringKind, s)
}

func (f function) concat() expression {
	if !f.argument.isList() {
		return f.usage("a list of parts")
	}
	parts := make([]expression, len(f.argument.items))
	for i, item := range f.argument.items {
		parts[i] = f.textOperand(item)
	}
	return interpolate(parts)
}

func (f function) split() expression {
	arguments := f.argument.items
	if len(arguments) != 2 {
		return f.usage("[DELIMITER, STRING]")
	}
	return call(stringsKind, "split", f.textOperand(arguments[0]), f.textOperand(arguments[1]))
}

func (f function) base64Encode() expression {
	return call(stringKind, "base64encode", f.textOperand(f.argument.sole()))
}

func (f function) getListLength() expression {
	if f.argument.isNull() {
		return f.usage("a list")
	}
	return call(numberKind, "length", f.operand(f.argument, listKind, f.scope.selector()))
}

func (f function) selectItem() expression {
	arguments := f.argument.items
	if len(arguments) != 2 || arguments[1].isNull() {
		return f.usage("[INDEX, LIST]")
	}
	want := shape{kind: listKind, name: "the second argument of select", item: &f.want}
	items := f.convert(arguments[1], want, f.scope)
	return f.item(items, arguments[0])
}

// item indexes a list, which fails out of range. Terraform's element would wrap around.
func (f function) item(items expression, position *value) expression {
	i := f.operand(position, numberKind, f.scope.selector())
	if i.isNull() || i.literal && !wholeNumber.MatchString(i.text) {
		return f.errorf(position.line, "an index must be a whole number, from 0")
	}
	n, _ := strconv.Atoi(i.text)
	isOutOfRange := i.literal && items.items != nil && n >= len(items.items)
	if isOutOfRange {
		return f.errorf(position.line, "the index %d is out of range for a list of %d", n, len(items.items))
	}
	e := index(items, i)
	e.nullable = slices.ContainsFunc(items.items, expression.isNullable)
	return e
}
