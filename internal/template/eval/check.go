package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Finding is an error or a warning at a line of a file.
type Finding struct {
	File    string
	Line    int
	Message string
}

func findingAt(at hcl.Range, format string, args ...any) Finding {
	return Finding{File: at.Filename, Line: at.Start.Line, Message: fmt.Sprintf(format, args...)}
}

// Check finds what Terraform refuses in a module whatever its variables are, and warns of what RFS is said to refuse.
func (m *Module) Check() (errors, warnings []Finding) {
	for _, f := range m.files {
		warnings = append(warnings, f.warnings...)
	}
	for _, d := range m.inOrder {
		if d.kind == providerKind && !m.usesByDefault(d) {
			continue // Terraform does not look at a provider that nothing needs.
		}
		for name, argument := range d.arguments {
			errors = append(errors, m.checkReferences(argument, name != "depends_on")...)
		}
		for _, v := range d.validations {
			errors = append(errors, m.checkReferences(v.condition, true)...)
		}
		if called := m.Calls[d.name()]; d.kind == moduleKind && called != nil {
			errors = append(errors, called.checkCall(d)...)
		}
	}
	return errors, warnings
}

func (m *Module) usesByDefault(provider *declaration) bool {
	typePrefix := strings.TrimPrefix(provider.address, "provider.") + "_"
	return slices.ContainsFunc(m.inOrder, func(d *declaration) bool {
		return d.kind == resourceKind && strings.HasPrefix(d.address, typePrefix) && d.arguments["provider"] == nil
	})
}

// builtInRoots start the references that name no declaration, or one of a kind that is not read here.
var builtInRoots = []string{"count", "each", "self", "path", "terraform", "tofu", "ephemeral", "action"}

// checkReferences reports what an expression names and the module lacks.
// A missing output counts only if Terraform computes the expression, which it does not for depends_on.
func (m *Module) checkReferences(e *expression, isComputed bool) (errors []Finding) {
	for _, reference := range e.references {
		address, d := addressOf(reference), m.declarationOf(reference)
		isComplete := strings.Count(address, ".")+1 == addressLength(reference)
		switch {
		case !isComplete || slices.Contains(builtInRoots, reference.RootName()):
		case d == nil:
			errors = append(errors, findingAt(reference.SourceRange(), "%s is not declared in this module", address))
		case isComputed && m.lacksOutput(d, reference) && !maySkipOperands(e.syntax):
			output := reference[2].(hcl.TraverseAttr).Name
			errors = append(errors, findingAt(reference.SourceRange(), "%s has no output %q", address, output))
		}
	}
	return errors
}

func (m *Module) lacksOutput(call *declaration, reference hcl.Traversal) bool {
	called := m.Calls[call.name()]
	if call.kind != moduleKind || called == nil || call.repeated() || len(reference) < 3 {
		return false
	}
	output, isAttribute := reference[2].(hcl.TraverseAttr)
	return isAttribute && called.declarations["output."+output.Name] == nil
}

// maySkipOperands reports whether Terraform could pass over an error in some part of an expression.
func maySkipOperands(syntax hclsyntax.Expression) (skips bool) {
	visit(syntax, func(node hclsyntax.Node) {
		switch e := node.(type) {
		case conditional, *hclsyntax.ForExpr:
			skips = true
		case functionCall:
			skips = skips || catchesErrors(e.FunctionCallExpr)
		}
	})
	return skips
}

func visit(syntax hclsyntax.Expression, f func(hclsyntax.Node)) {
	_ = hclsyntax.VisitAll(syntax, func(node hclsyntax.Node) hcl.Diagnostics {
		f(node)
		return nil
	})
}

// checkCall holds the arguments of a call against the variables of the module that it calls.
func (m *Module) checkCall(call *declaration) (errors []Finding) {
	for name, argument := range call.arguments {
		if _, declared := m.variables[name]; !declared && !slices.Contains(moduleMetaArguments, name) {
			errors = append(errors, findingAt(argument.syntax.Range(), "%s has no variable %q", call.address, name))
		}
	}
	for name, variable := range m.variables {
		if variable.required() && call.arguments[name] == nil {
			errors = append(errors, findingAt(call.at, "%s needs a value for its variable %q", call.address, name))
		}
	}
	return errors
}
