package port

import (
	"maps"
	"slices"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// serviceVersion is the Terraform that RFS runs.
var serviceVersion = version.Must(version.NewVersion("1.5.2"))

// Source is a .tf or .tf.json file.
type Source struct {
	Text string
	JSON bool
	// ParseString parses the content of a JSON string as a template that starts at byte 0.
	// It returns nil if it cannot, and reports that itself.
	ParseString func(content string, at hcl.Range) hclsyntax.Expression
}

// File is what porting needs to know of a Source. Of the syntax tree it keeps only what a path may depend on.
type File struct {
	Text string
	JSON bool

	// tooNew holds the arguments and blocks that stop Terraform 1.5.2, and that a module can do without.
	tooNew []hcl.Range
	// unchecked holds the conditions of the validations that are too new, and that the provider cannot check either.
	unchecked []hcl.Range
	snippets  []*snippet
	// functions names all that are called.
	functions map[string]bool
	locals    map[string]hcl.Expression
	// arguments are those of the module blocks, by the name of the call.
	arguments map[string]hcl.Attributes

	requirements []requirement
	uses         map[string]hcl.Range // of providers, by local name
	// These are the braces of the blocks to which a requirement can be added, or nil. settings is only for JSON.
	settings, requiredProviders *hcl.Range
}

// scanner fills a File.
type scanner struct {
	*File
	parseString func(content string, at hcl.Range) hclsyntax.Expression
}

// Scan reads the top-level blocks of a file.
func Scan(source Source, blocks hcl.Blocks) *File {
	s := scanner{parseString: source.ParseString, File: &File{
		Text: source.Text, JSON: source.JSON,
		functions: map[string]bool{}, locals: map[string]hcl.Expression{},
		arguments: map[string]hcl.Attributes{}, uses: map[string]hcl.Range{},
	}}
	for _, block := range blocks {
		s.block(block)
	}
	return s.File
}

func (s scanner) block(block *hcl.Block) {
	switch block.Type {
	case "terraform":
		s.terraform(block)
	case "variable":
		s.variable(block)
	case "locals":
		for name, local := range attributesOf(block.Body) {
			s.locals[name] = local.Expr
		}
		s.keep(s.findInBody(block.Body, once{}))
	case "module":
		s.arguments[block.Labels[0]] = attributesOf(block.Body)
		s.usePassedProviders(block)
		s.repeatable(block, "source", "version")
	case "resource", "data":
		s.useProviderOf(block)
		s.repeatable(block)
	case "check":
		for _, data := range blocksOf(block.Body, "data", "type", "name") {
			s.useProviderOf(data)
		}
		s.keep(s.findInBody(block.Body, once{}))
	case "provider":
		s.use(block.Labels[0], block.DefRange)
		s.keep(s.findInBody(block.Body, once{}))
	case "output":
		s.keep(s.findInBody(block.Body, once{}, "description"))
	default:
		s.keep(s.findInBody(block.Body, once{}))
	}
}

func (s scanner) keep(snippets []*snippet) { s.snippets = append(s.snippets, snippets...) }

func (s scanner) repeatable(block *hcl.Block, plainText ...string) {
	s.keep(s.findInBody(block.Body, repetitionOf(pick(block.Body, "count", "for_each")), plainText...))
}

func (s scanner) terraform(block *hcl.Block) {
	s.settings = new(block.Body.MissingItemRange())
	if required := pick(block.Body, "required_version")["required_version"]; required != nil {
		constraint, err := version.NewConstraint(textOf(required.Expr))
		if err == nil && !constraint.Check(serviceVersion) {
			s.tooNew = append(s.tooNew, required.Range)
		}
	}
	for _, providers := range blocksOf(block.Body, "required_providers") {
		s.requiredProviders = new(bracesOf(providers, block.Body))
		entries := attributesOf(providers.Body)
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			s.requirements = append(s.requirements, requirementOf(entries[name]))
		}
	}
}

