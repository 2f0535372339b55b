// Package port rewrites an ordinary Terraform module into one that RFS can run. RFS has Terraform 1.5.2, providers
// under addresses of its own, and no file functions.
//
// [Scan] notes what may have to change in a file while that is being parsed, and [Port] turns the notes of a whole
// template into edits. Neither touches a file system: a [Host] does that.
package port

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/edit"
)

// Module is the files of one directory.
type Module struct {
	// Dir is the value of path.module.
	Dir string
	// Files has the override files last.
	Files []*File
	// Calls holds the local modules that this one calls, by the name of the call. They form no cycle.
	Calls map[string]*Module
	// Variable returns the value that a variable has if it is given one, or cty.NilVal for none.
	Variable func(name string, given cty.Value) cty.Value
}

// Host gives access to all that lies outside the .tf files. Its paths are as the template spells them.
// An error that is not fs.ErrNotExist means that the template may not ask.
type Host interface {
	Read(path string) (string, error)
	// Exists reports whether there is a file at a path.
	Exists(path string) (bool, error)
	// Match returns the files below a directory that match a pattern of fileset, relative to that directory.
	Match(dir, pattern string) ([]string, error)
	// Argument returns what a variable of the root module is given, or cty.NilVal.
	Argument(name string) cty.Value
	// ParseTemplate parses a file for templatefile.
	ParseTemplate(path, text string) (hclsyntax.Expression, error)
}

// Finding is an error or a warning at a line of a file.
type Finding struct {
	File    string
	Line    int
	Message string
	// Absent means that a file is not there.
	Absent bool
}

func findingAt(at hcl.Range, format string, args ...any) Finding {
	return Finding{File: at.Filename, Line: at.Start.Line, Message: fmt.Sprintf(format, args...)}
}

// Result is how a template is ported.
type Result struct {
	// Edits has an entry for each file that changes.
	Edits            map[*File]edit.Edits
	Errors, Warnings []Finding
	// Unresolved means that more values may change what is inlined: a path, or whether it is read, is not known.
	Unresolved bool
}

// Port works out the edits for all modules of a template, of which the root comes first.
// The files that it inlines may come to maxBytes.
func Port(modules []*Module, host Host, maxBytes int) Result {
	p := &porter{
		Result:    Result{Edits: map[*File]edit.Edits{}},
		evaluator: newEvaluator(modules, host),
		room:      maxBytes,
	}
	inlined := map[*snippet]edit.Edits{}
	for _, m := range modules {
		p.portProviders(m)
		for _, f := range m.Files {
			p.add(f, edit.Remove(f.Text, f.JSON, f.tooNew...)...)
			for _, at := range f.unchecked {
				p.warn(at, "this validation may not be enforced: the Terraform 1.5 of RFS lets it read only its own "+
					"variable, and what it reads is not known here; make it a precondition")
			}
			for _, s := range f.snippets {
				inlined[s] = p.inlineAll(s.calls, p.contextOf(m))
			}
		}
	}
	// Only now is it known whether paths have to be pinned.
	for _, m := range modules {
		for _, f := range m.Files {
			for _, s := range f.snippets {
				p.add(f, s.inFile(append(inlined[s], p.pinPaths(s, m)...))...)
			}
		}
	}
	return p.Result
}

// Unported warns of all that Port would have changed and that RFS is said to refuse.
func Unported(modules []*Module) (warnings []Finding) {
	for _, m := range modules {
		for _, provider := range providersOf(m) {
			warnings = append(warnings, provider.warnings(provider.address())...)
		}
		for _, f := range m.Files {
			for _, s := range f.snippets {
				for _, c := range s.calls {
					warnings = append(warnings, findingAt(c.at, "RFS does not allow the function %s", c.function))
				}
			}
		}
	}
	return warnings
}

// porter makes one Result.
type porter struct {
	Result
	*evaluator

	// room is how many more bytes may be inlined.
	room int
	// looksUpPaths means that some edit has RFS choose among files by their paths.
	looksUpPaths bool
	// rendering holds the template files that are being inlined, from the outside in.
	rendering []string
}

func (p *porter) add(f *File, edits ...edit.Edit) {
	if len(edits) > 0 {
		p.Edits[f] = append(p.Edits[f], edits...)
	}
}

func (p *porter) warn(at hcl.Range, format string, args ...any) {
	p.Warnings = append(p.Warnings, findingAt(at, format, args...))
}

func (p *porter) fail(c call, err error) {
	finding := findingAt(c.at, "%s: %v", c.function, err)
	finding.Absent = errors.Is(err, fs.ErrNotExist)
	p.Errors = append(p.Errors, finding)
}

// pinPaths gives path.module and path.root the values that they have here, since a module lies elsewhere in RFS.
func (p *porter) pinPaths(s *snippet, m *Module) (edits edit.Edits) {
	if !p.looksUpPaths {
		return nil
	}
	for _, reference := range s.paths {
		if dir := pathAttribute(m, attributeOf(reference)); dir.IsKnown() {
			edits = append(edits, edit.Replace(reference[:2].SourceRange(), "("+literal(dir)+")"))
		}
	}
	return edits
}
