package tosca

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// A rule is a constraint on one input.
type rule struct {
	*converter
	entry
	variable expression
}

// rules give the condition of a validation, and what completes "The value must".
var rules = map[string]func(rule) (expression, string){
	"equal":            rule.equal,
	"greater_than":     bound(">", "be greater than"),
	"greater_or_equal": bound(">=", "be at least"),
	"less_than":        bound("<", "be less than"),
	"less_or_equal":    bound("<=", "be at most"),
	"in_range":         rule.inRange,
	"valid_values":     rule.validValues,
	"invalid_values":   rule.invalidValues,
	"min_length":       lengthBound(">=", "at least"),
	"max_length":       lengthBound("<=", "at most"),
	"regex":            rule.regex,
}

// constraints reads one map, as AOS shows them, or a list of maps, as standard TOSCA has them.
func (c *converter) constraints(v *value) (entries []entry) {
	if !v.isList() {
		return c.entries(v, "constraints")
	}
	for _, item := range v.items {
		entries = append(entries, c.entries(item, "a constraint")...)
	}
	return entries
}

func (c *converter) addValidations(b *block, in *input) {
	add := func(condition expression, demand string) {
		validation := b.add("validation")
		validation.set("condition", condition.code)
		validation.set("error_message", quote("The value must "+demand+"."))
	}
	variable := in.expression()
	if in.whole {
		add(binary(call(numberKind, "floor", variable), "==", variable), "be a whole number")
	}
	for _, constraint := range in.constraints {
		if convert := rules[constraint.key]; convert != nil {
			add(convert(rule{c, constraint, variable}))
		} else {
			c.unknown(constraint.line, "constraint", constraint.key, listKeys(rules, "or"))
		}
	}
}

func (r rule) constant(v *value, k kind) expression {
	if !v.isScalar() {
		return r.errorf(v.line, "the value of %s must be %s", r.key, kindNames[k])
	}
	return r.convert(v, shape{kind: k, name: "the value of " + r.key}, scope{constant: true})
}

// comparable gives an input without a type as a string, since its value may arrive as one.
func (r rule) comparable() expression {
	if r.variable.kind == anyKind {
		return asString(r.variable)
	}
	return r.variable
}

// choice converts a value that the input is compared with.
func (r rule) choice(v *value) expression {
	if r.variable.kind == anyKind && v.isScalar() {
		return asString(scalar(v, anyKind))
	}
	return r.constant(v, r.comparable().kind)
}

func (r rule) equal() (expression, string) {
	wanted := r.choice(r.value)
	return binary(r.comparable(), "==", wanted), "be " + wanted.text
}

func (r rule) compare(operator string, v *value) (expression, string) {
	if r.variable.kind == boolKind {
		r.errorf(r.line, "%s does not apply to a boolean", r.key)
	}
	limit := r.constant(v, numberKind)
	return binary(r.variable, operator, limit), limit.text
}

func bound(operator, demand string) func(rule) (expression, string) {
	return func(r rule) (expression, string) {
		condition, limit := r.compare(operator, r.value)
		return condition, demand + " " + limit
	}
}

func (r rule) inRange() (expression, string) {
	if len(r.value.items) != 2 {
		return r.errorf(r.line, "in_range takes [MIN, MAX]"), ""
	}
	above, least := r.compare(">=", r.value.items[0])
	below, most := r.compare("<=", r.value.items[1])
	return expression{code: above.code + " && " + below.code}, "be from " + least + " to " + most
}

func (r rule) isAmongValues() (expression, string) {
	if len(r.value.items) == 0 {
		return r.errorf(r.line, "%s takes a list of values", r.key), ""
	}
	choices, texts := make([]expression, len(r.value.items)), make([]string, len(r.value.items))
	for i, item := range r.value.items {
		choices[i] = r.choice(item)
		texts[i] = choices[i].text
	}
	return call(boolKind, "contains", tuple(listKind, choices...), r.comparable()), list(texts, "or")
}

func (r rule) validValues() (expression, string) {
	condition, values := r.isAmongValues()
	return condition, "be " + values
}

func (r rule) invalidValues() (expression, string) {
	condition, values := r.isAmongValues()
	return not(condition), "not be " + values
}

func lengthBound(operator, demand string) func(rule) (expression, string) {
	return func(r rule) (expression, string) {
		measured := r.variable
		if measured.kind != anyKind {
			measured = asString(measured)
		}
		limit := r.constant(r.value, numberKind)
		length := call(numberKind, "length", measured)
		return binary(length, operator, limit), "have a length of " + demand + " " + limit.text
	}
}

// regex checks the pattern here, since can would turn a bad one into a refusal of every value.
func (r rule) regex() (expression, string) {
	pattern := r.constant(r.value, stringKind)
	compiled, err := regexp.Compile(pattern.text)
	if failure, failed := errors.AsType[*syntax.Error](err); failed {
		return r.errorf(r.line, "Terraform takes only RE2 patterns: %s: %q", failure.Code, failure.Expr), ""
	}
	groups := compiled.SubexpNames()[1:]
	hasUnnamed, hasNamed := slices.Contains(groups, ""), strings.Join(groups, "") != ""
	if hasUnnamed && hasNamed {
		return r.errorf(r.line, "Terraform takes no pattern that has both named and unnamed groups"), ""
	}
	return call(boolKind, "can", call(anyKind, "regex", pattern, r.variable)), "match " + pattern.text
}
