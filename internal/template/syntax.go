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

// parseHCL also returns the edits that the byte offsets in the body have undergone. Lines stay as they are.
func parseHCL(name, text string) (*hclsyntax.Body, edits, hcl.Diagnostics) {
	g := guard{text: text}
	if g.code(0, true); g.fault != "" {
		return nil, nil, g.diagnostics(1)
	}
	parsed, diags := hclsyntax.ParseConfig(g.edits.apply(text), name, hcl.InitialPos)
	body, _ := parsed.Body.(*hclsyntax.Body)
	return body, g.edits, diags
}

func parseJSON(name, text string) (hcl.Body, hcl.Diagnostics) {
	g := guard{text: text}
	if g.json(); g.fault != "" {
		return nil, g.diagnostics(1)
	}
	parsed, diags := hcljson.Parse([]byte(text), name)
	if diags.HasErrors() {
		// hcl points at where it recovered from a missing comma, which may be many lines further on.
		if exact, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
			diags[0].Subject = onLine(lineAt(text, max(int(exact.Offset)-1, 0)))
		}
	}
	return parsed.Body, diags
}

// parseJSONTemplate parses the content of a JSON string as a string template.
func parseJSONTemplate(text string, at hcl.Range) (hclsyntax.Expression, hcl.Diagnostics) {
	if !strings.Contains(text, "${") && !strings.Contains(text, "%{") {
		return &hclsyntax.LiteralValueExpr{Val: cty.StringVal(text), SrcRange: at}, nil
	}
	g := guard{text: text}
	quoted := g.bare()
	if g.fault != "" {
		return nil, g.diagnostics(at.Start.Line)
	}
	if quoted {
		return hclsyntax.ParseExpression(g.edits.apply(text), at.Filename, at.Start)
	}
	return hclsyntax.ParseTemplate(g.edits.apply(text), at.Filename, at.Start)
}

// parseJSONExpression parses the content of a JSON string as a bare expression, such as a type.
func parseJSONExpression(text string, at hcl.Range) (hclsyntax.Expression, hcl.Diagnostics) {
	g := guard{text: text}
	if g.code(0, false); g.fault != "" {
		return nil, g.diagnostics(at.Start.Line)
	}
	return hclsyntax.ParseExpression(g.edits.apply(text), at.Filename, at.Start)
}

func (g *guard) diagnostics(firstLine int) hcl.Diagnostics {
	return hcl.Diagnostics{{Severity: hcl.DiagError, Summary: g.fault, Subject: onLine(firstLine - 1 + lineAt(g.text, g.pos))}}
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
