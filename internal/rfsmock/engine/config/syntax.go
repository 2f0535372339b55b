package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
)

// An item is a block, a label or an argument. Without a schema JSON cannot tell them apart, so both syntaxes are read
// as one tree of names: `resource "a" "b" { c = 1 }` is resource → a → b → c.
type item struct {
	name  string
	at    hcl.Range
	value hclsyntax.Expression // nil for a native block or label
	body  []item               // of a native block or label
	json  bool
}

// members returns what a block, an object or an array of objects holds.
func (i item) members() []item {
	var members []item
	switch value := i.value.(type) {
	case nil:
		return i.body
	case *hclsyntax.TupleConsExpr:
		for _, element := range value.Exprs {
			members = append(members, item{value: element, json: i.json}.members()...)
		}
	case *hclsyntax.ObjectConsExpr:
		for _, pair := range value.Items {
			if name, ok := literalText(pair.KeyExpr); ok {
				members = append(members, item{
					name: name, at: pair.KeyExpr.Range(), value: pair.ValueExpr, json: i.json,
				})
			}
		}
	}
	return members
}

// find returns the items at a path of names, in which "*" is any name.
func (i item) find(path ...string) []item {
	if len(path) == 0 {
		return []item{i}
	}
	var found []item
	for _, member := range i.members() {
		if path[0] == "*" || path[0] == member.name {
			found = append(found, member.find(path[1:]...)...)
		}
	}
	return found
}

// text returns the literal string at a path, or "". The last one wins, as that of an override file does.
func (i item) text(path ...string) (text string) {
	for _, found := range i.find(path...) {
		text, _ = literalText(found.value)
	}
	return text
}

// expressions returns the values of all arguments under the item.
func (i item) expressions() []hclsyntax.Expression {
	if i.value != nil {
		return []hclsyntax.Expression{i.value}
	}
	var all []hclsyntax.Expression
	for _, member := range i.body {
		all = append(all, member.expressions()...)
	}
	return all
}

// references returns the value of an argument that takes bare references, which JSON has to write as strings.
func (i item) references() []hclsyntax.Expression {
	values := i.expressions()
	if list, ok := i.value.(*hclsyntax.TupleConsExpr); ok {
		values = slices.Clone(list.Exprs)
	}
	for n, value := range values {
		if text, ok := literalText(value); ok {
			at := value.Range()
			if parsed, diags := hclsyntax.ParseExpression([]byte(text), at.Filename, at.Start); !diags.HasErrors() {
				values[n] = parsed
			}
		}
	}
	return values
}

var notConstant = cty.NullVal(cty.DynamicPseudoType)

// literal returns the value of an expression that is nothing but a literal, and otherwise a null.
func literal(expr hclsyntax.Expression) cty.Value {
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return expr.Val
	case *hclsyntax.TemplateExpr:
		if len(expr.Parts) == 1 {
			return literal(expr.Parts[0])
		}
		var text strings.Builder // an escape such as $${ splits a string
		for _, part := range expr.Parts {
			piece, ok := literalText(part)
			if !ok {
				return cty.NullVal(cty.String)
			}
			text.WriteString(piece)
		}
		return cty.StringVal(text.String())
	case *hclsyntax.ObjectConsKeyExpr:
		if keyword := hcl.ExprAsKeyword(expr); keyword != "" {
			return cty.StringVal(keyword)
		}
		return literal(expr.Wrapped)
	}
	return notConstant
}

func literalText(expr hclsyntax.Expression) (string, bool) {
	value := literal(expr)
	if value.IsNull() || value.Type() != cty.String {
		return "", false
	}
	return value.AsString(), true
}

// parseFile returns the top-level items of a file.
func parseFile(name string, text []byte) ([]item, hcl.Diagnostics) {
	if strings.HasSuffix(name, ".json") {
		return parseJSON(name, text)
	}
	file, diags := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	body, ok := file.Body.(*hclsyntax.Body)
	if !ok || diags.HasErrors() {
		return nil, diags
	}
	return fromNative(body), nil
}

func fromNative(body *hclsyntax.Body) []item {
	var items []item
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		attribute := body.Attributes[name]
		items = append(items, item{name: name, at: attribute.NameRange, value: attribute.Expr})
	}
	for _, block := range body.Blocks {
		inner := fromNative(block.Body)
		for _, label := range slices.Backward(block.Labels) {
			inner = []item{{name: label, at: block.TypeRange, body: inner}}
		}
		items = append(items, item{name: block.Type, at: block.TypeRange, body: inner})
	}
	return items
}

func parseJSON(name string, text []byte) ([]item, hcl.Diagnostics) {
	// Only Parse insists that the root be an object or an array.
	if _, diags := hcljson.Parse(text, name); diags.HasErrors() {
		return nil, diags
	}
	root, diags := hcljson.ParseExpression(text, name)
	if diags.HasErrors() {
		return nil, diags
	}
	return item{value: fromJSON(root), json: true}.members(), nil
}

// fromJSON rewrites a JSON value as the native expression that it stands for. A string that is no valid template stays
// a literal: Terraform will object if it is used as one.
func fromJSON(expr hcl.Expression) hclsyntax.Expression {
	at := expr.Range()
	if pairs, diags := hcl.ExprMap(expr); !diags.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: at}
		for _, pair := range pairs {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{
				KeyExpr: fromJSON(pair.Key), ValueExpr: fromJSON(pair.Value),
			})
		}
		return object
	}
	if elements, diags := hcl.ExprList(expr); !diags.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: at}
		for _, element := range elements {
			tuple.Exprs = append(tuple.Exprs, fromJSON(element))
		}
		return tuple
	}
	value, _ := expr.Value(nil) // without a context, a scalar is returned as it is written
	scalar := &hclsyntax.LiteralValueExpr{Val: value, SrcRange: at}
	if text, _ := literalText(scalar); strings.Contains(text, "{") {
		if template, diags := hclsyntax.ParseTemplate([]byte(text), at.Filename, at.Start); !diags.HasErrors() {
			return template
		}
	}
	return scalar
}

// Problem returns an error at a place in a template.
func Problem(at hcl.Range, summary, detail string) *hcl.Diagnostic {
	return &hcl.Diagnostic{Severity: hcl.DiagError, Summary: summary, Detail: detail, Subject: &at}
}

// isOverride reports whether Terraform merges the file into the others, after reading them.
func isOverride(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".json"), "override.tf")
}

// readingOrder compares the names of a module's files as Terraform reads them.
func readingOrder(a, b string) int {
	switch {
	case isOverride(a) == isOverride(b):
		return cmp.Compare(a, b)
	case isOverride(a):
		return 1
	}
	return -1
}
