package template

import (
	"cmp"
	"maps"
	"slices"
)

// Output is an output of the root module.
type Output struct {
	Name      string
	Sensitive bool
	// IDs is set only if the value is built from literals and the ids of the root module's managed
	// resources, and the template has no moved, removed or import block.
	IDs *IDExpression
}

// IDExpression describes a value that stays the same as long as its digest does, and no instance of its
// resources is added, replaced or deleted.
type IDExpression struct {
	Digest    string   // of the expression and the locals that it uses, blind to formatting
	Resources []string // sorted "type.name"; shared, so not to be modified
}

// outputBlock is one declaration, which may override another.
type outputBlock struct {
	name      string
	sensitive *bool
	hasValue  bool
	recipe    *idRecipe
}

func (b outputBlock) over(base outputBlock) outputBlock {
	b.sensitive = cmp.Or(b.sensitive, base.sensitive)
	if !b.hasValue {
		b.recipe = base.recipe
	}
	return b
}

func (t *Template) resolveOutputs() (outputs []Output) {
	root := t.modules[rootDir]
	rebinds := slices.ContainsFunc(t.files, func(f packedFile) bool { return f.rebinds })
	resolver := idResolver{root, map[string]*IDExpression{}}
	for _, name := range slices.Sorted(maps.Keys(root.outputs)) {
		block := root.outputs[name]
		output := Output{Name: name, Sensitive: block.sensitive != nil && *block.sensitive}
		if !rebinds {
			output.IDs = resolver.resolve(block.recipe)
		}
		outputs = append(outputs, output)
	}
	return outputs
}

// maxIDResources bounds the lists that a long chain of locals would otherwise copy at every link.
const maxIDResources = 256

// idResolver completes recipes with what the whole module says of their resources and locals.
type idResolver struct {
	module *module
	locals map[string]*IDExpression
}

func (r idResolver) resolve(recipe *idRecipe) *IDExpression {
	if recipe == nil {
		return nil
	}
	resources := map[string]bool{}
	for name, allowed := range recipe.resources {
		if r.module.resources[name]&allowed == 0 {
			return nil
		}
		resources[name] = true
	}
	digests := []byte(recipe.digest)
	for _, name := range slices.Sorted(maps.Keys(recipe.locals)) {
		local := r.local(name)
		if local == nil {
			return nil
		}
		digests = append(digests, local.Digest...)
		for _, resource := range local.Resources {
			resources[resource] = true
		}
	}
	if len(resources) > maxIDResources {
		return nil
	}
	return &IDExpression{Digest: hexSum(string(digests)), Resources: slices.Sorted(maps.Keys(resources))}
}

func (r idResolver) local(name string) *IDExpression {
	if _, seen := r.locals[name]; !seen {
		r.locals[name] = nil // what a local that refers to itself finds
		r.locals[name] = r.resolve(r.module.locals[name])
	}
	return r.locals[name]
}
