package port

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/edit"
)

// call is a call of a function that RFS bans.
type call struct {
	function string
	syntax   *hclsyntax.FunctionCallExpr
	// at is where the user finds it.
	at hcl.Range
	// within holds what decides whether and how often it is evaluated, from the outside in.
	within []frame
}

// snippet is what was found in one piece of HCL: a part of a .tf file, a JSON string or a template file.
type snippet struct {
	calls []call
	// paths are the references to path.module and its kin.
	paths []hcl.Traversal
	// jsonString is nil in HCL. Within a JSON string, ranges count from the start of its content.
	jsonString *hcl.Range
	content    string
}

// inFile turns edits of the snippet into edits of its file.
func (s *snippet) inFile(edits edit.Edits) edit.Edits {
	if s.jsonString == nil || len(edits) == 0 {
		return edits
	}
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(edits.Apply(s.content)) // A string always encodes.
	return edit.Edits{edit.Replace(*s.jsonString, strings.TrimSpace(quoted.String()))}
}

// findInBody searches a block that has the given repetition.
// In JSON it skips the named arguments, which Terraform takes as plain text.
func (s scanner) findInBody(body hcl.Body, repetition frame, plainText ...string) (found []*snippet) {
	framesOf := func(argument string) []frame {
		if argument == "count" || argument == "for_each" {
			return nil
		}
		return []frame{repetition}
	}
	if native, ok := body.(*hclsyntax.Body); ok {
		for name, argument := range native.Attributes {
			found = append(found, find(argument, framesOf(name), s.functions)...)
		}
		found = append(found, find(native.Blocks, framesOf(""), s.functions)...)
		return slices.SortedFunc(slices.Values(found), func(a, b *snippet) int { return a.start() - b.start() })
	}
	arguments := attributesOf(body)
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if !slices.Contains(plainText, name) {
			found = append(found, s.findInProperty(name, arguments[name].Expr, framesOf(name))...)
		}
	}
	return found
}

func (s *snippet) start() int {
	if len(s.calls) > 0 {
		return s.calls[0].syntax.NameRange.Start.Byte
	}
	return s.paths[0].SourceRange().Start.Byte
}

func (s scanner) findInProperty(name string, value hcl.Expression, within []frame) (found []*snippet) {
	if name != "dynamic" {
		return s.findInJSON(value, within)
	}
	blocks := propertiesOf(value)
	if len(blocks) == 0 {
		return s.findInJSON(value, within)
	}
	for _, block := range blocks {
		bodies, diags := hcl.ExprList(block.Value)
		if diags.HasErrors() {
			bodies = []hcl.Expression{block.Value}
		}
		for _, body := range bodies {
			found = append(found, s.findInDynamic(textOf(block.Key), body, within)...)
		}
	}
	return found
}

func (s scanner) findInDynamic(label string, body hcl.Expression, within []frame) (found []*snippet) {
	arguments := map[string]hcl.Expression{}
	for _, property := range propertiesOf(body) {
		arguments[textOf(property.Key)] = property.Value
	}
	if arguments["for_each"] == nil || arguments["content"] == nil {
		return s.findInJSON(body, within)
	}
	inside := append(slices.Clip(within), dynamicOf(label, arguments["for_each"], arguments["iterator"]))
	return append(s.findInJSON(arguments["for_each"], within), s.findInJSON(arguments["content"], inside)...)
}

// propertiesOf returns those of a JSON object, or of an array of objects, without the comments.
func propertiesOf(value hcl.Expression) (properties []hcl.KeyValuePair) {
	if elements, diags := hcl.ExprList(value); !diags.HasErrors() {
		for _, element := range elements {
			properties = append(properties, propertiesOf(element)...)
		}
		return properties
	}
	properties, _ = hcl.ExprMap(value)
	return slices.DeleteFunc(properties, func(property hcl.KeyValuePair) bool { return textOf(property.Key) == "//" })
}

func (s scanner) findInJSON(value hcl.Expression, within []frame) (found []*snippet) {
	if elements, diags := hcl.ExprList(value); !diags.HasErrors() {
		for _, element := range elements {
			found = append(found, s.findInJSON(element, within)...)
		}
		return found
	}
	if _, diags := hcl.ExprMap(value); !diags.HasErrors() {
		for _, property := range propertiesOf(value) {
			found = append(found, s.findInJSON(property.Key, within)...)
			found = append(found, s.findInProperty(textOf(property.Key), property.Value, within)...)
		}
		return found
	}
	content, at := textOf(value), value.Range()
	if syntax := s.parseString(content, at); syntax != nil {
		found = find(syntax, within, s.functions)
	}
	for _, one := range found {
		one.jsonString, one.content = &at, content
		for i := range one.calls {
			one.calls[i].at = at // A JSON string sits on one line, whatever newlines its content has.
		}
	}
	return found
}

// find searches a syntax tree, and notes every function that it calls. It returns at most one snippet.
func find(root hclsyntax.Node, within []frame, functions map[string]bool) []*snippet {
	f := &finder{within: within, functions: functions}
	_ = hclsyntax.Walk(root, f)
	if len(f.found.calls) == 0 && len(f.found.paths) == 0 {
		return nil
	}
	// hcl walks the arguments of a block in no fixed order.
	slices.SortFunc(f.found.calls, func(a, b call) int { return cmp.Compare(a.at.Start.Byte, b.at.Start.Byte) })
	return []*snippet{new(f.found)}
}

type finder struct {
	within    []frame
	functions map[string]bool
	// lineage leads from the root to the current node.
	lineage []hclsyntax.Node
	found   snippet
}

func (f *finder) Enter(node hclsyntax.Node) hcl.Diagnostics {
	f.lineage = append(f.lineage, node)
	switch e := node.(type) {
	case *hclsyntax.FunctionCallExpr:
		f.functions[e.Name] = true
		if name := strings.TrimPrefix(e.Name, "core::"); slices.Contains(bannedFunctions, name) {
			within := slices.Concat(f.within, framesAlong(f.lineage))
			f.found.calls = append(f.found.calls, call{function: name, syntax: e, at: e.NameRange, within: within})
		}
	case *hclsyntax.ScopeTraversalExpr:
		if e.Traversal.RootName() == "path" && !slices.ContainsFunc(f.lineage, bindsPath) {
			f.found.paths = append(f.found.paths, e.Traversal)
		}
	}
	return nil
}

func (f *finder) Exit(hclsyntax.Node) hcl.Diagnostics {
	f.lineage = f.lineage[:len(f.lineage)-1]
	return nil
}

// bindsPath reports whether a node is the inside of a loop that has a variable named path.
func bindsPath(node hclsyntax.Node) bool {
	inside, _ := node.(hclsyntax.ChildScope)
	_, bound := inside.LocalNames["path"]
	return bound
}
