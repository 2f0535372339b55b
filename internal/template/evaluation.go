package template

import (
	"maps"
	"path"
	"runtime"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/sync/errgroup"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
)

// Evaluate works out what can be known of the template with these variables. partial means that more may be given.
func (t *Template) Evaluate(values Values, partial bool) *eval.Evaluation {
	return t.sent().evaluate(values, partial)
}

func (e evaluable) evaluate(values Values, partial bool) *eval.Evaluation {
	inputs := eval.Inputs{Values: map[string]cty.Value{}, Partial: partial}
	for name, value := range values {
		inputs.Values[name] = asLiteral(value, cty.DynamicPseudoType) // as the service reads it
	}
	return eval.Evaluate(e.modules[rootDir], inputs)
}

// Lint finds what Terraform refuses whatever the variables are, and warns of what RFS is said to refuse.
func (t *Template) Lint() (warnings Problems, err error) {
	return t.written().warnings, t.written().errors.asError()
}

// Validate reports the validation blocks that these variables are known to fail.
func (t *Template) Validate(values Values, partial bool) error {
	return problemsOf(t.written().evaluate(values, partial).FailedValidations()).asError()
}

// evaluable is a template as package eval reads it. It is made only when asked for.
type evaluable struct {
	modules          map[string]*eval.Module // by directory
	errors, warnings Problems
}

func (t *Template) makeEvaluable(packed []packedFile) evaluable {
	e := evaluable{modules: map[string]*eval.Module{}}
	files := evaluableFiles(overridesLast(packed))
	for dir, m := range t.modules {
		variables := map[string]eval.Variable{}
		for name, variable := range m.variables {
			variables[name] = variable.evaluable()
		}
		e.modules[dir] = eval.NewModule(files[dir], variables)
	}
	for dir := range t.modules {
		for name, target := range t.localCalls(dir) {
			e.modules[dir].Calls[name] = e.modules[target]
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(e.modules)) {
		errors, warnings := e.modules[dir].Check()
		e.errors = append(e.errors, problemsOf(errors)...)
		e.warnings = append(e.warnings, problemsOf(warnings)...)
	}
	e.warnings = e.warnings.inReadingOrder()
	return e
}

// evaluableFiles reads files in parallel, and returns them by directory in their order.
func evaluableFiles(files []packedFile) map[string][]*eval.File {
	parsed := make([]*eval.File, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range files {
		group.Go(func() error {
			parsed[i] = f.evaluableAsSent()
			return nil
		})
	}
	_ = group.Wait() // None fails.
	byDir := map[string][]*eval.File{}
	for i, f := range files {
		byDir[path.Dir(f.path)] = append(byDir[path.Dir(f.path)], parsed[i])
	}
	return byDir
}

// evaluableAsSent parses the file a second time only if porting has changed it.
func (f packedFile) evaluableAsSent() *eval.File {
	if f.sent == f.text {
		return f.evaluable()
	}
	key := fileKey{f.label, f.sent, f.json}
	return evaluableCache.get(key, len(f.sent), func() *eval.File { return eval.ReadFile(parseAgain(key), f.sent) })
}

func (v Variable) evaluable() eval.Variable {
	variable := eval.Variable{
		Nullable: v.Nullable, Sensitive: v.Sensitive, Type: v.valueType.spelling, Convert: v.valueType.convertExactly,
	}
	if v.defaultValue != nil {
		variable.Default = *v.defaultValue
	}
	return variable
}

func problemsOf(findings []eval.Finding) (problems Problems) {
	for _, finding := range findings {
		problems = append(problems, Problem{File: finding.File, Line: finding.Line, Message: finding.Message})
	}
	return problems
}
