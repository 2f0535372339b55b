package eval

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// These turn blocks, in HCL and in JSON, into native expressions, so that the rest of the package knows only one form.

func contentOf(body hcl.Body, schema *hcl.BodySchema) *hcl.BodyContent {
	content, _, _ := body.PartialContent(schema)
	return content
}

func blocksOf(body hcl.Body, blockType string) hcl.Blocks {
	return contentOf(body, &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: blockType}}}).Blocks
}

func attributesOf(body hcl.Body, names ...string) hcl.Attributes {
	schema := &hcl.BodySchema{}
	for _, name := range names {
		schema.Attributes = append(schema.Attributes, hcl.AttributeSchema{Name: name})
	}
	return contentOf(body, schema).Attributes
}

func pickArguments(body hcl.Body, names ...string) map[string]hclsyntax.Expression {
	return nativeArguments(attributesOf(body, names...))
}

func nativeArguments(attributes hcl.Attributes) map[string]hclsyntax.Expression {
	arguments := map[string]hclsyntax.Expression{}
	for name, attribute := range attributes {
		arguments[name] = native(attribute.Expr)
	}
	return arguments
}

// argumentsOf reads a resource, a data source, a module call or a provider.
func argumentsOf(block *hcl.Block) map[string]hclsyntax.Expression {
	var arguments map[string]hclsyntax.Expression
	if kind(block.Type) == moduleKind {
		arguments = plainArguments(block.Body)
	} else {
		arguments = nestedArguments(block.Body)
	}
	delete(arguments, "lifecycle")
	if kind(block.Type) == resourceKind { // Elsewhere these are names like any other.
		delete(arguments, "provisioner")
		delete(arguments, "connection")
	}
	// These name providers, which are not values.
	for _, name := range []string{"provider", "providers"} {
		if syntax, given := arguments[name]; given {
			arguments[name] = literal(cty.StringVal(providerNames(syntax)), syntax.Range())
		}
	}
	return arguments
}

func providerNames(syntax hclsyntax.Expression) string {
	var names []string
	for _, reference := range syntax.Variables() {
		names = append(names, addressOf(reference))
	}
	return strings.Join(names, " ") + textOf(valueOf(prepare(syntax, false), new(meter).context()))
}

// plainArguments reads a body that has no nested blocks, so that in JSON no name means anything special.
func plainArguments(body hcl.Body) map[string]hclsyntax.Expression {
	attributes, _ := body.JustAttributes()
	return nativeArguments(attributes)
}

func nestedArguments(body hcl.Body) map[string]hclsyntax.Expression {
	arguments := map[string]hclsyntax.Expression{}
	written, isNative := body.(*hclsyntax.Body)
	if !isNative {
		// Without a provider's schema, the nested blocks of JSON look like any other object.
		attributes, _ := body.JustAttributes()
		for name, attribute := range attributes {
			arguments[name] = nativeWithBlocks(name, attribute.Expr)
		}
		for _, group := range elementsOf(arguments["dynamic"]) {
			for label, loop := range entriesOf(group) {
				addBlock(arguments, label, loop)
			}
		}
		delete(arguments, "dynamic")
		return arguments
	}
	for name, attribute := range written.Attributes {
		arguments[name] = attribute.Expr
	}
	for _, block := range written.Blocks {
		name, value := block.Type, objectOf(nestedArguments(block.Body), block.Range())
		if name == "dynamic" && len(block.Labels) == 1 {
			name, value = block.Labels[0], dynamicBlock(block.Labels[0], value)
		}
		addBlock(arguments, name, value)
	}
	return arguments
}

func addBlock(arguments map[string]hclsyntax.Expression, blockType string, block hclsyntax.Expression) {
	blocks := append(elementsOf(arguments[blockType]), block)
	arguments[blockType] = &hclsyntax.TupleConsExpr{Exprs: blocks, SrcRange: blocks[0].Range()}
}

// elementsOf takes blocks as JSON has them: none, one, or a list.
func elementsOf(blocks hclsyntax.Expression) []hclsyntax.Expression {
	switch list := blocks.(type) {
	case nil:
		return nil
	case *hclsyntax.TupleConsExpr:
		return list.Exprs
	default:
		return []hclsyntax.Expression{blocks}
	}
}

