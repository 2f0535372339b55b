package template

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/agext/levenshtein"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Variable is an input variable of the root module.
type Variable struct {
	Name      string
	Required  bool // it has no default
	Sensitive bool
	Nullable  bool
	Type      cty.Type // cty.DynamicPseudoType if none is declared, or one that we do not understand
	File      string   // where it is declared
	Line      int

	valueType    variableType
	defaultValue *cty.Value // unknown if it cannot be evaluated
}

func newVariable(name, file string, line int) Variable {
	return Variable{
		Name: name, File: file, Line: line,
		Required: true, Nullable: true, Type: anyType.declared, valueType: anyType,
	}
}

// variableBlock is one declaration. What it does not set is nil, so that it can override another.
type variableBlock struct {
	name                string
	line                int
	defaultValue        *cty.Value
	sensitive, nullable *bool
	valueType           *variableType
}

func (b variableBlock) applyTo(v Variable) Variable {
	v.defaultValue = cmp.Or(b.defaultValue, v.defaultValue)
	v.Required = v.defaultValue == nil
	v.Sensitive = *cmp.Or(b.sensitive, &v.Sensitive)
	v.Nullable = *cmp.Or(b.nullable, &v.Nullable)
	v.valueType = *cmp.Or(b.valueType, &v.valueType)
	v.Type = v.valueType.declared
	return v
}

var variableSchema = schemaOf([]string{"type", "default", "sensitive", "nullable"})

func (r *fileReader) variable(block *hcl.Block) {
	content := pick(block.Body, variableSchema)
	v := variableBlock{
		name:      block.Labels[0],
		line:      block.DefRange.Start.Line,
		sensitive: r.constantBool(content.Attributes["sensitive"]),
		nullable:  r.constantBool(content.Attributes["nullable"]),
	}
	if attr := content.Attributes["default"]; attr != nil {
		v.defaultValue = new(r.evaluate(attr.Expr))
	}
	if attr := content.Attributes["type"]; attr != nil {
		v.valueType = new(r.variableType(attr))
		if hcl.ExprAsKeyword(attr.Expr) != "any" {
			at := attr.Expr.Range()
			v.valueType.spelling = r.text[at.Start.Byte:at.End.Byte]
		}
	}
	r.variables = append(r.variables, v)
}

// CheckValue reports a variable that the template does not declare, or a value that does not suit it.
// Unknown values pass. The error never shows the value.
func (t *Template) CheckValue(name string, value cty.Value) error {
	v, ok := t.Variable(name)
	switch {
	case !ok:
		return fmt.Errorf("the template declares no variable %q%s", name, t.suggestion(name))
	case !hclsyntax.ValidIdentifier(name):
		return fmt.Errorf("%q (%s:%d) is not a valid name for a variable", name, v.File, v.Line)
	case value.IsNull() && v.Required && !v.Nullable:
		return fmt.Errorf("variable %q (%s:%d) must not be null", name, v.File, v.Line)
	case holdsHugeNumber(value):
		return fmt.Errorf("variable %q: %s", name, numberTooLarge)
	}
	if _, err := v.valueType.convert(value); err != nil {
		return fmt.Errorf("wrong type for variable %q (%s:%d): %w", name, v.File, v.Line, err)
	}
	return nil
}

// SameValue reports whether two values are equal once Terraform has converted them to the variable's
// type and filled in its optional attributes. An unknown value equals nothing.
func (t *Template) SameValue(name string, a, b cty.Value) bool {
	if !a.IsWhollyKnown() || !b.IsWhollyKnown() || holdsHugeNumber(a) || holdsHugeNumber(b) {
		return false
	}
	return bytes.Equal(appendValue(nil, t.Convert(name, a)), appendValue(nil, t.Convert(name, b)))
}

// Convert returns a value as Terraform would see it in the variable, so that values that mean the same
// encode the same. Collections may come back as tuples and objects. A value that CheckValue refuses, or
// that is too large to convert quickly, is returned as it is.
func (t *Template) Convert(name string, value cty.Value) cty.Value {
	if v, ok := t.Variable(name); ok && !holdsHugeNumber(value) {
		if converted, err := v.valueType.convert(value); err == nil {
			return converted
		}
	}
	return value
}

// IsDefault reports whether giving a variable this value is the same as giving it none.
func (t *Template) IsDefault(name string, value cty.Value) bool {
	v, ok := t.Variable(name)
	return ok && !v.Required && t.SameValue(name, *v.defaultValue, value)
}

// suggestion names the declared variable that is nearest to a name.
func (t *Template) suggestion(name string) string {
	nearest, best := "", -1.0
	for declared := range t.modules[rootDir].variables {
		similarity := levenshtein.Similarity(name, declared, nil)
		if similarity > best || similarity == best && declared < nearest {
			nearest, best = declared, similarity
		}
	}
	if nearest == "" {
		return ", nor any other"
	}
	return fmt.Sprintf("; the nearest is %q", nearest)
}
