package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

type templateData struct {
	entryData
	TemplateBody   types.String `tfsdk:"template_body"`
	TemplateURI    types.String `tfsdk:"template_uri"`
	TemplateSHA256 types.String `tfsdk:"template_sha256"`
}

var templateDataSource = &dataSourceType[templateData]{
	name:   "template",
	noun:   templateLibrary.noun,
	schema: templateDataSchema,
	read:   readTemplateData,
}

func templateDataSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Reads a version of a library template. To deploy it, " +
			"pass both `template_body` and `template_uri` to an `rfs_stack`: one of them is set.",
		Attributes: merged(
			templateLibrary.dataAttributes(validName, "the latest. Versions are named `V1`, `V2` and so on"),
			map[string]schema.Attribute{
				"template_body": computedString(
					"The version as one text. Null if it cannot be one, as when it has local modules.",
				),
				"template_uri": schema.StringAttribute{
					Computed: true, Sensitive: true,
					MarkdownDescription: "Where `template_body` is null: " +
						"a pre-signed link to a copy of the version in the provider's `artifact_bucket`.",
				},
				"template_sha256": computedString(
					"Identifies the version's content. It equals the `template_sha256` of a stack that deploys it.",
				),
			},
		),
	}
}

func readTemplateData(ctx context.Context, op *operation, m *templateData) error {
	entry, version, err := templateLibrary.readData(ctx, op, &m.entryData, nil)
	if err != nil {
		return err
	}
	data, err := templateLibrary.in(op.client).Content(ctx, entry.Ref, version.Number)
	if err != nil {
		return err
	}
	held, err := template.Decode(entry.Name+"/"+version.Number, data)
	if err != nil {
		return err
	}
	m.TemplateSHA256 = types.StringValue(held.SHA256())
	if text, ok := held.Text(); ok {
		m.TemplateBody = types.StringValue(text)
		return nil
	}
	// A stack that is given neither attribute would deploy nothing, and say nothing.
	if op.artifactBucket == "" {
		return fmt.Errorf("version %s of %q cannot be one text, so a stack can take it only from OBS; "+
			"set the provider's artifact_bucket", version.Number, entry.Name)
	}
	link, err := content.Upload(ctx, op.client, op.artifactBucket, held)
	m.TemplateURI = stringOrNull(link)
	return err
}

type templatesData struct {
	regionModel
	Templates []listedTemplate `tfsdk:"templates"`
}

type listedTemplate struct {
	entrySummary
	LatestVersion types.String `tfsdk:"latest_version"`
}

var templatesDataSource = &dataSourceType[templatesData]{
	name: "templates",
	noun: "templates",
	schema: func() schema.Schema {
		return templateLibrary.listSchema("templates", map[string]schema.Attribute{
			"latest_version": computedString("The template's latest version."),
		})
	},
	read: func(ctx context.Context, op *operation, m *templatesData) (err error) {
		m.Templates, err = listEntries(ctx, op, templateLibrary,
			func(entry rfs.Entry[rfs.TemplateDetails]) listedTemplate {
				return listedTemplate{summarize(entry), stringOrNull(entry.Details.LatestVersion)}
			})
		return err
	},
}
