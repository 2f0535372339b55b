package provider

import (
	"context"
	"maps"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

const (
	regionDescription = "The region. Defaults to the provider's."
	nameRule          = "1 to 128 Chinese or ASCII letters, digits, `_` and `-`, starting with a letter."

	maxDescriptionLength = 1024
)

var uuidForm = regexp.MustCompile(`^[0-9a-z]{8}(-[0-9a-z]{4}){3}-[0-9a-z]{12}$`)

var (
	notEmpty    = []validator.String{stringvalidator.LengthAtLeast(1)}
	validName   = []validator.String{checkedBy(rfs.ValidateName)}
	validRegion = []validator.String{checkedBy(cloud.ValidateRegion)}
	validID     = []validator.String{stringvalidator.RegexMatches(uuidForm, "must be a UUID")}
)

// merged joins maps of attributes.
func merged[A any](parts ...map[string]A) map[string]A {
	attributes := map[string]A{}
	for _, part := range parts {
		maps.Copy(attributes, part)
	}
	return attributes
}

func regionAttribute(noun string) schema.StringAttribute {
	return schema.StringAttribute{
		Optional: true, Computed: true, Validators: validRegion,
		MarkdownDescription: "The region. Defaults to the provider's when the " + noun +
			" is created. Changing it replaces the " + noun + ".",
	}
}

// nameAttribute is part of the identity, which is what makes a change to it a replacement.
func nameAttribute(noun string) schema.StringAttribute {
	return schema.StringAttribute{
		Required: true, Validators: validName,
		MarkdownDescription: "The " + noun + "'s name: " + nameRule + " Changing it replaces the " + noun + ".",
	}
}

func descriptionAttribute(description string) schema.StringAttribute {
	return schema.StringAttribute{
		Optional:            true,
		MarkdownDescription: description + " Up to 1024 characters.",
		Validators:          []validator.String{stringvalidator.UTF8LengthAtMost(maxDescriptionLength)},
	}
}

// flagAttribute is a switch that is off unless it is set.
func flagAttribute(description string) schema.BoolAttribute {
	return schema.BoolAttribute{
		Optional: true, Computed: true, Default: booldefault.StaticBool(false),
		MarkdownDescription: description + " Defaults to `false`.",
	}
}

// constantAttribute is computed at creation and never changes.
func constantAttribute(description string) schema.StringAttribute {
	return schema.StringAttribute{
		Computed: true, MarkdownDescription: description,
		PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
	}
}

// checkedBy validates a string with a rule of a lower package.
type checkedBy func(string) error

func (checkedBy) Description(context.Context) string               { return "must be a value that RFS accepts" }
func (c checkedBy) MarkdownDescription(ctx context.Context) string { return c.Description(ctx) }

func (c checkedBy) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	if err := c(req.ConfigValue.ValueString()); err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid "+req.Path.String(), sentence(err))
	}
}
