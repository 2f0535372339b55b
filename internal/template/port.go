package template

import (
	"maps"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/port"
)

// Arguments returns the value that a variable of the root module is given. That is cty.NilVal if it is given none.
type Arguments func(name string) cty.Value

// NoArguments leaves every variable at its default.
func NoArguments(string) cty.Value { return cty.NilVal }

// porting is what sets a ported template apart from the one that it was made from.
type porting struct {
	// hash is empty for a template that has not been ported.
	hash             string
	errors, warnings Problems
	unresolved       bool
	// variables are those of the root module that had a say in which files were inlined.
	variables []string
	// inlined means that the content of files stands in its expressions.
	inlined bool
}

func (t *Template) isPorted() bool { return t.porting.hash != "" }

// keptPortings is how many are remembered for one template. They differ only where a path depends on a variable.
const keptPortings = 8

// portings remembers the latest portings of a template, each with the answers that it rests on.
type portings struct {
	mu     sync.Mutex
	latest []keptPorting
}

type keptPorting struct {
	answers map[question]answer
	ported  *Template
}

// Port returns the template as RFS can run it. Only what is sent differs: its declarations, its files and its hash are
// still the user's, except that the hash also covers the files that were inlined. Check reports what could not be
// ported. The arguments matter only to the paths of files.
func (t *Template) Port(arguments Arguments) *Template {
	if t.Check() != nil {
		return t
	}
	t.portings.mu.Lock()
	defer t.portings.mu.Unlock()
	for _, earlier := range t.portings.latest {
		if t.answersStillHold(earlier.answers, arguments) {
			return earlier.ported
		}
	}
	h := &host{template: t, values: arguments, answers: map[question]answer{}}
	ported := t.portWith(h)
	kept := t.portings.latest[:min(len(t.portings.latest), keptPortings-1)]
	t.portings.latest = append([]keptPorting{{h.answers, ported}}, kept...)
	return ported
}

// answersStillHold asks for the arguments first, so that no file is read which these arguments do not name.
func (t *Template) answersStillHold(answers map[question]answer, arguments Arguments) bool {
	now := host{template: t, values: arguments}
	for q, earlier := range answers {
		if q.topic == ofArgument && !now.lookUp(q).equal(earlier) {
			return false
		}
	}
	for q, earlier := range answers {
		if q.topic != ofArgument && !now.lookUp(q).equal(earlier) {
			return false
		}
	}
	return true
}

func (t *Template) portWith(h *host) *Template {
	result := port.Port(t.portModules(), h, MaxBytes)
	c := t.contents
	c.porting = porting{
		hash: t.SHA256(), errors: portProblems(result.Errors), warnings: portProblems(result.Warnings),
		unresolved: result.Unresolved, variables: h.variables(),
	}
	if inlined := h.filesDigest(); inlined != "" {
		c.porting.hash, c.porting.inlined = hexSum(c.porting.hash+"\n"+inlined), true
	}
	c.files = slices.Clone(c.files)
	for i, f := range c.files {
		if edits := result.Edits[f.portable]; len(edits) > 0 {
			c.files[i].edits, c.files[i].sent = edits, edits.Apply(f.text)
		}
	}
	if len(result.Edits) > 0 {
		seal(c.files, c.porting.hash)
	}
	return assemble(c, t.modules)
}

// portModules returns the root module first.
func (t *Template) portModules() []*port.Module {
	byDir := map[string]*port.Module{}
	for dir, m := range t.modules {
		byDir[dir] = &port.Module{Dir: t.realDirs[dir], Calls: map[string]*port.Module{}, Variable: m.variableValue}
		for _, f := range m.files {
			byDir[dir].Files = append(byDir[dir].Files, f.portable)
		}
	}
	modules := []*port.Module{byDir[rootDir]}
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		for name, target := range t.localCalls(dir) {
			byDir[dir].Calls[name] = byDir[target]
		}
		if dir != rootDir {
			modules = append(modules, byDir[dir])
		}
	}
	return modules
}

// variableValue is unknown for a sensitive variable, since a path shows in messages and in the ported template.
func (m *module) variableValue(name string, given cty.Value) cty.Value {
	v, declared := m.variables[name]
	usesDefault := given == cty.NilVal || given.IsNull() && !v.Nullable
	isMissing := usesDefault && v.Required
	if !declared || v.Sensitive || isMissing {
		return cty.DynamicVal
	}
	if usesDefault {
		given = *v.defaultValue
	}
	return v.valueType.convertExactly(asLiteral(given, cty.DynamicPseudoType))
}

func portProblems(findings []port.Finding) (problems Problems) {
	for _, finding := range findings {
		problems = append(problems, Problem(finding))
	}
	return problems
}

// NeedsArguments reports whether porting could not tell the path of a file, or whether that file is read.
// With more values the template, and its hash, may be another.
func (t *Template) NeedsArguments() bool { return t.porting.unresolved }

// SelectsFiles reports whether a variable had a say in which files were inlined.
func (t *Template) SelectsFiles(variable string) bool {
	return slices.Contains(t.porting.variables, variable)
}

// IsRewritten reports whether what is sent differs from the user's files.
func (t *Template) IsRewritten() bool {
	return slices.ContainsFunc(t.files, func(f packedFile) bool { return len(f.edits) > 0 })
}
