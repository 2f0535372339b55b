package template

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// hclWithLocals takes the named variables out of a file, and lets it refer to locals in their place.
func hclWithLocals(text string, names []string, added additions) (string, error) {
	file, diags := hclwrite.ParseConfig([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		return "", diags
	}
	for _, block := range file.Body().Blocks() {
		isNamed := slices.ContainsFunc(block.Labels(), func(name string) bool { return slices.Contains(names, name) })
		if block.Type() == "variable" && isNamed {
			file.Body().RemoveBlock(block)
		}
	}
	referToLocals(file.Body(), names)
	rewritten := file.Bytes()
	for _, name := range slices.Sorted(maps.Keys(added.locals)) {
		rewritten = fmt.Appendf(rewritten, "\nlocals {\n  %s = %s\n}\n", name, added.locals[name])
	}
	if added.variable != "" {
		rewritten = fmt.Appendf(rewritten, "\nvariable %q {\n}\n", added.variable)
	}
	return string(rewritten), nil
}

func referToLocals(body *hclwrite.Body, names []string) {
	for _, attribute := range body.Attributes() {
		for _, name := range names {
			attribute.Expr().RenameVariablePrefix([]string{"var", name}, []string{"local", forecastPrefix + name})
		}
	}
	for _, block := range body.Blocks() {
		referToLocals(block.Body(), names)
	}
}

// jsonWithLocals is hclWithLocals for a .tf.json file.
func jsonWithLocals(text string, names []string, added additions) (string, error) {
	file, err := decodeBlocks(text)
	if err != nil {
		return "", err
	}
	variables := withoutVariables(blockGroups(file["variable"]), names)
	delete(file, "variable") // Its strings are plain text.
	file, _ = stringsReferringToLocals(file, names).(map[string]any)
	if added.variable != "" {
		variables = append(variables, map[string]any{added.variable: map[string]any{}})
	}
	if len(variables) > 0 {
		file["variable"] = variables
	}
	for _, name := range slices.Sorted(maps.Keys(added.locals)) {
		file["locals"] = append(blockGroups(file["locals"]), map[string]any{name: "${" + added.locals[name] + "}"})
	}
	var rewritten bytes.Buffer
	encoder := json.NewEncoder(&rewritten)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(file)
	return rewritten.String(), err
}

// decodeBlocks reads a .tf.json file as one object, and loses none of the blocks whose names repeat.
func decodeBlocks(text string) (map[string]any, error) {
	root, err := decodeJSON(text, func(number json.Number) any { return number })
	if err != nil {
		return nil, err
	}
	members := map[string][]any{}
	for _, group := range blockGroups(root) {
		object, _ := group.(map[string][]any)
		for name, values := range object {
			members[name] = append(members[name], values...)
		}
	}
	return mergeMembers(members), nil
}

// mergeMembers puts the blocks of a repeated name into one list, which means the same to Terraform.
func mergeMembers(members map[string][]any) map[string]any {
	merged := make(map[string]any, len(members))
	for name, values := range members {
		if len(values) == 1 {
			merged[name] = withMergedMembers(values[0])
			continue
		}
		groups := []any{}
		for _, value := range values {
			groups = append(groups, blockGroups(value)...)
		}
		merged[name] = withMergedMembers(groups)
	}
	return merged
}

func withMergedMembers(node any) any {
	switch node := node.(type) {
	case map[string][]any:
		return mergeMembers(node)
	case []any:
		for i, element := range node {
			node[i] = withMergedMembers(element)
		}
	}
	return node
}

// blockGroups takes the blocks of one type as JSON has them: in one object, or in a list of objects.
func blockGroups(blocks any) []any {
	if groups, isList := blocks.([]any); isList || blocks == nil {
		return groups
	}
	return []any{blocks}
}

func withoutVariables(groups []any, names []string) []any {
	return slices.DeleteFunc(groups, func(group any) bool {
		byName, _ := group.(map[string]any)
		maps.DeleteFunc(byName, func(name string, _ any) bool { return slices.Contains(names, name) })
		return len(byName) == 0
	})
}

func stringsReferringToLocals(node any, names []string) any {
	switch node := node.(type) {
	case string:
		return stringReferringToLocals(node, names)
	case []any:
		for i, element := range node {
			node[i] = stringsReferringToLocals(element, names)
		}
	case map[string]any:
		rewritten := make(map[string]any, len(node))
		for key, element := range node {
			rewritten[stringReferringToLocals(key, names)] = stringsReferringToLocals(element, names)
		}
		return rewritten
	}
	return node
}

func stringReferringToLocals(text string, names []string) string {
	expr, diags := new(guard).parseJSONTemplate(text, hcl.Range{Start: hcl.InitialPos})
	if diags.HasErrors() {
		return text
	}
	references := hclsyntax.Variables(expr)
	slices.SortFunc(references, func(a, b hcl.Traversal) int {
		return b.SourceRange().Start.Byte - a.SourceRange().Start.Byte
	})
	for _, reference := range references {
		if reference.RootName() != "var" || len(reference) < 2 {
			continue
		}
		if variable, _ := reference[1].(hcl.TraverseAttr); slices.Contains(names, variable.Name) {
			at := reference[:2].SourceRange()
			text = text[:at.Start.Byte] + "local." + forecastPrefix + variable.Name + text[at.End.Byte:]
		}
	}
	return text
}