func (s scanner) variable(block *hcl.Block) {
	for i, validation := range blocksOf(block.Body, "validation") {
		snippets := s.findInBody(validation.Body, once{})
		if readsOthers(validation, block.Labels[0], snippets) {
			s.tooNew = append(s.tooNew, s.placeOfValidation(block, validation, i))
			s.noteUnchecked(validation)
		} else {
			s.keep(snippets)
		}
	}
}

// noteUnchecked notes a validation whose condition needs what only a deployment knows.
func (s scanner) noteUnchecked(validation *hcl.Block) {
	needsDeployment := func(reference hcl.Traversal) bool { return !slices.Contains(localRoots, reference.RootName()) }
	condition := pick(validation.Body, "condition")["condition"]
	if condition != nil && slices.ContainsFunc(condition.Expr.Variables(), needsDeployment) {
		s.unchecked = append(s.unchecked, condition.Range)
	}
}

// readsOthers reports whether a validation refers to more than its own variable, which came with Terraform 1.9.
func readsOthers(validation *hcl.Block, variable string, snippets []*snippet) bool {
	// A path that leads to a file is gone once that is inlined.
	readsFiles := slices.ContainsFunc(snippets, func(s *snippet) bool { return len(s.calls) > 0 })
	for _, argument := range pick(validation.Body, "condition", "error_message") {
		for _, reference := range argument.Expr.Variables() {
			isOwn := reference.RootName() == "var" && attributeOf(reference) == variable
			isInlined := reference.RootName() == "path" && readsFiles
			if !isOwn && !isInlined {
				return true
			}
		}
	}
	return false
}

// placeOfValidation returns the range of a variable's i-th validation block.
func (s scanner) placeOfValidation(variable, validation *hcl.Block, i int) hcl.Range {
	if property := attributesOf(variable.Body)["validation"]; s.JSON && property != nil {
		if elements, diags := hcl.ExprList(property.Expr); !diags.HasErrors() && i < len(elements) {
			return elements[i].Range()
		}
	}
	return hcl.RangeBetween(validation.TypeRange, bracesOf(validation, variable.Body))
}

// bracesOf returns the range from the opening to the closing brace of a block. In JSON it is the closing brace alone.
func bracesOf(block *hcl.Block, parent hcl.Body) hcl.Range {
	if native, ok := parent.(*hclsyntax.Body); ok {
		for _, sibling := range native.Blocks {
			if sibling.Body == block.Body {
				return hcl.RangeBetween(sibling.OpenBraceRange, sibling.CloseBraceRange)
			}
		}
	}
	return block.Body.MissingItemRange()
}

// The next three functions read a part of a body. Whatever else it holds is for the service to judge.

func attributesOf(body hcl.Body) hcl.Attributes {
	attributes, _ := body.JustAttributes()
	return attributes
}

func pick(body hcl.Body, names ...string) hcl.Attributes {
	schema := &hcl.BodySchema{}
	for _, name := range names {
		schema.Attributes = append(schema.Attributes, hcl.AttributeSchema{Name: name})
	}
	content, _, _ := body.PartialContent(schema)
	return content.Attributes
}

func blocksOf(body hcl.Body, kind string, labels ...string) hcl.Blocks {
	schema := &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: kind, LabelNames: labels}}}
	content, _, _ := body.PartialContent(schema)
	return content.Blocks
}

// textOf returns the string that an expression spells out, or "". It computes nothing.
func textOf(expr hcl.Expression) string {
	switch e := expr.(type) {
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(e); name != "" {
			return name
		}
		return textOf(e.Wrapped)
	case *hclsyntax.TemplateExpr:
		if !e.IsStringLiteral() {
			return ""
		}
	case hclsyntax.Expression:
		return ""
	}
	if value, _ := expr.Value(nil); value.Type() == cty.String {
		return value.AsString()
	}
	return ""
}

// attributeOf returns the second name of a reference such as var.name, or "".
func attributeOf(reference hcl.Traversal) string {
	if len(reference) < 2 {
		return ""
	}
	attribute, _ := reference[1].(hcl.TraverseAttr)
	return attribute.Name
}
