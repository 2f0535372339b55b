package eval

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Inputs are the values of the root module's variables, as a tfvars file would give them. They may be unknown.
type Inputs struct {
	Values map[string]cty.Value
	// Partial means that further variables may be given, so that no default can be relied on.
	Partial bool
}

// Evaluation is a template with its inputs. It works only when asked, and is not safe for concurrent use.
type Evaluation struct {
	inputs Inputs
	root   *scope
	meter  *meter
	base   *hcl.EvalContext
	// renames are the moves of a later template, in whose addresses this one is compared with it.
	renames []move
}

// Evaluate starts the evaluation of a root module.
func Evaluate(root *Module, inputs Inputs) *Evaluation {
	e := &Evaluation{inputs: inputs, meter: &meter{}}
	e.base, e.root = e.meter.context(), e.newScope(root, nil)
	return e
}

// everyInstance also yields data sources and providers, but no call of a module that is at hand.
func (e *Evaluation) everyInstance() iter.Seq[*Instance] {
	return func(yield func(*Instance) bool) {
		for s := range e.root.all() {
			for _, d := range s.module.inOrder {
				if d.kind == variableKind || d.kind == localKind || d.kind == outputKind {
					continue
				}
				for _, instance := range s.expand(d) {
					if instance.called == nil && !yield(instance) {
						return
					}
				}
			}
		}
	}
}

// Instances lists the managed resources, and the calls of modules that are not at hand, by address.
func (e *Evaluation) Instances() (instances []*Instance) {
	for instance := range e.everyInstance() {
		if kind := instance.declaration.kind; kind == resourceKind || kind == moduleKind {
			instances = append(instances, instance)
		}
	}
	slices.SortFunc(instances, func(a, b *Instance) int { return cmp.Compare(a.Address, b.Address) })
	return instances
}

// FailedValidations reports the validation blocks, in every module, whose conditions are known to be false.
func (e *Evaluation) FailedValidations() (failures []Finding) {
	for s := range e.root.all() {
		if !s.certain() {
			continue // The module may have no instance.
		}
		for _, d := range s.module.inOrder {
			for _, v := range d.validations {
				if holds, _ := convert.Convert(s.evaluate(v.condition, nil), cty.Bool); holds.RawEquals(cty.False) {
					at, address := v.condition.syntax.Range(), s.prefix+d.address
					failures = append(failures, findingAt(at, "%s is not valid: %s", address, s.message(v)))
				}
			}
		}
	}
	return failures
}

func (s *scope) message(v validation) string {
	if s.termOf(v.message, nil).marks.sensitive() {
		return "its error message is not shown, since it uses a sensitive value"
	}
	return cmp.Or(strings.TrimSpace(textOf(s.evaluate(v.message, nil))), "the condition is false")
}
