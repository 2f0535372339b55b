package template

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Check reports what RFS forbids or limits. It is apart from reading, since a template that the service
// already holds must stay readable.
func (t *Template) Check() error { return t.check() }

func (t *Template) findProblems() error {
	problems := slices.Concat(t.problems, t.checkCalls(), t.checkDepth())
	for _, f := range t.files {
		problems = append(problems, f.forbidden...)
	}
	if !slices.ContainsFunc(t.files, func(f packedFile) bool { return strings.TrimSpace(f.text) != "" }) {
		problems = append(problems, problemf(t.name, 0, "the template is empty")...)
	}
	return problems.asError()
}

func (t *Template) checkCalls() (problems Problems) {
	count := 0
	for _, dir := range slices.Sorted(maps.Keys(t.modules)) {
		for _, call := range t.modules[dir].calls {
			if count++; count == MaxModules+1 {
				problems = append(problems, call.problemf("is one more than the limit of %d modules", MaxModules)...)
			}
			switch target, local := call.target(dir); {
			case !local && !call.private():
				// The source is not repeated: such addresses often carry a token.
				problems = append(problems, call.problemf("has a remote source; RFS takes only local paths (./ or ../) and private modules (rf://)")...)
			case local && t.origin == fromText:
				problems = append(problems, call.problemf("is in another directory, which a single file cannot bring along; use template_dir")...)
			case local && t.modules[target] == nil:
				problems = append(problems, call.problemf("is missing: the template has no .tf or .tf.json file in %q", call.source)...)
			}
		}
	}
	return problems
}

// checkDepth goes down level by level, so that it also ends for modules that call each other.
func (t *Template) checkDepth() (problems Problems) {
	level := map[string]*module{rootDir: t.modules[rootDir]}
	for range MaxModuleDepth {
		next := map[string]*module{}
		for dir, m := range level {
			for _, call := range m.calls {
				if target, local := call.target(dir); local && t.modules[target] != nil {
					next[target] = t.modules[target]
				}
			}
		}
		level = next
	}
	for _, m := range level {
		for _, call := range m.calls {
			problems = append(problems, call.problemf("is nested deeper than the limit of %d levels of modules", MaxModuleDepth)...)
		}
	}
	return problems
}

func (r *fileReader) forbid(at hcl.Range, format string, args ...any) {
	r.forbidden = append(r.forbidden, problemf(r.label, at.Start.Line, format, args...)...)
}

func (r *fileReader) forbidCall(at hcl.Range, call *hclsyntax.FunctionCallExpr) {
	r.forbid(at, "RFS does not allow the function %s; pass its result in as a variable", call.Name)
}

func (r *fileReader) checkCount(count *hcl.Attribute) {
	if n, ok := r.constant(count, cty.Number); ok && n.GreaterThan(cty.NumberIntVal(MaxCount)).True() {
		r.forbid(count.Range, "count is above the limit of %d", MaxCount)
	}
}

// checkFunctions looks for banned functions in a block. In JSON it skips the named attributes, which
// Terraform takes as plain text.
func (r *fileReader) checkFunctions(body hcl.Body, plainText ...string) {
	if native, ok := body.(*hclsyntax.Body); ok {
		for _, call := range bannedCalls(native) {
			r.forbidCall(call.NameRange, call)
		}
		return
	}
	attributes, _ := body.JustAttributes()
	for name, attr := range attributes {
		if !slices.Contains(plainText, name) {
			r.checkJSON(attr.Expr)
		}
	}
}

var bannedFunctions = []string{
	"abspath", "basename", "dirname", "pathexpand", "templatefile",
	"file", "filebase64", "filebase64sha256", "filebase64sha512", "fileexists",
	"filemd5", "fileset", "filesha1", "filesha256", "filesha512",
}

func bannedCalls(root hclsyntax.Node) (calls []*hclsyntax.FunctionCallExpr) {
	visit(root, func(node hclsyntax.Node) {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && slices.Contains(bannedFunctions, call.Name) {
			calls = append(calls, call)
		}
	})
	return calls
}
