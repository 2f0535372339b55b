package template

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
)

// The functions in this file are the only way into hcl's parsers, so that every text passes the guard.

func parseHCL(name, text string) (*hclsyntax.Body, hcl.Diagnostics) {
	if diags := new(guard).check(text, bodyText, hcl.InitialPos); diags.HasErrors() {
		return nil, diags
	}
	parsed, diags := hclsyntax.ParseConfig([]byte(text), name, hcl.InitialPos)
	body, _ := parsed.Body.(*hclsyntax.Body)
	return body, diags
}

func parseJSON(name, text string) (hcl.Body, hcl.Diagnostics) {
	if diags := guardJSON(text); diags.HasErrors() {
		return nil, diags
	}
	parsed, diags := hcljson.Parse([]byte(text), name)
	if diags.HasErrors() {
		// hcl points at where it recovered from a missing comma, which may be many lines further on.
		err := json.Unmarshal([]byte(text), new(json.RawMessage))
		if exact, ok := errors.AsType[*json.SyntaxError](err); ok {
			diags[0].Subject = onLine(lineAt(text, max(int(exact.Offset)-1, 0)))
		}
	}
	return parsed.Body, diags
}

// parseAgain parses a file that has been read, and so has passed the guard.
func parseAgain(f fileKey) hcl.Body {
	if f.json {
		parsed, _ := hcljson.Parse([]byte(f.raw), f.label)
		return parsed.Body
	}
	parsed, _ := hclsyntax.ParseConfig([]byte(f.raw), f.label, hcl.InitialPos)
	return parsed.Body
}

// parseJSONTemplate parses the content of a JSON string as a string template.
func (g *guard) parseJSONTemplate(text string, at hcl.Range) (hclsyntax.Expression, hcl.Diagnostics) {
	if !strings.Contains(text, "${") && !strings.Contains(text, "%{") {
		return &hclsyntax.LiteralValueExpr{Val: cty.StringVal(text), SrcRange: at}, nil
	}
	return g.parseTemplate(text, at.Filename, hcl.Pos{Line: at.Start.Line, Column: 1})
}

func (g *guard) parseTemplate(text, name string, start hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics) {
	if diags := g.check(text, templateText, start); diags.HasErrors() {
		return nil, diags
	}
	return hclsyntax.ParseTemplate([]byte(text), name, start)
}

// parseJSONExpression parses the content of a JSON string as a bare expression, such as a type.
func (g *guard) parseJSONExpression(text string, at hcl.Range) (hclsyntax.Expression, hcl.Diagnostics) {
	if diags := g.check(text, expressionText, at.Start); diags.HasErrors() {
		return nil, diags
	}
	return hclsyntax.ParseExpression([]byte(text), at.Filename, at.Start)
}

func refusalAt(line int, problem string) hcl.Diagnostics {
	return hcl.Diagnostics{{Severity: hcl.DiagError, Summary: problem, Subject: onLine(line), Extra: ownRefusal{}}}
}

// ownRefusal tells the diagnostics of refusalAt from those of hcl.
type ownRefusal struct{}

func isRefusal(diags hcl.Diagnostics) bool { return len(diags) > 0 && diags[0].Extra == ownRefusal{} }

// visit calls f for every node of a tree, the outer ones first.
func visit(root hclsyntax.Node, f func(hclsyntax.Node)) {
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics {
		f(node)
		return nil
	})
}

func onLine(line int) *hcl.Range { return &hcl.Range{Start: hcl.Pos{Line: line}} }

// firstError returns the first diagnostic alone, since the others tend to follow from it. Its detail may
// quote the source, which the summary does not.
func firstError(name string, diags hcl.Diagnostics, withDetail bool) Problems {
	d := diags[0]
	p := Problem{File: name, Message: d.Summary}
	if d.Subject != nil {
		p.Line = d.Subject.Start.Line
	}
	if withDetail && d.Detail != "" {
		p.Message += ": " + strings.Join(strings.Fields(d.Detail), " ")
	}
	return Problems{p}
}

// pick returns what a body holds of a schema. Whatever else it holds is for the service to judge.
func pick(body hcl.Body, schema *hcl.BodySchema) *hcl.BodyContent {
	content, _, _ := body.PartialContent(schema)
	return content
}

func schemaOf(attributes []string, blocks ...hcl.BlockHeaderSchema) *hcl.BodySchema {
	schema := &hcl.BodySchema{Blocks: blocks}
	for _, name := range attributes {
		schema.Attributes = append(schema.Attributes, hcl.AttributeSchema{Name: name})
	}
	return schema
}

func blockOf(kind string, labels ...string) hcl.BlockHeaderSchema {
	return hcl.BlockHeaderSchema{Type: kind, LabelNames: labels}
}
