package template

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/port"
)

// Check reports what RFS cannot run. It is apart from reading, since a template that the service
// already holds must stay readable.
func (t *Template) Check() error { return t.check() }

// Warnings reports what RFS is documented to refuse, which may differ by site or go out of date, and files that are
// left out. They are in reading order.
func (t *Template) Warnings() Problems { return t.warn() }

func (t *Template) findProblems() error {
	problems := slices.Concat(t.problems, t.porting.errors, t.checkCalls(), t.checkCycles())
	size := 0
	for _, f := range t.files {
		problems, size = append(problems, f.forbidden...), size+len(f.sent)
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
	if t.porting.hash == "" {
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
			switch target, local := call.target(dir); {
			case call.remote() && !t.vendoring:
				// The source is not repeated: such addresses often carry a token.
				problems = append(problems, call.problemf("has a remote source; RFS takes only local paths "+
					"(./ or ../) and private modules (rf://), and a copy is sent only from a template_dir, "+
					"with port_template on")...)
			case local && t.origin == fromText:
				problems = append(problems, call.problemf("is in another directory, which a single file cannot bring "+
					"along; use template_dir")...)
			case local && t.modules[target] == nil:
				missing := call.problemf("is missing: the template has no .tf or .tf.json file in %q", call.source)
				problems = append(problems, missing.because(fs.ErrNotExist)...)
			}
		}
	}
	return problems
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
			for _, target := range t.LocalCalls(dir) {
				next[target] = true
			}
		}
		level = next
	}
	for dir := range level {
		for _, call := range t.modules[dir].calls {
			problems = append(problems, call.problemf("is nested deeper than the limit of %d levels of modules",
				MaxModuleDepth)...)
		}
	}
	return problems
}

func (r *fileReader) forbid(at hcl.Range, format string, args ...any) {
	r.forbidden = append(r.forbidden, problemf(r.label, at.Start.Line, format, args...)...)
}

func (r *fileReader) checkCount(count *hcl.Attribute) {
	if n, ok := r.constant(count, cty.Number); ok && n.GreaterThan(cty.NumberIntVal(MaxCount)).True() {
		warning := problemf(r.label, count.Range.Start.Line, "count is above the limit of %d", MaxCount)
		r.warnings = append(r.warnings, warning...)
	}
}
