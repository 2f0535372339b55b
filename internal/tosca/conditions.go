package tosca

import "fmt"

func conditionVertex(name string) string { return fmt.Sprintf("the condition %.80q", name) }

func (c *converter) convertConditions(entries []entry) *block {
	c.conditions = map[string]string{}
	ids := make([]string, len(entries))
	for i, e := range entries {
		ids[i] = c.locals.claim(e.key)
		c.conditions[e.key] = "local." + ids[i]
	}
	locals := newBlock("locals")
	for i, e := range entries {
		s := scope{dependent: conditionVertex(e.key), reader: c.conditions[e.key], early: true}
		locals.set(ids[i], c.condition(e.value, s).code)
	}
	return locals
}

// condition converts the name of a condition, or else a value that is true or false.
func (c *converter) condition(v *value, s scope) expression {
	if address, declared := c.conditions[v.text]; declared && v.isScalar() {
		c.needs.add(s.dependent, conditionVertex(v.text), v.line)
		c.reads.add(s.reader, address, v.line)
		return expression{code: address, kind: boolKind}
	}
	isUnknownName := v.isScalar() && !scalarIs(v, boolKind)
	if v.isNull() || isUnknownName {
		return c.errorf(v.line, "there is no condition %q", v.text)
	}
	return c.convert(v, shape{kind: boolKind, name: "a condition"}, s.selector())
}

func scalarIs(v *value, k kind) bool { return v.isScalar() && scalar(v, k).kind == k }

func (f function) condNot() expression { return not(f.condition(f.argument.sole(), f.scope)) }
func (f function) condAnd() expression { return f.combine("alltrue") }
func (f function) condOr() expression  { return f.combine("anytrue") }

func (f function) combine(combinator string) expression {
	if len(f.argument.items) == 0 {
		return f.usage("a list of conditions")
	}
	conditions := make([]expression, len(f.argument.items))
	for i, item := range f.argument.items {
		conditions[i] = f.condition(item, f.scope)
	}
	return call(boolKind, combinator, tuple(listKind, conditions...))
}

// condEq brings both sides to one type, because to Terraform 1 and "1" differ.
func (f function) condEq() expression {
	arguments := f.argument.items
	if len(arguments) != 2 {
		return f.usage("[A, B]")
	}
	s := f.scope.selector()
	s.inText = true
	a, b := f.operand(arguments[0], anyKind, s), f.operand(arguments[1], anyKind, s)
	if a.kind == boolKind || b.kind == boolKind {
		a, b = asBoolean(a), asBoolean(b)
	}
	switch {
	case !a.literal && a.kind.isScalar() && scalarIs(arguments[1], a.kind):
		b = scalar(arguments[1], a.kind)
	case !b.literal && b.kind.isScalar() && scalarIs(arguments[0], b.kind):
		a = scalar(arguments[0], b.kind)
	case a.kind.isList() || b.kind.isList() || a.kind == objectKind || b.kind == objectKind:
		a, b = call(stringKind, "jsonencode", a), call(stringKind, "jsonencode", b)
	case a.kind != b.kind || a.kind == anyKind:
		a, b = asString(a), asString(b)
	}
	return binary(a, "==", b)
}

func (f function) condIf() expression {
	arguments := f.argument.items
	if len(arguments) != 3 {
		return f.usage("[CONDITION, IF_TRUE, IF_FALSE]")
	}
	result := func(v *value) expression { return orEmpty(f.convert(v, f.want, f.scope), f.want.kind) }
	return conditional(f.condition(arguments[0], f.scope), result(arguments[1]), result(arguments[2]))
}
