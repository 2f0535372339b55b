package provider

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/tosca"
)

type blueprintData struct {
	Text         string       `tfsdk:"text"`
	TemplateBody types.String `tfsdk:"template_body"`
}

// blueprintDataSource is not a dataSourceType, because it has no region and makes no request.
type blueprintDataSource struct{}

func newBlueprintDataSource() datasource.DataSource { return blueprintDataSource{} }

func (blueprintDataSource) Metadata(
	_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse,
) {
	resp.TypeName = typePrefix + "blueprint"
}

func (blueprintDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: blueprintSummary + " It gives the same result as the function " +
			"[`from_tosca`](../functions/from_tosca.md), also on Terraform before 1.8, and shows the template's " +
			"warnings in the plan. Both the blueprint and the template are stored in state. " + blueprintGuide,
		Attributes: map[string]schema.Attribute{
			"text":          schema.StringAttribute{Required: true, MarkdownDescription: blueprintText},
			"template_body": computedString("The template, in formatted HCL."),
		},
	}
}

func (blueprintDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var model blueprintData
	if resp.Diagnostics.Append(req.Config.Get(ctx, &model)...); resp.Diagnostics.HasError() {
		return
	}
	converted, err := tosca.Convert(model.Text)
	if err != nil {
		report(&resp.Diagnostics, "Cannot convert the blueprint", err)
		return
	}
	if len(converted.Warnings) > 0 {
		resp.Diagnostics.AddWarning("Check the converted blueprint", strings.Join(converted.Warnings, "\n"))
	}
	model.TemplateBody = types.StringValue(converted.Template)
	resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
}
