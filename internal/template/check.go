package template

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/port"
)

// Check reports what RFS cannot run. It is apart from reading, since a template that the service
// already holds must stay readable.
func (t *Template) Check() error { return t.check() }

// Warnings reports, in reading order, the files that are left out and what RFS is documented to refuse.
// The latter is no error, because the documentation may differ by site or go out of date.
func (t *Template) Warnings() Problems { return t.warn() }

func (t *Template) findProblems() error {
	problems := slices.Concat(t.problems, t.porting.errors, t.checkCalls(), t.checkCycles())
	size := 0
	for _, f := range t.files {
		problems = append(problems, f.forbidden...)
		size += len(f.sent)
	}
	if size > MaxBytes {
		problems = append(problems, tooLarge(t.name+", once it is ported")...)
	}
	if !slices.ContainsFunc(t.files, func(f packedFile) bool { return strings.TrimSpace(f.text) != "" }) {
		problems = append(problems, problemf(t.name, 0, "the template is empty")...)
	}
	return problems.asError()
}

func (t *Template) findWarnings() Problems {
	warnings := slices.Concat(t.warnings, t.porting.warnings, t.checkModuleCount(), t.checkDepth())
	if !t.isPorted() {
		warnings = append(warnings, portProblems(port.Unported(t.portModules()))...)
	}
	for _, f := range t.files {
		warnings = append(warnings, f.warnings...)
	}
	return warnings.inReadingOrder()
}

func (t *Template) checkCalls() (problems Problems) {
	for dir, m := range t.modules {
		for _, call := range m.calls {
			problems = append(problems, t.checkCall(dir, call)...)
		}
	}
	return problems
}

func (t *Template) checkCall(dir string, call moduleCall) Problems {
	switch target, local := call.target(dir); {
	case call.remote() && !t.vendoring:
		// The source is not repeated: such addresses often carry a token.
		return call.problemf("has a remote source; RFS takes only local paths (./ or ../) and private modules " +
			"(rf://), and a copy is sent only from a template_dir, with port_template on")
	case local && t.origin == fromText:
		return call.problemf("is in another directory, which a single file cannot bring along; use template_dir")
	case local && t.modules[target] == nil:
		missing := call.problemf("is missing: the template has no .tf or .tf.json file in %q", call.source)
		return missing.because(fs.ErrNotExist)
	}
	return nil
}

func (t *Template) checkCycles() (problems Problems) {
	entered, left := map[string]bool{}, map[string]bool{}
	var enter func(dir string)
	enter = func(dir string) {
		entered[dir] = true
		for _, call := range t.modules[dir].calls {
			switch target, local := call.target(dir); {
			case !local || t.modules[target] == nil || left[target]:
			case entered[target]:
				problems = append(problems, call.problemf("leads back to a module that calls it")...)
			default:
				enter(target)
			}
		}
		left[dir] = true
	}
	enter(rootDir)
	return problems
}

func (t *Template) checkModuleCount() Problems {
	var calls []moduleCall
	for _, dir := range slices.Sorted(maps.Keys(t.modules)) {
		calls = append(calls, t.modules[dir].calls...)
	}
	if len(calls) <= MaxModules {
		return nil
	}
	return calls[MaxModules].problemf("is one more than the limit of %d modules", MaxModules)
}

// checkDepth goes down level by level, so that it also ends for modules that call each other.
func (t *Template) checkDepth() (problems Problems) {
	level := map[string]bool{rootDir: true}
	for range MaxModuleDepth {
		next := map[string]bool{}
		for dir := range level {
			for _, target := range t.localCalls(dir) {
				next[target] = true
			}
		}
		level = next
	}
	for dir := range level {
		for _, call := range t.modules[dir].calls {
			problem := call.problemf("is nested deeper than the limit of %d levels of modules", MaxModuleDepth)
			problems = append(problems, problem...)
		}
	}
	return problems
}
