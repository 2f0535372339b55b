package template

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// A forecast template has a local in the place of each variable whose value is not wholly known.
const (
	forecastPrefix = "rfs_forecast_"
	forecastFile   = forecastPrefix + "values.tf"
	// knownPartsName is the variable that takes the known parts of those values, so that the template holds none.
	knownPartsName = "rfs_forecast"
	// unknownExpression is unknown to Terraform while it plans, and fails when it applies.
	unknownExpression = "jsondecode(uuid())"
)

// Forecast returns a template in which the unknown parts of some variables are unknown to RFS's Terraform as well,
// and the values that it takes in their place. It can be planned, and must never be applied.
func (t *Template) Forecast(unknown Values) (*Template, Values, error) {
	names := slices.Sorted(maps.Keys(unknown))
	files := t.Archive()
	var err error
	for name, text := range files {
		switch {
		case path.Dir(name) != rootDir || !isConfig(name):
		case isJSON(name):
			files[name], err = jsonWithLocals(text, names)
		default:
			files[name], err = hclWithLocals(text, names)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("rewriting %s: %w", name, err)
		}
	}

	var writer forecastWriter
	var locals strings.Builder
	for _, name := range names {
		variable, _ := t.Variable(name)
		expression := "sensitive(" + unknownExpression + ")"
		if !variable.Sensitive {
			expression = writer.expression(variable.valueType.convertExactly(asLiteral(unknown[name], cty.DynamicPseudoType)))
		}
		fmt.Fprintf(&locals, "  %s%s = %s\n", forecastPrefix, name, expression)
	}
	files[forecastFile] = "locals {\n" + locals.String() + "}\n"
	values := Values{}
	if len(writer.knownParts) > 0 {
		files[forecastFile] += fmt.Sprintf("variable %q {\n}\n", knownPartsName)
		values[knownPartsName] = cty.TupleVal(writer.knownParts)
	}
	forecast, err := fromArchive("the forecast", files)
	return forecast, values, err
}

func fromArchive(name string, files Archive) (*Template, error) {
	zipped, err := files.Zip(name)
	if err != nil {
		return nil, err
	}
	return Decode(name, zipped)
}

// forecastWriter writes expressions that give values with their very types.
type forecastWriter struct{ knownParts []cty.Value }

func (w *forecastWriter) expression(value cty.Value) string {
	conversion := conversionTo(value.Type())
	switch {
	case !value.IsKnown():
		return conversion + "(" + unknownExpression + ")"
	case value.IsNull():
		return conversion + "(null)"
	case value.RawEquals(cty.StringVal("")):
		return `""`
	case value.Type().IsPrimitiveType():
		w.knownParts = append(w.knownParts, value)
		return fmt.Sprintf("var.%s[%d]", knownPartsName, len(w.knownParts)-1)
	}
	var parts []string
	for key, element := range value.Elements() {
		part := w.expression(element)
		if isMapping(value) {
			part = string(appendValue(nil, key)) + " = " + part
		}
		parts = append(parts, part)
	}
	if isMapping(value) {
		return conversion + "({" + strings.Join(parts, ", ") + "})"
	}
	return conversion + "([" + strings.Join(parts, ", ") + "])"
}

// conversionTo names the function that gives a value its type, and is empty where brackets say enough.
func conversionTo(ty cty.Type) string {
	switch {
	case ty.IsPrimitiveType():
		return "to" + ty.FriendlyName()
	case ty.IsListType():
		return "tolist"
	case ty.IsSetType():
		return "toset"
	case ty.IsMapType():
		return "tomap"
	default:
		return ""
	}
}

func hclWithLocals(text string, names []string) (string, error) {
	file, diags := hclwrite.ParseConfig([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		return "", diags
	}
	for _, block := range file.Body().Blocks() {
		if block.Type() == "variable" && slices.ContainsFunc(block.Labels(), func(name string) bool { return slices.Contains(names, name) }) {
			file.Body().RemoveBlock(block)
		}
	}
	referToLocals(file.Body(), names)
	return string(file.Bytes()), nil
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

func jsonWithLocals(text string, names []string) (string, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var file map[string]any
	if err := decoder.Decode(&file); err != nil {
		return "", err
	}
	declarations := file["variable"]
	delete(file, "variable") // Its strings are plain text.
	file, _ = stringsReferringToLocals(file, names).(map[string]any)
	if declarations, anyLeft := withoutVariables(declarations, names); anyLeft {
		file["variable"] = declarations
	}
	var rewritten bytes.Buffer
	encoder := json.NewEncoder(&rewritten)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(file)
	return rewritten.String(), err
}

// withoutVariables takes declarations as JSON has them: in one object, or in a list of objects.
func withoutVariables(declarations any, names []string) (rest []any, anyLeft bool) {
	groups, isList := declarations.([]any)
	if !isList {
		groups = []any{declarations}
	}
	for _, group := range groups {
		byName, _ := group.(map[string]any)
		maps.DeleteFunc(byName, func(name string, _ any) bool { return slices.Contains(names, name) })
		if len(byName) > 0 {
			rest = append(rest, byName)
		}
	}
	return rest, len(rest) > 0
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
	slices.SortFunc(references, func(a, b hcl.Traversal) int { return b.SourceRange().Start.Byte - a.SourceRange().Start.Byte })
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
