package rfsmock

import (
	"crypto/sha256"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// masked stands in for a value that RFS will not show.
const masked = "<sensitive>"

// content is what gets deployed. The zero value is that of an empty stack.
type content struct {
	template *template
	declared declarations
	vars     variables
}

// loadContent gets a template and its variables, and makes the checks that RFS makes before it answers.
func (s *Server) loadContent(p *project, templateSource templateSource, varsSource varsSource) (content, error) {
	t, declared, err := s.loadCheckedTemplate(p, templateSource)
	if err != nil {
		return content{}, err
	}
	vars, err := s.loadVars(p, varsSource)
	if err != nil {
		return content{}, err
	}
	for _, v := range declared.variables {
		missing := v.Default == nil && !slices.Contains(vars.names, v.Name)
		if missing && s.config.Readings.MissingVarRefused {
			return content{}, invalid.with("No value for required variable %q", v.Name)
		}
	}
	return content{t, declared, vars}, nil
}

func (s *Server) loadCheckedTemplate(p *project, source templateSource) (*template, declarations, error) {
	t, err := s.loadTemplate(p, source)
	if err != nil {
		return nil, declarations{}, err
	}
	// Parsing holds up every other request, and many stacks share one large template.
	key := sha256.Sum256(slices.Concat([]byte(t.name+"/"), t.data))
	if _, seen := s.checked[key]; !seen {
		if err := engine.Check(t.files); err != nil {
			return nil, declarations{}, badSyntax.with("The template is invalid: %v", err)
		}
		s.checked[key] = readDeclarations(t.files)
	}
	if s.config.Readings.SingleLineBlocksRefused {
		err = checkBlockLayout(t.blocks(true))
	}
	return t, s.checked[key], err
}

// undeclaredVar names a variable that is given and not declared, if there is one.
func (c content) undeclaredVar() string {
	for _, name := range c.vars.names {
		if _, ok := c.declared.variable(name); !ok {
			return name
		}
	}
	return ""
}

// shownVars is how the metadata of a stack or plan gives its variables.
func (s *Server) shownVars(c *call, of content) variables {
	vars := of.vars
	vars.Structure = slices.Clone(unordered(c, len(s.requests), vars.Structure))
	if s.config.Readings.CommentsDropped {
		vars.Body = withoutComments(vars.Body)
	}
	if !s.config.Readings.MaskedVars {
		return vars
	}
	vars.Body, vars.URIContent = of.maskTfvars(vars.Body), of.maskTfvars(vars.URIContent)
	for i, item := range vars.Structure {
		if v, _ := of.declared.variable(item.Key); v.Sensitive || item.Encryption != nil {
			vars.Structure[i].Value = masked
		}
	}
	return vars
}

func withoutComments(tfvars string) string {
	tokens, _ := hclsyntax.LexConfig([]byte(tfvars), "", hcl.InitialPos) // loadVars has checked it
	for _, token := range slices.Backward(tokens) {
		at := token.Range
		if startsLine := at.Start.Column == 1; startsLine && token.Type == hclsyntax.TokenComment {
			tfvars = tfvars[:at.Start.Byte] + tfvars[at.End.Byte:]
		}
	}
	return tfvars
}

func (c content) maskTfvars(text string) string {
	assignments, _ := parseTfvars(text) // loadVars has checked it
	lastFirst := func(a, b *hcl.Attribute) int { return b.Range.Start.Byte - a.Range.Start.Byte }
	for _, assignment := range slices.SortedFunc(maps.Values(assignments), lastFirst) {
		if v, _ := c.declared.variable(assignment.Name); v.Sensitive {
			at := assignment.Expr.Range()
			text = text[:at.Start.Byte] + `"` + masked + `"` + text[at.End.Byte:]
		}
	}
	return text
}
