package tosca

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// A kind is a type of value, as far as it is known at conversion.
type kind string

const (
	anyKind     kind = ""
	stringKind  kind = "string"
	numberKind  kind = "number"
	boolKind    kind = "bool"
	stringsKind kind = "strings" // a flat list, for which one string may stand
	listKind    kind = "list"
	objectKind  kind = "object"
)

func (k kind) isScalar() bool { return k == stringKind || k == numberKind || k == boolKind }
func (k kind) isList() bool   { return k == stringsKind || k == listKind }

func (k kind) unifiesWith(other kind) bool {
	if k == stringKind {
		return other.isScalar() || other == anyKind
	}
	return k == other && k != listKind && k != objectKind
}

// An expression is HCL, with what is known of its value.
type expression struct {
	code string
	kind kind
	// compound marks code that needs parentheses to be an operand.
	compound bool
	nullable bool
	// splat marks RESOURCE[*].ATTRIBUTE, after which an index would apply to each attribute.
	splat bool
	// readable marks a value that may stand whole in the template's text. Of a structure, it speaks of the password.
	readable bool
	// mayBeYesOrNo marks a value that is or holds text such as yes or off, of which Terraform makes no boolean.
	mayBeYesOrNo bool

	// A literal is a scalar whose text is known.
	literal bool
	text    string
	// parts are those of a string template.
	parts []expression
	// items and fields are not nil for a list or an object that is written out.
	items  []expression
	fields map[string]expression
	// choice is not nil for a conditional.
	choice *choice

	// line is where the blueprint gives the value. usualText is its text, or that of its input's default.
	line      int
	usualText string
}

type choice struct{ condition, yes, no expression }

var (
	null = expression{code: "null", nullable: true}
	// invalid stands for what has been reported, and fits everywhere.
	invalid = expression{code: "invalid"}
)

func (e expression) isNull() bool     { return e.code == null.code }
func (e expression) isNullable() bool { return e.nullable }
func (e expression) isReadable() bool { return e.readable }

func allReadable(expressions []expression) bool {
	return !slices.ContainsFunc(expressions, func(e expression) bool { return !e.readable })
}

func (e expression) operand() string {
	if e.compound {
		return "(" + e.code + ")"
	}
	return e.code
}

var needsNoEscapes = regexp.MustCompile(`^[\w ./:,-]*$`)

func quote(text string) string {
	if needsNoEscapes.MatchString(text) {
		return `"` + text + `"`
	}
	return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
}

func stringLiteral(text string) expression {
	return expression{
		code: quote(text), kind: stringKind, literal: true, text: text, usualText: text, readable: text != "",
	}
}

func bareLiteral(k kind, text string) expression {
	return expression{code: text, kind: k, literal: true, text: text, readable: true}
}

func boolLiteral(b bool) expression { return bareLiteral(boolKind, strconv.FormatBool(b)) }

func codes(expressions []expression) []string {
	all := make([]string, len(expressions))
	for i, e := range expressions {
		all[i] = e.code
	}
	return all
}

func call(result kind, function string, arguments ...expression) expression {
	code := function + "(" + strings.Join(codes(arguments), ", ") + ")"
	return expression{code: code, kind: result, readable: allReadable(arguments)}
}

func binary(a expression, operator string, b expression) expression {
	return expression{code: a.operand() + " " + operator + " " + b.operand(), kind: boolKind, compound: true}
}

func not(e expression) expression { return expression{code: "!" + e.operand(), kind: boolKind} }

func index(collection, key expression) expression {
	e := expression{code: collection.operand() + "[" + key.code + "]", readable: collection.readable}
	if collection.splat {
		e.code = strings.Replace(collection.code, "[*]", "["+key.code+"]", 1)
	}
	if collection.kind == stringsKind {
		e.kind = stringKind
	}
	return e
}

// brackets writes a list on one line if it is short.
func brackets(items []string) string {
	const longest = 80
	line := strings.Join(items, ", ")
	if len(items) > 1 && (len(line) > longest || strings.Contains(line, "\n")) {
		return "[\n" + strings.Join(items, ",\n") + ",\n]"
	}
	return "[" + line + "]"
}

func tuple(k kind, items ...expression) expression {
	return expression{
		code: brackets(codes(items)), kind: k, items: append([]expression{}, items...),
		readable: slices.ContainsFunc(items, expression.isReadable),
	}
}

