package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

var privateProviderVersionResource = &resourceType[providerVersionModel]{
	name:     "private_provider_version",
	noun:     "provider version",
	gone:     rfs.ProviderVersionGone,
	schema:   providerVersionSchema,
	identity: []string{"provider_name", "version"},

	plan: planProviderVersion,
	create: func(ctx context.Context, op *operation, c *change[providerVersionModel]) error {
		draft := functionDraft(c.planned.FunctionGraphURN)
		if err := providerLibrary.createChild(ctx, op, c.planned.child(), draft); err != nil {
			return err
		}
		return readProviderVersion(ctx, op, c.planned)
	},
	read:   readProviderVersion,
	update: updateStateOnly[providerVersionModel],
	delete: func(ctx context.Context, op *operation, state *providerVersionModel) error {
		return providerLibrary.deleteChild(ctx, op, state.child())
	},
	moves: map[string]func(officialState, *providerVersionModel){
		"huaweicloud_rfs_private_provider_version": moveProviderVersion,
	},
}

type providerVersionModel struct {
	versionModel
	ProviderName     types.String `tfsdk:"provider_name"`
	ProviderID       types.String `tfsdk:"provider_id"`
	FunctionGraphURN types.String `tfsdk:"function_graph_urn"`
	ProviderSource   types.String `tfsdk:"provider_source"`
}

func providerVersionSchema(context.Context) schema.Schema {
	return schema.Schema{
		MarkdownDescription: "One version of a private provider. A version never changes, so every edit replaces it.",
		Attributes: merged(providerLibrary.versionAttributes("provider_", validProviderName),
			map[string]schema.Attribute{
				"function_graph_urn": schema.StringAttribute{
					Required: true, Validators: []validator.String{validFunctionURN},
					MarkdownDescription: functionURNDescription + " It must be in the same region.",
				},
				"provider_source": constantAttribute(providerSourceDescription),
			}),
	}
}

func (m *providerVersionModel) child() childVersion {
	return childVersion{&m.versionModel, &m.ProviderName, &m.ProviderID}
}

func planProviderVersion(_ context.Context, op *operation, c *change[providerVersionModel]) error {
	if c.planned == nil {
		return nil
	}
	if c.prior != nil {
		c.replaceFor.Append(c.planned.child().planReplacement(c.prior.child(), "provider_")...)
		if !c.planned.FunctionGraphURN.Equal(c.prior.FunctionGraphURN) {
			c.replaceFor.Append(path.Root("function_graph_urn"))
		}
	}
	return checkFunctionRegion(op, c.planned.FunctionGraphURN)
}

func readProviderVersion(ctx context.Context, op *operation, state *providerVersionModel) error {
	version, err := providerLibrary.readChild(ctx, op, state.child())
	if err == nil {
		state.FunctionGraphURN, state.ProviderSource = stringOrNull(version.FunctionURN), stringOrNull(version.Source)
		state.CreatedAt = creationTime(version)
	}
	return err
}

func moveProviderVersion(old officialState, m *providerVersionModel) {
	m.child().moveFrom(old, "provider_")
	m.FunctionGraphURN = old.text("function_graph_urn")
}
