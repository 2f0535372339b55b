package template

import (
	"maps"
	"slices"
)

// Output is an output of the root module.
type Output struct {
	Name      string
	Sensitive bool
}

// outputBlock is one declaration, which may override another.
type outputBlock struct {
	name      string
	sensitive *bool
}

func (t *Template) listOutputs() (outputs []Output) {
	root := t.modules[rootDir]
	for _, name := range slices.Sorted(maps.Keys(root.outputs)) {
		sensitive := root.outputs[name].sensitive
		outputs = append(outputs, Output{Name: name, Sensitive: sensitive != nil && *sensitive})
	}
	return outputs
}
