package minitf

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Config is a parsed configuration. Many workspaces can share it.
type Config struct {
	resources map[string]*hclsyntax.Body // by address
	// dependencies has an entry for every resource.
	dependencies map[string][]string
	importIDs    map[string]string
	// validated holds the addresses that have passed. Validation does not reach the service, so once is enough.
	validated sync.Map
}

// Parse reads resource and import blocks.
func Parse(text string) (*Config, error) {
	file, diags := hclsyntax.ParseConfig([]byte(text), "main.tf", hcl.InitialPos)
	if diags.HasErrors() {
		return nil, diags
	}
	config := &Config{
		resources: map[string]*hclsyntax.Body{}, dependencies: map[string][]string{}, importIDs: map[string]string{},
	}
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		switch to, id := block.Body.Attributes["to"], block.Body.Attributes["id"]; {
		case block.Type == "resource" && len(block.Labels) == 2:
			address := strings.Join(block.Labels, ".")
			config.resources[address], config.dependencies[address] = block.Body, references(block.Body)
		case block.Type == "import" && to != nil && id != nil:
			value, diags := id.Expr.Value(nil)
			if diags.HasErrors() {
				return nil, diags
			}
			config.importIDs[string(to.Expr.Range().SliceBytes(file.Bytes))] = value.AsString()
		default:
			return nil, fmt.Errorf("%s: only resource and import blocks are understood", block.DefRange())
		}
	}
	return config, nil
}

func references(body *hclsyntax.Body) (addresses []string) {
	for _, argument := range body.Attributes {
		for _, traversal := range argument.Expr.Variables() {
			if name, ok := traversal[min(1, len(traversal)-1)].(hcl.TraverseAttr); ok {
				addresses = append(addresses, traversal.RootName()+"."+name.Name)
			}
		}
	}
	return addresses
}

// evaluate returns the configuration of a resource, given the values of those that it refers to.
func (c *Config) evaluate(address string, s *schema, valueOf func(address string) cty.Value) (cty.Value, error) {
	if s == nil {
		return cty.NilVal, errors.New("the provider has no such type of resource")
	}
	scope := &hcl.EvalContext{Variables: map[string]cty.Value{}}
	for _, dependency := range c.dependencies[address] {
		typeName, name, _ := strings.Cut(dependency, ".")
		siblings := map[string]cty.Value{}
		if earlier, found := scope.Variables[typeName]; found {
			siblings = earlier.AsValueMap()
		}
		siblings[name] = valueOf(dependency)
		scope.Variables[typeName] = cty.ObjectVal(siblings)
	}
	arguments, diags := argumentsOf(c.resources[address], scope)
	if diags.HasErrors() {
		return cty.NilVal, diags
	}
	return s.complete(arguments)
}

// argumentsOf takes each nested block to be a single one.
func argumentsOf(body *hclsyntax.Body, scope *hcl.EvalContext) (_ cty.Value, diags hcl.Diagnostics) {
	arguments := map[string]cty.Value{}
	for name, argument := range body.Attributes {
		value, more := argument.Expr.Value(scope)
		arguments[name], diags = value, diags.Extend(more)
	}
	for _, block := range body.Blocks {
		value, more := argumentsOf(block.Body, scope)
		arguments[block.Type], diags = value, diags.Extend(more)
	}
	return cty.ObjectVal(arguments), diags
}
