package eval

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// Variable is what package template has read of an input variable.
type Variable struct {
	// Default is cty.NilVal if there is none.
	Default             cty.Value
	Nullable, Sensitive bool
	// Type identifies what Convert does, and is empty if that is nothing.
	Type string
	// Convert gives a value the variable's type. Its result is unknown where that fails.
	Convert func(cty.Value) cty.Value
}

// Module is the files of one directory, merged.
type Module struct {
	// Calls holds the modules that this one calls, by the name of the call. It lacks those that are not at hand.
	Calls map[string]*Module

	files        []*File
	variables    map[string]Variable
	declarations map[string]*declaration
	// inOrder makes every evaluation take the same course.
	inOrder []*declaration
}

// NewModule merges files as Terraform does. The override files must come last.
func NewModule(files []*File, variables map[string]Variable) *Module {
	m := &Module{
		Calls: map[string]*Module{}, files: files, variables: variables, declarations: map[string]*declaration{},
	}
	for _, f := range files {
		for _, d := range f.declarations {
			m.declarations[d.address] = d.over(m.declarations[d.address])
		}
	}
	m.inOrder = slices.SortedFunc(maps.Values(m.declarations), func(a, b *declaration) int {
		return cmp.Compare(a.address, b.address)
	})
	return m
}

// over returns the declaration that results from overriding base, which may be nil.
func (d *declaration) over(base *declaration) *declaration {
	if base == nil {
		return d
	}
	merged := *base
	merged.arguments = maps.Clone(base.arguments)
	maps.Copy(merged.arguments, d.arguments)
	if len(d.ignored) > 0 {
		merged.ignored = d.ignored
	}
	merged.replacedBy = cmp.Or(d.replacedBy, base.replacedBy)
	return &merged
}

// name is the last label of the declaration's block.
func (d *declaration) name() string { return d.address[strings.LastIndex(d.address, ".")+1:] }

// metaArguments say how Terraform treats a block, and are not passed on to a provider or a module.
var metaArguments = []string{"count", "for_each", "depends_on"}

var moduleMetaArguments = slices.Concat(metaArguments, []string{"source", "version", "providers"})

// addressOf returns the address of the declaration that a reference starts with, as far as the reference gives it.
func addressOf(reference hcl.Traversal) string {
	names := []string{reference.RootName()}
	for _, step := range reference[1:min(len(reference), addressLength(reference))] {
		attribute, isAttribute := step.(hcl.TraverseAttr)
		if !isAttribute {
			break
		}
		names = append(names, attribute.Name)
	}
	return strings.Join(names, ".")
}

// addressLength is the number of steps that name a declaration.
func addressLength(reference hcl.Traversal) int {
	if root := reference.RootName(); root == "data" || root == "resource" || root == "ephemeral" {
		return 3
	}
	return 2
}

// declarationOf is nil if the module has none by the address that the reference gives.
func (m *Module) declarationOf(reference hcl.Traversal) *declaration {
	if root := reference.RootName(); root == "output" || root == "provider" {
		return nil
	}
	return m.declarations[strings.TrimPrefix(addressOf(reference), "resource.")]
}
