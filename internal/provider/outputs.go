package provider

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// outputsOf returns a stack's outputs, and the names of the sensitive ones, which are left out.
// One that the template declares and RFS does not list is null.
func outputsOf(snapshot *deploy.Snapshot) (outputs types.Dynamic, sensitiveNames types.List) {
	values, sensitive := declaredOutputs(snapshot.Template, types.DynamicNull())
	for _, output := range snapshot.Outputs {
		if output.Sensitive || slices.Contains(sensitive, output.Name) {
			sensitive = append(sensitive, output.Name)
			delete(values, output.Name)
		} else {
			values[output.Name] = fromCty(output.Value)
		}
	}
	slices.Sort(sensitive)
	return types.DynamicValue(objectOfValues(values)), stringList(slices.Compact(sensitive))
}

func declaredOutputs(declarations *template.Template, value attr.Value) (values map[string]attr.Value, sensitive []string) {
	values = map[string]attr.Value{}
	if declarations == nil {
		return values, nil
	}
	for _, output := range declarations.Outputs() {
		if output.Sensitive {
			sensitive = append(sensitive, output.Name)
		} else {
			values[output.Name] = value
		}
	}
	return values, sensitive
}

// plannedOutputs has the template's names, so that a misspelt one fails the plan. Only the values in kept are known.
func plannedOutputs(next *template.Template, kept map[string]attr.Value) (outputs types.Dynamic, sensitiveNames types.List) {
	if next == nil {
		return types.DynamicUnknown(), types.ListUnknown(types.StringType)
	}
	values, sensitive := declaredOutputs(next, types.DynamicUnknown())
	maps.Copy(values, kept)
	return types.DynamicValue(objectOfValues(values)), stringList(sensitive)
}

// fulfilOutputs returns exactly the planned names, with their actual values.
func fulfilOutputs(planned, actual types.Dynamic) types.Dynamic {
	if planned.IsUnknown() {
		return actual
	}
	values, found := attributesOf(planned), attributesOf(actual)
	for name := range values {
		if values[name] = found[name]; values[name] == nil {
			values[name] = types.DynamicNull()
		}
	}
	return types.DynamicValue(objectOfValues(values))
}

// keepsPlannedOutputs reports whether the outputs that the plan showed as known still have those values.
func keepsPlannedOutputs(planned, actual types.Dynamic) bool {
	found := attributesOf(actual)
	for name, value := range attributesOf(planned) {
		if !value.IsUnknown() && !value.Equal(found[name]) {
			return false
		}
	}
	return true
}
