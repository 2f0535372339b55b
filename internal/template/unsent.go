package template

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// These are about the files of a directory that are not sent, although their owner may expect them to count.

// isMisnamed reports whether a file looks like configuration, and is not read by the Terraform of RFS.
func isMisnamed(name string) bool {
	lower := strings.ToLower(name)
	return !isConfig(name) && isConfig(strings.Replace(lower, ".tofu", hclSuffix, 1))
}

// isAutoVars reports whether Terraform would load variables from a file of this name, unasked.
func isAutoVars(name string) bool {
	name = strings.TrimSuffix(name, ".json")
	return name == "terraform.tfvars" || strings.HasSuffix(name, ".auto.tfvars")
}

// noteUnsentFiles warns of misnamed files in a module's directory, and reads the root's files of variables.
func (l *loader) noteUnsentFiles(dir string) {
	hasAutoVars := dir == rootDir && l.origin == fromDirectory
	names, _ := l.tree.list(dir, func(name string) bool {
		return isMisnamed(name) || hasAutoVars && isAutoVars(name)
	})
	// Terraform loads terraform.tfvars first.
	slices.SortFunc(names, func(a, b string) int {
		return strings.Compare(strings.TrimPrefix(a, "terraform.tfvars"), strings.TrimPrefix(b, "terraform.tfvars"))
	})
	for _, name := range names {
		label := l.label(path.Join(dir, name))
		if isMisnamed(name) {
			warning := problemf(label, 0, "is left out: only names that end in .tf or .tf.json are read")
			l.warnings = append(l.warnings, warning...)
		} else if text, err := l.tree.read(name, MaxBytes); err == nil {
			l.autoVars = append(l.autoVars, fileKey{label, text, strings.HasSuffix(name, ".json")})
		}
	}
}

// AutoVariable is a value in a file of the template's directory that Terraform would load, and that is never sent.
type AutoVariable struct {
	Name, File string
	Value      cty.Value
}

// AutoVariables returns what terraform.tfvars and *.auto.tfvars set, sorted by name, and the files that do not parse.
func (t *Template) AutoVariables() (variables []AutoVariable, unparsed []string) {
	last := map[string]AutoVariable{}
	for _, f := range t.autoVars {
		values, err := parseAutoVars(f)
		if err != nil {
			unparsed = append(unparsed, f.label)
		}
		for name, value := range values {
			last[name] = AutoVariable{name, f.label, value}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(last)) {
		variables = append(variables, last[name])
	}
	return variables, unparsed
}

func parseAutoVars(f fileKey) (Values, error) {
	if !f.json {
		return ParseValues(f.label, []byte(f.raw))
	}
	text, err := CleanText(f.label, []byte(f.raw))
	if err != nil {
		return nil, err
	}
	if diags := guardJSON(text); diags.HasErrors() {
		return nil, diags
	}
	var parsed map[string]ctyjson.SimpleJSONValue
	err = json.Unmarshal([]byte(text), &parsed)
	values := Values{}
	for name, value := range parsed {
		values[name] = value.Value
	}
	return values, err
}
