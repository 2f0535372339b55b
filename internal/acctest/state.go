package acctest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
)

// Instance is a resource or data source in the state file. Its numbers are json.Numbers, and a
// dynamic attribute is as the file has it: a map of "value" and "type".
type Instance struct {
	Attributes map[string]any
	Tainted    bool
}

type stateFile struct {
	Outputs   map[string]struct{ Value any }
	Resources []struct {
		Module, Mode, Type, Name string
		Instances                []struct {
			Key        json.RawMessage `json:"index_key"`
			Status     string
			Attributes map[string]any
		}
	}
}

// stateFile reads the file itself, which saves a start of the CLI.
func (w *Workspace) stateFile() (state stateFile) {
	w.t.Helper()
	if info, err := os.Stat(filepath.Join(w.Dir, "terraform.tfstate")); err == nil && info.Size() > 0 {
		w.decode(w.Read("terraform.tfstate"), &state)
	}
	return state
}

// Outputs returns the values of the root module's outputs. Numbers are json.Numbers.
func (w *Workspace) Outputs() map[string]any {
	w.t.Helper()
	values := map[string]any{}
	for name, output := range w.stateFile().Outputs {
		values[name] = output.Value
	}
	return values
}

// State returns all instances by address, such as `module.app.rfs_stack.web["a"]` or `data.rfs_stack.network`.
func (w *Workspace) State() map[string]Instance {
	w.t.Helper()
	instances := map[string]Instance{}
	for _, resource := range w.stateFile().Resources {
		address := resource.Type + "." + resource.Name
		if resource.Mode == "data" {
			address = "data." + address
		}
		address = strings.TrimPrefix(resource.Module+"."+address, ".")
		for _, instance := range resource.Instances {
			index := ""
			if instance.Key != nil {
				index = "[" + string(instance.Key) + "]"
			}
			instances[address+index] = Instance{instance.Attributes, instance.Status == "tainted"}
		}
	}
	return instances
}
