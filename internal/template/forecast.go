package template

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// A forecast template has a local in the place of each variable whose value is not wholly known.
const (
	forecastPrefix = "rfs_forecast_"
	// knownPartsName is the variable that takes the known parts of those values, so that the template holds none.
	knownPartsName = "rfs_forecast"
	// unknownExpression is unknown to Terraform while it plans, and fails when it applies.
	unknownExpression = "jsondecode(uuid())"
)

// Forecast returns a template in which the unknown parts of some variables are unknown to RFS's Terraform as well,
// and the values that it takes in their place. It can be planned, and must never be applied.
func (t *Template) Forecast(unknown Values) (*Template, Values, error) {
	names := slices.Sorted(maps.Keys(unknown))
	var writer forecastWriter
	added := additions{locals: map[string]string{}}
	for _, name := range names {
		variable, _ := t.Variable(name)
		expression := "sensitive(" + unknownExpression + ")"
		if !variable.Sensitive {
			given := asLiteral(unknown[name], cty.DynamicPseudoType)
			expression = writer.expression(variable.valueType.convertExactly(given))
		}
		added.locals[forecastPrefix+name] = expression
	}
	values := Values{}
	if len(writer.knownParts) > 0 {
		added.variable, values[knownPartsName] = knownPartsName, cty.TupleVal(writer.knownParts)
	}

	files := t.Archive()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Dir(name) != rootDir || !isConfig(name) {
			continue
		}
		// One file takes the additions, since a further one might keep the template from being sent inline.
		var own additions
		if !isOverride(name) {
			own, added = added, additions{}
		}
		rewrite := hclWithLocals
		if isJSON(name) {
			rewrite = jsonWithLocals
		}
		var err error
		if files[name], err = rewrite(files[name], names, own); err != nil {
			return nil, nil, fmt.Errorf("rewriting %s: %w", name, err)
		}
	}
	shared, err := fromArchive("the forecast", files)
	if err != nil {
		return nil, nil, err
	}
	forecast := assemble(shared.contents, shared.modules) // a copy, since other templates may have the same forecast
	forecast.forecastOf = t
	return forecast, values, nil
}

// additions are what a forecast template declares beyond the real one.
type additions struct {
	locals   map[string]string // expressions by name
	variable string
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
