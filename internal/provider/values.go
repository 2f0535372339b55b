package provider

import (
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

func stringOrNull(text string) types.String {
	if text == "" {
		return types.StringNull()
	}
	return types.StringValue(text)
}

// refreshedString returns the text that RFS holds. RFS does not tell "" from null, so state keeps whichever it has.
func refreshedString(state types.String, text string) types.String {
	if state.ValueString() == text && !state.IsUnknown() {
		return state
	}
	return stringOrNull(text)
}

func timeOrNull(moment time.Time) types.String {
	if moment.IsZero() {
		return types.StringNull()
	}
	return types.StringValue(moment.UTC().Format(time.RFC3339))
}

func boolOr(value types.Bool, fallback bool) bool {
	if value.IsNull() || value.IsUnknown() {
		return fallback
	}
	return value.ValueBool()
}

func stringList(texts []string) types.List {
	elements := make([]attr.Value, len(texts))
	for i, text := range texts {
		elements[i] = types.StringValue(text)
	}
	return types.ListValueMust(types.StringType, elements)
}

func stringMap(texts map[string]string) types.Map {
	elements := make(map[string]attr.Value, len(texts))
	for key, text := range texts {
		elements[key] = types.StringValue(text)
	}
	return types.MapValueMust(types.StringType, elements)
}

func stringMapOrNull(entries map[string]string) types.Map {
	if entries == nil {
		return types.MapNull(types.StringType)
	}
	return stringMap(entries)
}

// stringField is empty for an attribute that is null or unknown.
func stringField(object types.Object, name string) string {
	text, _ := object.Attributes()[name].(types.String)
	return text.ValueString()
}

// isSet reports a value that is sure to be there. An unknown one may still turn out null.
func isSet(value attr.Value) bool { return !value.IsNull() && !value.IsUnknown() }

// knownStrings returns the elements of a list or set of strings that are neither null nor unknown.
func knownStrings(collection interface{ Elements() []attr.Value }) []string {
	var texts []string
	for _, element := range collection.Elements() {
		if text, ok := element.(types.String); ok && isSet(text) {
			texts = append(texts, text.ValueString())
		}
	}
	return texts
}

// knownEntries returns the entries of a map of strings that are neither null nor unknown.
func knownEntries(entries types.Map) map[string]string {
	texts := map[string]string{}
	for key, element := range entries.Elements() {
		if text, ok := element.(types.String); ok && isSet(text) {
			texts[key] = text.ValueString()
		}
	}
	return texts
}

func sortedKeys[V any](entries map[string]V) []string { return slices.Sorted(maps.Keys(entries)) }

// knownOr fills in a value that the plan left unknown.
func knownOr[V attr.Value](planned, actual V) V {
	if planned.IsUnknown() {
		return actual
	}
	return planned
}

// configuredOr plans an optional and computed attribute.
func configuredOr(configured, computed types.String) types.String {
	if configured.IsNull() {
		return computed
	}
	return configured
}
