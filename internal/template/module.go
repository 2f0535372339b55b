package template

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

const (
	hclSuffix  = ".tf"
	jsonSuffix = ".tf.json"
	formName   = ".extension" // describes the form that the RFS console shows for the variables
)

func isJSON(name string) bool { return strings.HasSuffix(name, jsonSuffix) }

// isConfig reports whether Terraform reads a file of this name. Hidden files, which include the lock
// files of editors, are skipped.
func isConfig(name string) bool {
	return !strings.HasPrefix(name, ".") && (strings.HasSuffix(name, hclSuffix) || isJSON(name))
}

func isOverride(name string) bool {
	stem := strings.TrimSuffix(strings.TrimSuffix(path.Base(name), ".json"), hclSuffix)
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// module is the files of one directory, merged.
type module struct {
	files     []packedFile // the override files last
	variables map[string]Variable
	outputs   map[string]outputBlock
	calls     []moduleCall
}

// mergeFiles follows Terraform: override files come last, and replace only the arguments that they set.
func mergeFiles(files []packedFile) *module {
	m := &module{
		files:     overridesLast(files),
		variables: map[string]Variable{},
		outputs:   map[string]outputBlock{},
		calls:     mergeCalls(files),
	}
	for _, f := range m.files {
		for _, block := range f.variables {
			v, ok := m.variables[block.name]
			if !ok {
				v = newVariable(block.name, f.label, block.line)
			}
			m.variables[block.name] = block.applyTo(v)
		}
		for _, block := range f.outputs {
			block.sensitive = cmp.Or(block.sensitive, m.outputs[block.name].sensitive)
			m.outputs[block.name] = block
		}
	}
	return m
}

func mergeCalls(files []packedFile) (calls []moduleCall) {
	index := map[string]int{}
	for _, f := range overridesLast(files) {
		for _, call := range f.calls {
			if i, ok := index[call.name]; ok {
				calls[i] = call
				continue
			}
			index[call.name] = len(calls)
			calls = append(calls, call)
		}
	}
	return calls
}

func overridesLast(files []packedFile) []packedFile {
	var primary, overrides []packedFile
	for _, f := range files {
		if isOverride(f.path) {
			overrides = append(overrides, f)
		} else {
			primary = append(primary, f)
		}
	}
	return slices.Concat(primary, overrides)
}

// moduleCall is a module block that has a source.
type moduleCall struct {
	name   string
	source string
	at     hcl.Range // of the source

	version   string
	versionAt *hcl.Range // of the whole argument
}

// target returns the directory that a call from dir leads to, if its source is a local path.
func (c moduleCall) target(dir string) (target string, local bool) {
	source := strings.ReplaceAll(c.source, `\`, "/")
	if !strings.HasPrefix(source, "./") && !strings.HasPrefix(source, "../") {
		return "", false
	}
	return path.Join(dir, source), true
}

// remote reports whether the module is neither local nor private, but in a registry or a repository.
func (c moduleCall) remote() bool {
	_, local := c.target(rootDir)
	return !local && !strings.HasPrefix(c.source, "rf://")
}

func (c moduleCall) problemf(format string, args ...any) Problems {
	return problemf(c.at.Filename, c.at.Start.Line, "module %q "+format, append([]any{c.name}, args...)...)
}

// localCalls returns the directories in the package that the module in dir calls, by the names of the calls.
// It lacks the modules that are no part of the template.
func (t *Template) localCalls(dir string) map[string]string {
	targets := map[string]string{}
	for _, call := range t.modules[dir].calls {
		if target, local := call.target(dir); local && t.modules[target] != nil {
			targets[call.name] = target
		}
	}
	return targets
}