// dynamicBlock turns the body of a dynamic block into the loop that it stands for.
func dynamicBlock(label string, body hclsyntax.Expression) hclsyntax.Expression {
	if list, ok := body.(*hclsyntax.TupleConsExpr); ok {
		for i, one := range list.Exprs {
			list.Exprs[i] = dynamicBlock(label, one)
		}
		return list
	}
	parts, at := entriesOf(body), body.Range()
	if parts["for_each"] == nil || parts["content"] == nil {
		return body
	}
	if iterator := parts["iterator"]; iterator != nil {
		label = hcl.ExprAsKeyword(iterator)
		if text, isJSON := iterator.(*hclsyntax.LiteralValueExpr); isJSON {
			label = textOf(text.Val)
		}
	}
	variable := func(name string) hclsyntax.Expression {
		root := hcl.TraverseRoot{Name: name, SrcRange: at}
		return &hclsyntax.ScopeTraversalExpr{Traversal: hcl.Traversal{root}, SrcRange: at}
	}
	iterations := &hclsyntax.ForExpr{
		KeyVar: "key", ValVar: "value", CollExpr: parts["for_each"], SrcRange: at,
		ValExpr: objectOf(map[string]hclsyntax.Expression{"key": variable("key"), "value": variable("value")}, at),
	}
	return &hclsyntax.ForExpr{ValVar: label, CollExpr: iterations, ValExpr: parts["content"], SrcRange: at}
}

func objectOf(entries map[string]hclsyntax.Expression, at hcl.Range) hclsyntax.Expression {
	object := &hclsyntax.ObjectConsExpr{SrcRange: at}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		item := hclsyntax.ObjectConsItem{KeyExpr: literal(cty.StringVal(name), at), ValueExpr: entries[name]}
		object.Items = append(object.Items, item)
	}
	return object
}

// entriesOf is the reverse of objectOf.
func entriesOf(syntax hclsyntax.Expression) map[string]hclsyntax.Expression {
	entries := map[string]hclsyntax.Expression{}
	if object, ok := syntax.(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range object.Items {
			if key, ok := item.KeyExpr.(*hclsyntax.LiteralValueExpr); ok {
				entries[textOf(key.Val)] = item.ValueExpr
			}
		}
	}
	return entries
}

func literal(value cty.Value, at hcl.Range) hclsyntax.Expression {
	return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: at}
}

// textOf is empty for anything but a known string.
func textOf(value cty.Value) string {
	if value.Type() != cty.String || !value.IsKnown() || value.IsNull() {
		return ""
	}
	return value.AsString()
}

// native returns the native expression that means the same as one in JSON.
func native(expr hcl.Expression) hclsyntax.Expression {
	return nativeWith(expr, func(_ string, inner hcl.Expression) hclsyntax.Expression { return native(inner) })
}

// nativeWithBlocks is native for the value of a name in a resource, where objects may be blocks.
func nativeWithBlocks(name string, expr hcl.Expression) hclsyntax.Expression {
	if name == "//" {
		return literal(cty.NullVal(cty.String), expr.Range()) // a comment
	}
	syntax := nativeWith(expr, nativeWithBlocks)
	if name != "dynamic" {
		return syntax
	}
	for _, group := range elementsOf(syntax) {
		if byLabel, ok := group.(*hclsyntax.ObjectConsExpr); ok {
			for i, item := range byLabel.Items {
				label, _ := item.KeyExpr.Value(nil)
				byLabel.Items[i].ValueExpr = dynamicBlock(textOf(label), item.ValueExpr)
			}
		}
	}
	return syntax
}

func nativeWith(expr hcl.Expression, inner func(string, hcl.Expression) hclsyntax.Expression) hclsyntax.Expression {
	if syntax, isNative := expr.(hclsyntax.Expression); isNative {
		return syntax
	}
	at := expr.Range()
	if elements, diags := hcl.ExprList(expr); !diags.HasErrors() {
		list := &hclsyntax.TupleConsExpr{SrcRange: at}
		for _, element := range elements {
			list.Exprs = append(list.Exprs, inner("", element))
		}
		return list
	}
	if pairs, diags := hcl.ExprMap(expr); !diags.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: at}
		for _, pair := range pairs {
			name, _ := pair.Key.Value(nil)
			item := hclsyntax.ObjectConsItem{KeyExpr: native(pair.Key), ValueExpr: inner(textOf(name), pair.Value)}
			object.Items = append(object.Items, item)
		}
		return object
	}
	value, _ := expr.Value(nil) // Without a context, a string is plain text.
	if text := textOf(value); strings.Contains(text, "${") || strings.Contains(text, "%{") {
		syntax, diags := hclsyntax.ParseTemplate([]byte(text), at.Filename, at.Start)
		if diags.HasErrors() {
			return literal(cty.DynamicVal, at)
		}
		placeAt(syntax, at)
		return syntax
	}
	return literal(value, at)
}

// placeAt moves what findings point at to its JSON string, which sits on one line whatever newlines its content has.
func placeAt(syntax hclsyntax.Expression, at hcl.Range) {
	visit(syntax, func(node hclsyntax.Node) {
		switch e := node.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			e.Traversal[0] = hcl.TraverseRoot{Name: e.Traversal.RootName(), SrcRange: at}
		case *hclsyntax.FunctionCallExpr:
			e.NameRange = at
		}
	})
}
