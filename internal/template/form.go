package template

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
)

// formPrompts are the look-ups that the console is documented to offer for a variable.
var formPrompts = []string{
	"hwc:ecs:availabilityZones", "hwc:ecs:flavors", "hwc:evs:types",
	"hwc:vpc:mySecurityGroups", "hwc:vpc:mySubnets", "hwc:vpc:myVpcs",
}

// ConsoleFormWarnings reports what the console may not understand in the .extension file. None of it is an error, and
// other keys and shapes pass, since no deployment reads the file and Huawei documents only a part of it.
func (t *Template) ConsoleFormWarnings() (warnings Problems) {
	if !t.HasConsoleForm() {
		return nil
	}
	label := filepath.Join(t.name, formName)
	var form map[string]any
	err := json.Unmarshal([]byte(t.form), &form)
	if syntax, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		return problemf(label, lineAt(t.form, int(syntax.Offset)-1), "is not valid JSON: %v", syntax)
	}
	if form == nil {
		return problemf(label, 0, "is not a JSON object")
	}
	warn := func(format string, args ...any) { warnings = append(warnings, problemf(label, 0, format, args...)...) }
	entries, _ := form["variables"].([]any)
	for i, entry := range entries {
		fields, _ := entry.(map[string]any)
		name, isNamed := fields["name"].(string)
		if !isNamed {
			warn("entry %d of variables has no name", i+1)
			continue
		}
		if _, declared := t.Variable(name); !declared {
			warn("the template does not declare the variable %q", name)
		}
		prompt, _ := fields["prompt"].(string)
		if fields["prompt"] != nil && !slices.Contains(formPrompts, prompt) {
			written, _ := json.Marshal(fields["prompt"]) // It was JSON a moment ago.
			warn("the variable %q has the unknown prompt %s; the console knows %s",
				name, written, strings.Join(formPrompts, ", "))
		}
	}
	return warnings
}