// tupleWithoutNulls leaves out the items that are null, and has Terraform leave out those that turn out to be.
func tupleWithoutNulls(items []expression) expression {
	e := tuple(listKind, slices.DeleteFunc(items, expression.isNull)...)
	if slices.ContainsFunc(e.items, expression.isNullable) {
		e.code = "[for item in " + e.code + " : item if item != null]"
	}
	return e
}

// object writes the fields in the order of the keys.
func object(keys []string, fields map[string]expression) expression {
	code := "{}"
	if len(keys) > 0 {
		lines := make([]string, len(keys))
		for i, key := range keys {
			lines[i] = objectKey(key) + " = " + fields[key].code
		}
		code = "{\n" + strings.Join(lines, "\n") + "\n}"
	}
	return expression{code: code, kind: objectKind, fields: fields}
}

func objectKey(key string) string {
	if asciiName.MatchString(key) && !slices.Contains([]string{"for", "null", "true", "false"}, key) {
		return key
	}
	return quote(key)
}

func conditional(condition, a, b expression) expression {
	test := condition.operand()
	e := expression{code: test + " ? " + a.operand() + " : " + b.operand(), compound: true}
	// The operator wants both results to be of one type. Indexing takes any two.
	unifies := a.isNull() || b.isNull() || a.kind.unifiesWith(b.kind) || b.kind.unifiesWith(a.kind)
	if !unifies {
		e = index(tuple(listKind, a, b), expression{code: test + " ? 0 : 1"})
	}
	switch {
	case a.kind == b.kind || b.isNull():
		e.kind = a.kind
	case a.isNull():
		e.kind = b.kind
	}
	e.nullable = a.nullable || b.nullable
	e.readable = a.readable || b.readable
	e.choice = &choice{condition, a, b}
	return e
}

// orEmpty gives an empty list for null where a list is wanted, so that it can be counted and joined.
func orEmpty(e expression, want kind) expression {
	if e.isNull() && want.isList() {
		return tuple(want)
	}
	return e
}

// asString gives a scalar as a string.
func asString(e expression) expression {
	switch {
	case e.kind == stringKind:
		return e
	case e.literal:
		return stringLiteral(e.text)
	}
	return call(stringKind, "tostring", e)
}

// asBoolean has Terraform read yes, no, on and off as a literal is read here. Any other text still fails the plan.
func asBoolean(e expression) expression {
	if !e.mayBeYesOrNo {
		return e
	}
	translated := translateBy(booleans, strconv.FormatBool, e)
	translated.kind = boolKind
	return translated
}

// translateBy looks a value up in a table, whatever its case. Null stays null.
func translateBy[V any](table map[string]V, write func(V) string, e expression) expression {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(table)) {
		pairs = append(pairs, objectKey(key)+" = "+write(table[key]))
	}
	translated := index(expression{code: "{ " + strings.Join(pairs, ", ") + " }"}, call(stringKind, "lower", e))
	if e.nullable {
		return conditional(binary(e, "==", null), null, translated)
	}
	return translated
}

// interpolate joins scalars into one string.
func interpolate(arguments []expression) expression {
	var parts []expression
	for _, argument := range arguments {
		if argument.parts != nil {
			parts = append(parts, argument.parts...)
		} else if !argument.literal || argument.text != "" {
			parts = append(parts, argument)
		}
	}
	if len(parts) == 1 {
		return asString(parts[0])
	}
	// Adjacent literals are escaped together, since one may end with $ and the next begin with {.
	var code, text strings.Builder
	for _, part := range parts {
		if part.literal {
			text.WriteString(part.text)
			continue
		}
		// A $ just before an interpolation would escape it.
		before := strings.TrimRight(text.String(), "$")
		code.WriteString(unquoted(before))
		if dollars := text.String()[len(before):]; dollars != "" {
			code.WriteString(`${"` + dollars + `"}`)
		}
		code.WriteString("${" + part.code + "}")
		text.Reset()
	}
	if code.Len() == 0 {
		return stringLiteral(text.String())
	}
	code.WriteString(unquoted(text.String()))
	return expression{code: `"` + code.String() + `"`, kind: stringKind, parts: parts, readable: allReadable(parts)}
}

func unquoted(text string) string {
	quoted := quote(text)
	return quoted[1 : len(quoted)-1]
}
