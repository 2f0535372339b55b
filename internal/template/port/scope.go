package port

import (
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
)

// maxScopes bounds the instances and iterations in which one template's paths are worked out.
const maxScopes = 100_000

// localRoots start the references whose values may be known before a deployment.
var localRoots = []string{"var", "local", "path"}

// evaluator works out the arguments of file functions. It evaluates only what those depend on, and only on demand.
type evaluator struct {
	host      Host
	modules   []*Module
	functions map[string]function.Function
	contexts  map[*Module]context
	scopes    int // so far
}

func newEvaluator(modules []*Module, host Host) *evaluator {
	e := &evaluator{host: host, modules: modules, functions: eval.Functions(), contexts: map[*Module]context{}}
	maps.Copy(e.functions, fileFunctions(host))
	for _, m := range modules {
		for _, f := range m.Files {
			e.treatAsUnknown(f.functions)
		}
	}
	return e
}

// treatAsUnknown stands in for each named function that is not computed here. An error would mislead try.
func (e *evaluator) treatAsUnknown(names map[string]bool) {
	for name := range names {
		if _, computed := e.functions[name]; !computed {
			e.functions[name] = unknownFunction
		}
	}
}

// context is all the ways in which some code is evaluated.
type context struct {
	// any is a scope that knows only what is the same in all of them.
	any scope
	all func() []scope
}

func (e *evaluator) contextOf(m *Module) context {
	if _, made := e.contexts[m]; !made {
		unknown := func(string) cty.Value { return cty.DynamicVal }
		all := sync.OnceValue(func() []scope { return e.instances(m) })
		e.contexts[m] = context{any: e.instance(m, unknown), all: all}
	}
	return e.contexts[m]
}

// within returns the context inside frames.
func (e *evaluator) within(outer context, frames []frame) context {
	inner := context{any: outer.any}
	for _, f := range frames {
		for _, name := range f.names() {
			inner.any = inner.any.with(name, cty.DynamicVal)
		}
	}
	inner.all = sync.OnceValue(func() []scope {
		scopes := outer.all()
		for _, f := range frames {
			var entered []scope
			for _, s := range scopes {
				inside := f.enter(s)
				e.scopes += len(inside)
				if e.scopes > maxScopes {
					return []scope{inner.any}
				}
				entered = append(entered, inside...)
			}
			scopes = entered
		}
		return scopes
	})
	return inner
}

// instances returns a scope for each instance of a module.
func (e *evaluator) instances(m *Module) (scopes []scope) {
	if m == e.modules[0] {
		return []scope{e.instance(m, e.host.Argument)}
	}
	for _, caller := range e.modules {
		for _, name := range slices.Sorted(maps.Keys(caller.Calls)) {
			if caller.Calls[name] == m {
				scopes = append(scopes, e.instancesOfCall(caller, name)...)
			}
		}
	}
	return scopes
}

func (e *evaluator) instancesOfCall(caller *Module, name string) (scopes []scope) {
	arguments := hcl.Attributes{}
	for _, f := range caller.Files {
		maps.Copy(arguments, f.arguments[name])
	}
	for _, outside := range e.within(e.contextOf(caller), []frame{repetitionOf(arguments)}).all() {
		inside := e.instance(caller.Calls[name], func(variable string) cty.Value {
			if arguments[variable] == nil {
				return cty.NilVal
			}
			return outside.value(arguments[variable].Expr)
		})
		inside.undecided = outside.undecided
		scopes = append(scopes, inside)
	}
	return scopes
}

// instance is a module with values for its variables.
type instance struct {
	module   *Module
	argument func(variable string) cty.Value
	values   map[[2]string]cty.Value // of references such as var.name
}

func (e *evaluator) instance(m *Module, argument func(string) cty.Value) scope {
	return scope{evaluator: e, instance: &instance{m, argument, map[[2]string]cty.Value{}}}
}

// scope gives values to the names in an expression.
type scope struct {
	evaluator *evaluator
	// instance is nil in a template file, which sees only what it is given.
	instance *instance
	bound    map[string]cty.Value
	// mayFail means that an error here need not fail the template.
	mayFail bool
	// undecided means that an unknown condition, count or collection says whether this is evaluated at all.
	undecided bool
}

func (s scope) with(name string, value cty.Value) scope {
	bound := map[string]cty.Value{}
	maps.Copy(bound, s.bound)
	bound[name] = value
	s.bound = bound
	return s
}

// value is unknown for whatever cannot be worked out.
func (s scope) value(expr hcl.Expression) cty.Value {
	if value, diags := s.evaluate(expr); !diags.HasErrors() {
		return value
	}
	return cty.DynamicVal
}

func (s scope) evaluate(expr hcl.Expression) (cty.Value, hcl.Diagnostics) {
	variables, objects := map[string]cty.Value{}, map[string]map[string]cty.Value{}
	for _, reference := range expr.Variables() {
		root, name := reference.RootName(), attributeOf(reference)
		value, isBound := s.bound[root]
		mayBeKnown := s.instance != nil && name != "" && slices.Contains(localRoots, root)
		switch {
		case isBound:
			variables[root] = value
		case !mayBeKnown:
			variables[root] = cty.DynamicVal
		case objects[root] == nil:
			objects[root] = map[string]cty.Value{name: s.named(root, name)}
		default:
			objects[root][name] = s.named(root, name)
		}
	}
	for root, attributes := range objects {
		if _, isUnknown := variables[root]; !isUnknown {
			variables[root] = cty.ObjectVal(attributes)
		}
	}
	return expr.Value(&hcl.EvalContext{Variables: variables, Functions: s.evaluator.functions})
}

// named returns the value of var.name, local.name or path.name.
func (s scope) named(root, name string) cty.Value {
	in, key := s.instance, [2]string{root, name}
	if value, evaluated := in.values[key]; evaluated {
		return value
	}
	in.values[key] = cty.DynamicVal // which ends a cycle
	switch root {
	case "var":
		in.values[key] = in.module.Variable(name, in.argument(name))
	case "path":
		in.values[key] = pathAttribute(in.module, name)
	default:
		for _, f := range slices.Backward(in.module.Files) {
			if local := f.locals[name]; local != nil {
				in.values[key] = scope{evaluator: s.evaluator, instance: in}.value(local)
				break
			}
		}
	}
	return in.values[key]
}

func pathAttribute(m *Module, name string) cty.Value {
	switch name {
	case "module":
		return cty.StringVal(m.Dir)
	case "root":
		return cty.StringVal(".")
	}
	return cty.DynamicVal
}
