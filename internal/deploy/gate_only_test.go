package deploy

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// outsideTheBinary are the packages that the provider does not import.
var outsideTheBinary = []string{"acctest", "cmd", "reliability", "rfsmock"}

// usersOfSelectors gives, for each name that follows a dot in the provider's code, the declarations that use it.
// It goes by names alone, so a method value or an interface cannot hide a call.
func usersOfSelectors(t *testing.T) map[string]map[string]bool {
	t.Helper()
	paths, err := filepath.Glob("../*/*.go")
	if err != nil {
		t.Fatal(err)
	}
	users := map[string]map[string]bool{}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") || slices.Contains(outsideTheBinary, filepath.Base(filepath.Dir(path))) {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			user := file.Name.Name
			if function, ok := declaration.(*ast.FuncDecl); ok {
				user += "." + function.Name.Name
			}
			for node := range ast.Preorder(declaration) {
				if selector, ok := node.(*ast.SelectorExpr); ok {
					if users[selector.Sel.Name] == nil {
						users[selector.Sel.Name] = map[string]bool{}
					}
					users[selector.Sel.Name][user] = true
				}
			}
		}
	}
	return users
}

func TestOnlyTheGateReachesACallThatDestroysInsideAStack(t *testing.T) {
	t.Parallel()
	users := usersOfSelectors(t)
	// Each of the SDK's calls has one method of rfs.Client, sometimes of the same name, and only the gate uses that.
	for name, want := range map[string][]string{
		"DeployStack":           {"deploy.gate", "rfs.DeployStack"},
		"ApplyExecutionPlan":    {"rfs.ApplyPlan"},
		"ApplyPlan":             {"deploy.gate"},
		"ContinueDeployStack":   {"rfs.ContinueDeployment"},
		"ContinueDeployment":    {"deploy.gate"},
		"ContinueRollbackStack": {"rfs.ContinueRollback"},
		"ContinueRollback":      {"deploy.gate"},
		"DeleteStackEnhanced":   {"rfs.DeleteStack"},
		"DeleteStack":           {"deploy.gate", "rfs.DeleteStack"},
	} {
		if diff := cmp.Diff(want, slices.Sorted(maps.Keys(users[name]))); diff != "" {
			t.Errorf("the users of %s (-want +got):\n%s", name, diff)
		}
		if invokers := users[name+"Invoker"]; len(invokers) > 0 {
			t.Errorf("%v reach %s through the SDK's invoker", invokers, name)
		}
	}
}

func TestTheGateMakesNoCallThatItsEvidenceDoesNotClear(t *testing.T) {
	t.Parallel()
	unreachable := &Stack{} // Any request would panic.
	for op := deployStack; op <= deleteStack; op++ {
		if _, err := unreachable.gate(t.Context(), nil, call{operation: op}, evidence{}); err == nil {
			t.Errorf("operation %d passes without evidence", op)
		}
	}
}
