package provider

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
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

// declaredOutputs gives one value to each output of a template that is not sensitive, and names the others.
func declaredOutputs(
	declarations *template.Template, value attr.Value,
) (values map[string]attr.Value, sensitive []string) {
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
func plannedOutputs(
	next *template.Template, kept map[string]attr.Value,
) (outputs types.Dynamic, sensitiveNames types.List) {
	if next == nil {
		return types.DynamicUnknown(), types.ListUnknown(types.StringType)
	}
	values, sensitive := declaredOutputs(next, types.DynamicUnknown())
	for name := range values {
		if value, isKept := kept[name]; isKept {
			values[name] = value
		}
	}
	return types.DynamicValue(objectOfValues(values)), stringList(sensitive)
}

// completeOutputs returns exactly the planned names, with their actual values.
func completeOutputs(planned, actual types.Dynamic) types.Dynamic {
	if planned.IsUnknown() {
		return actual
	}
	values, found := attributesOf(planned), attributesOf(actual)
	for name := range values {
		values[name] = found[name]
		if values[name] == nil {
			values[name] = types.DynamicNull()
		}
	}
	return types.DynamicValue(objectOfValues(values))
}

// keptOutputs returns the present outputs as far as an update keeps them. The update is nil if nothing is known of it.
func keptOutputs(present types.Dynamic, update *eval.Update) map[string]attr.Value {
	if update == nil {
		return nil
	}
	kept := map[string]attr.Value{}
	for name, value := range attributesOf(present) {
		if !value.IsNull() {
			kept[name] = withTypesOf(value, update.Output(name, toCty(value)))
		}
	}
	return kept
}

// withTypesOf gives what is kept of a value the types that it has in state, which must not change in the apply.
func withTypesOf(present attr.Value, kept cty.Value) attr.Value {
	if present != nil && toCty(present).RawEquals(kept) {
		return present
	}
	object, isObject := present.(types.Object)
	tuple, isTuple := present.(types.Tuple)
	switch {
	case isObject && kept.Type().IsObjectType():
		attributes, earlier := map[string]attr.Value{}, object.Attributes()
		for name, part := range kept.AsValueMap() {
			attributes[name] = withTypesOf(earlier[name], part)
		}
		return objectOfValues(attributes)
	case isTuple && kept.Type().IsTupleType():
		elements := make([]attr.Value, kept.LengthInt())
		copy(elements, tuple.Elements())
		for i, part := range kept.AsValueSlice() {
			elements[i] = withTypesOf(elements[i], part)
		}
		return tupleOfValues(elements)
	default:
		return types.DynamicUnknown()
	}
}

// matchesPlan reports whether all that the plan showed as known has turned out so.
func matchesPlan(actual, planned cty.Value) bool {
	if !planned.IsKnown() || actual.RawEquals(planned) {
		return true
	}
	if planned.IsWhollyKnown() {
		return false
	}
	sameLength := !actual.IsNull() && actual.CanIterateElements() && actual.LengthInt() == planned.LengthInt()
	if !sameLength {
		return false
	}
	for key, part := range planned.Elements() {
		if found, diags := hcl.Index(actual, key, nil); diags.HasErrors() || !matchesPlan(found, part) {
			return false
		}
	}
	return true
}
