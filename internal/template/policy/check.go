package policy

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

const (
	neverEnforced = "RFS would accept the hook and let every deployment pass"
	resultShape   = `hook_result must be an object such as {"is_passed": false, "err_msg": "why"}`
)

// Check reports syntax errors, and policies that RFS accepts but never enforces.
// It evaluates nothing, because RFS does not document the input that a policy gets.
func (p *Policy) Check() error {
	var problems template.Problems
	var rules []*ast.Rule
	for _, name := range slices.Sorted(maps.Keys(p.files)) {
		module, problem := parse(name, p.files[name])
		if module == nil {
			problems = append(problems, problem)
			continue
		}
		rules = append(rules, module.Rules...)
	}
	if len(problems) == 0 {
		problems = checkResult(p.name, rules)
	}
	if len(problems) == 0 {
		return nil
	}
	return problems
}

// parse accepts both generations of Rego, since RFS does not document which release of OPA it runs.
// If neither fits, the one that read further is the one that the author meant.
func parse(name, text string) (*ast.Module, template.Problem) {
	var furthest template.Problem
	for _, version := range []ast.RegoVersion{ast.RegoV1, ast.RegoV0} {
		module, err := ast.ParseModuleWithOpts(name, text, ast.ParserOptions{RegoVersion: version})
		if err == nil {
			return module, template.Problem{}
		}
		if problem := firstProblem(name, err); furthest.Message == "" || problem.Line > furthest.Line {
			furthest = problem
		}
	}
	return nil, furthest
}

func firstProblem(name string, err error) template.Problem {
	if all, ok := errors.AsType[ast.Errors](err); ok && len(all) > 0 {
		err = all[0]
	}
	if first, ok := errors.AsType[*ast.Error](err); ok && first.Location != nil {
		return template.Problem{File: name, Line: first.Location.Row, Message: first.Message}
	}
	return template.Problem{File: name, Message: err.Error()}
}

// checkResult checks that the rules define policy.hook_result, the one document that RFS reads.
func checkResult(name string, rules []*ast.Rule) (problems template.Problems) {
	result := ast.DefaultRootRef.Append(ast.StringTerm("policy")).Append(ast.StringTerm("hook_result"))
	verdict := result.Append(ast.StringTerm("is_passed"))

	missing := template.Problem{
		File: name, Message: "there is no rule hook_result that sets is_passed in package policy: " + neverEnforced,
	}
	found := false
	for _, rule := range rules {
		path := rule.Module.Package.Path.Extend(rule.Head.Ref()).GroundPrefix()
		switch {
		case len(rule.Head.Args) > 0:
			// A function is no document, whatever its name.
		case path.Equal(result), path.Equal(verdict):
			found = true
			for branch := rule; branch != nil; branch = branch.Else {
				if flaw := headFlaw(branch.Head, path.Equal(verdict)); flaw != "" {
					problems = append(problems, problemAt(branch.Location, flaw))
				}
			}
		case rule.Head.Ref()[0].Equal(ast.VarTerm("hook_result")) && !path.HasPrefix(result):
			other := strings.TrimPrefix(rule.Module.Package.Path.String(), "data.")
			message := "hook_result must be in package policy, not " + other + ": " + neverEnforced
			missing = problemAt(rule.Module.Package.Location, message)
		}
	}
	if !found {
		return template.Problems{missing}
	}
	return problems
}

// headFlaw says what is wrong with the value of hook_result, or of its is_passed, as far as it is written out.
func headFlaw(head *ast.Head, isVerdict bool) string {
	switch {
	case head.RuleKind() == ast.MultiValue:
		return resultShape + ", not a set"
	case isVerdict:
		return verdictFlaw(head.Value)
	case !head.Ref().IsGround():
		return "" // hook_result[key] := value builds the object while it runs
	}
	object, ok := head.Value.Value.(ast.Object)
	if !ok {
		if isLiteral(head.Value) {
			return resultShape
		}
		return ""
	}
	if verdict := object.Get(ast.StringTerm("is_passed")); verdict != nil {
		return verdictFlaw(verdict)
	}
	if slices.ContainsFunc(object.Keys(), func(key *ast.Term) bool { return !isLiteral(key) }) {
		return ""
	}
	return resultShape + ", but this one has no is_passed"
}

func verdictFlaw(verdict *ast.Term) string {
	if _, ok := verdict.Value.(ast.Boolean); !ok && isLiteral(verdict) {
		return "is_passed must be true or false, not of type " + ast.ValueName(verdict.Value)
	}
	return ""
}

// isLiteral reports whether a term's type is plain without evaluating it.
func isLiteral(term *ast.Term) bool {
	switch term.Value.(type) {
	case ast.Null, ast.Boolean, ast.Number, ast.String, *ast.Array, ast.Set, ast.Object:
		return true
	}
	return false
}

func problemAt(at *ast.Location, message string) template.Problem {
	return template.Problem{File: at.File, Line: at.Row, Message: message}
}
