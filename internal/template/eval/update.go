package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// Update is a deployment of one evaluation over another, as a preview has shown it.
type Update struct {
	before, after *Evaluation
	steady        steadiness
}

// NewUpdate takes a function that says whether the preview leaves an attribute of a resource as it is.
func NewUpdate(before, after *Evaluation, keeps func(resource *Instance, attribute string) bool) *Update {
	// A preview does not show that an address comes to stand for another object.
	sameObjects := slices.Equal(before.rebindings(), after.rebindings()) && !after.importsBeyond(before)
	provable := func(instance *Instance, attribute string) bool {
		// A refresh may change any other attribute, and whatever a data source gives, without the preview showing it.
		isID := attribute == "id" && instance.declaration.kind == resourceKind
		previewCoversIt := sameObjects && (isID || instance.sets(attribute))
		return previewCoversIt && instance.Certain() && keeps(instance, attribute)
	}
	return &Update{before, after, newSteadiness(provable)}
}

// Output returns the present value of an output as far as it is sure to stay. The rest of it is unknown.
func (u *Update) Output(name string, present cty.Value) cty.Value {
	return u.kept(u.before.outputTerm(name), u.after.outputTerm(name), present)
}

func (e *Evaluation) outputTerm(name string) *term {
	if d := e.root.module.declarations["output."+name]; d != nil {
		return e.root.term(d)
	}
	return opaqueTerm()
}

func (u *Update) kept(before, after *term, present cty.Value) cty.Value {
	if u.steady.same(before, after) {
		return present
	}
	before, after = before.shaped(), after.shaped()
	if !after.hasShape() {
		return cty.DynamicVal
	}
	elements, entries := make([]cty.Value, len(after.keys)), map[string]cty.Value{}
	for i, key := range after.keys {
		elements[i] = u.kept(before.at(key), after.inputs[i], partOf(present, key))
		entries[keyText(key)] = elements[i]
	}
	if after.isTuple {
		return cty.TupleVal(elements)
	}
	return cty.ObjectVal(entries)
}

// partOf is unknown unless the value has the key.
func partOf(value, key cty.Value) cty.Value {
	if part, diags := hcl.Index(value, key, nil); !diags.HasErrors() {
		return part
	}
	return cty.DynamicVal
}
