package eval

import (
	"iter"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// maxDepth ends modules that call each other.
const maxDepth = 16

// scope is one instance of a module. It computes each value once, when it is first asked for.
type scope struct {
	*Evaluation

	module *Module
	// call is nil for the root module.
	call *Instance
	// prefix starts the addresses of what it declares, as module.name["key"]. does.
	prefix string
	depth  int

	values     map[*declaration]cty.Value
	terms      map[*declaration]*term
	shared     map[*expression]*term
	expansions map[*declaration][]*Instance
}

func (e *Evaluation) newScope(module *Module, call *Instance) *scope {
	s := &scope{
		Evaluation: e, module: module, call: call,
		values: map[*declaration]cty.Value{}, terms: map[*declaration]*term{},
		shared: map[*expression]*term{}, expansions: map[*declaration][]*Instance{},
	}
	if call != nil {
		s.prefix, s.depth = call.Address+".", call.scope.depth+1
	}
	return s
}

// all yields the scope and those of the modules that it calls.
func (s *scope) all() iter.Seq[*scope] {
	return func(yield func(*scope) bool) { s.walk(yield) }
}

func (s *scope) walk(yield func(*scope) bool) bool {
	if !yield(s) {
		return false
	}
	for _, d := range s.module.inOrder {
		if d.kind != moduleKind {
			continue
		}
		for _, call := range s.expand(d) {
			if call.called != nil && !call.called.walk(yield) {
				return false
			}
		}
	}
	return true
}

// evaluate computes an expression of the module. within is nil outside a resource or a module call.
func (s *scope) evaluate(e *expression, within *Instance) cty.Value {
	if e == nil {
		return cty.DynamicVal
	}
	return valueOf(e.syntax, s.contextFor(e, within))
}

// contextFor holds just what the expression refers to.
func (s *scope) contextFor(e *expression, within *Instance) *hcl.EvalContext {
	names := namespace{}
	for _, reference := range e.references {
		switch root, d := reference.RootName(), s.module.declarationOf(reference); {
		case d != nil:
			names.set(strings.Split(addressOf(reference), "."), s.value(d))
		case root == "count" && within != nil:
			names.set([]string{"count", "index"}, within.key)
		case root == "each" && within != nil:
			names.set([]string{"each", "key"}, within.key)
			names.set([]string{"each", "value"}, within.element)
		default:
			names.set([]string{root}, cty.DynamicVal)
		}
	}
	ctx := s.base.NewChild()
	ctx.Variables = names.values()
	return ctx
}

// namespace is a tree of names. Each entry is a cty.Value or a namespace.
type namespace map[string]any

// set lets a value, which is then an unknown one, hide a namespace of the same name.
func (n namespace) set(path []string, value cty.Value) {
	if len(path) == 1 {
		n[path[0]] = value
		return
	}
	if n[path[0]] == nil {
		n[path[0]] = namespace{}
	}
	if inner, ok := n[path[0]].(namespace); ok {
		inner.set(path[1:], value)
	}
}

func (n namespace) values() map[string]cty.Value {
	values := make(map[string]cty.Value, len(n))
	for name, entry := range n {
		switch entry := entry.(type) {
		case namespace:
			values[name] = cty.ObjectVal(entry.values())
		case cty.Value:
			values[name] = entry
		}
	}
	return values
}

// value is what a reference to the declaration gives.
func (s *scope) value(d *declaration) cty.Value {
	if value, computed := s.values[d]; computed {
		return value
	}
	s.values[d] = cty.DynamicVal // for whatever refers to itself
	switch d.kind {
	case variableKind:
		s.values[d] = s.variable(d.name())
	case localKind, outputKind:
		s.values[d] = s.evaluate(d.arguments["value"], nil)
	default:
		s.values[d] = s.meter.charge(s.instancesValue(d))
	}
	return s.values[d]
}

func (v Variable) required() bool { return v.Default == cty.NilVal }

func (s *scope) variable(name string) cty.Value {
	variable, declared := s.module.variables[name]
	value, given := s.given(name)
	if !given || value.IsNull() && !variable.Nullable {
		value = variable.Default
	}
	if !declared || value == cty.NilVal {
		return cty.DynamicVal
	}
	return s.meter.charge(variable.Convert(s.meter.charge(value)))
}

func (s *scope) given(name string) (_ cty.Value, given bool) {
	if s.call != nil {
		argument := s.call.declaration.arguments[name]
		return s.call.scope.evaluate(argument, s.call), argument != nil
	}
	if value, given := s.inputs.Values[name]; given {
		return value, true
	}
	return cty.DynamicVal, s.inputs.Partial
}

// instancesValue has the shape of a resource or a module call. The attributes of resources are all unknown.
func (s *scope) instancesValue(d *declaration) cty.Value {
	instances := s.expand(d)
	if len(instances) == 1 && !instances[0].key.IsKnown() {
		return cty.DynamicVal
	}
	values, byKey := make([]cty.Value, len(instances)), map[string]cty.Value{}
	for i, instance := range instances {
		values[i] = instance.value()
		byKey[textOf(instance.key)] = values[i]
	}
	switch {
	case d.arguments["count"] != nil:
		return cty.TupleVal(values)
	case d.arguments["for_each"] != nil:
		return cty.ObjectVal(byKey)
	default:
		return values[0]
	}
}
