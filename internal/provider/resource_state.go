package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// These work on a configuration, plan or state without its model.

// blankState returns an object of the schema of like in which every attribute is null, except the given strings.
func blankState(ctx context.Context, like tfsdk.State, values map[string]string, diags *diag.Diagnostics) tfsdk.State {
	objectType, _ := like.Schema.Type().TerraformType(ctx).(tftypes.Object)
	attributes := map[string]tftypes.Value{}
	for name, attributeType := range objectType.AttributeTypes {
		attributes[name] = tftypes.NewValue(attributeType, nil)
	}
	state := tfsdk.State{Schema: like.Schema, Raw: tftypes.NewValue(objectType, attributes)}
	for name, value := range values {
		diags.Append(state.SetAttribute(ctx, path.Root(name), value)...)
	}
	return state
}

// stringAt returns a top-level string attribute of a configuration, plan or state.
func stringAt(object tfsdk.State, name string) types.String {
	var attributes map[string]tftypes.Value
	var text *string
	if object.Raw.As(&attributes) != nil || attributes[name].Type() == nil {
		return types.StringNull()
	}
	if attributes[name].As(&text) != nil {
		return types.StringUnknown()
	}
	return types.StringPointerValue(text)
}

// stringsAt returns those of the named attributes that have a value.
func stringsAt(object tfsdk.State, names []string) map[string]string {
	values := map[string]string{}
	for _, name := range names {
		if value := stringAt(object, name).ValueString(); value != "" {
			values[name] = value
		}
	}
	return values
}

// unknownAsNull makes the result of a failed step fit for state.
func unknownAsNull(value tftypes.Value) tftypes.Value {
	known, err := tftypes.Transform(value, func(_ *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		if !v.IsKnown() {
			return tftypes.NewValue(v.Type(), nil), nil
		}
		return v, nil
	})
	if err != nil {
		return value
	}
	return known
}
