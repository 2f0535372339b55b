package rfsmock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
)

// policy is a hook's compiled Rego.
type policy struct{ compiler *ast.Compiler }

// policyCapabilities leave out the built-ins that reach the network or the system, as RFS does.
var policyCapabilities = sync.OnceValue(func() *ast.Capabilities {
	capabilities := ast.CapabilitiesForThisVersion()
	capabilities.AllowNet = []string{} // also keeps JSON schemas from fetching references
	capabilities.Builtins = slices.DeleteFunc(capabilities.Builtins, func(builtin *ast.Builtin) bool {
		banned := []string{"http.send", "net.lookup_ip_addr", "opa.runtime", "json.match_schema", "json.verify_schema"}
		return slices.Contains(banned, builtin.Name)
	})
	return capabilities
})

// parseRego takes Rego 1, or else its predecessor. If neither fits, the error is that of Rego 1.
func parseRego(name, text string) (*ast.Module, error) {
	module, err := ast.ParseModuleWithOpts(name, text, ast.ParserOptions{RegoVersion: ast.RegoV1})
	if err == nil {
		return module, nil
	}
	if module, errV0 := ast.ParseModuleWithOpts(name, text, ast.ParserOptions{RegoVersion: ast.RegoV0}); errV0 == nil {
		return module, nil
	}
	return nil, err
}

func compilePolicy(files map[string][]byte) (*policy, error) {
	modules := map[string]*ast.Module{}
	for name, text := range files {
		if !strings.HasSuffix(name, ".rego") {
			continue
		}
		if !utf8.Valid(text) {
			return nil, fmt.Errorf("%s is not UTF-8", name)
		}
		module, err := parseRego(name, string(text))
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(module.Rules, func(rule *ast.Rule) bool { return len(rule.Head.Args) > 0 }) {
			return nil, fmt.Errorf("%s defines a function, which is not supported", name)
		}
		modules[name] = module
	}
	if len(modules) == 0 {
		return nil, errors.New("there is no .rego file")
	}
	compiler := ast.NewCompiler().WithCapabilities(policyCapabilities())
	compiler.Compile(modules)
	if compiler.Failed() {
		return nil, compiler.Errors
	}
	return &policy{compiler}, nil
}

const policyTimeout = 10 * time.Second

// denial returns why the policy does not pass an operation, or "". Like RFS, it lets the operation pass unless
// is_passed is false. RFS does not document a policy's input, so the one here is the mock's own.
func (p *policy) denial(ctx context.Context, operation, stackName string, files map[string][]byte) string {
	texts := map[string]any{}
	for name, text := range files {
		texts[name] = string(text)
	}
	ctx, cancel := context.WithTimeout(ctx, policyTimeout)
	defer cancel()
	results, err := rego.New(
		rego.Query("data.policy.hook_result"),
		rego.Compiler(p.compiler),
		rego.Capabilities(policyCapabilities()),
		rego.Input(map[string]any{"operation": operation, "stack_name": stackName, "files": texts}),
	).Eval(ctx)
	if err != nil {
		return "The policy could not be evaluated: " + err.Error()
	}
	if len(results) == 0 {
		return ""
	}
	result, _ := results[0].Expressions[0].Value.(map[string]any)
	if passed, isBool := result["is_passed"].(bool); passed || !isBool {
		return ""
	}
	message, _ := result["err_msg"].(string)
	return cmp.Or(message, "The validation failed.")
}
