package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
)

type previewModel struct {
	regionModel
	waitingModel
	stackRefModel
	templateModel
	varsModel

	Agencies types.Map    `tfsdk:"agencies"`
	Changes  types.List   `tfsdk:"changes"`
	Drift    types.List   `tfsdk:"drift"`
	Prices   []priceModel `tfsdk:"prices"`
}

var previewDataSource = &dataSourceType[previewModel]{
	name: "preview", noun: "the preview",
	schema: previewSchema,
	read:   readPreview,
}

// readPreview calls CreateExecutionPlan and DeleteExecutionPlan, and for a scratch stack CreateStack and DeleteStack.
func readPreview(ctx context.Context, op *operation, model *previewModel) error {
	given := &contentModel{templateModel: model.templateModel, varsModel: model.varsModel}
	if err := given.validate(ctx); err != nil {
		return err
	}
	wanted, err := given.plan(ctx, op, "the preview")
	if err != nil {
		return err
	}
	if err := checkBucketFor(ctx, op, wanted); err != nil {
		return err
	}
	report, err := model.report(ctx, op, wanted)
	if err != nil {
		return err
	}
	// These may hold secrets. Terraform stores what a data source returns, so clearing them keeps them out of state.
	model.varsModel = varsModel{}
	model.TemplateBody, model.TemplateURI = types.StringNull(), types.StringNull()

	model.TemplateSHA256 = stringOrNull(report.TemplateSHA256)
	model.Changes, model.Drift = changesValue(report.Changes), changesValue(report.Drift)
	if report.Prices != nil {
		model.Prices = pricesOf(report.Prices)
	}
	return nil
}

func (m *previewModel) report(ctx context.Context, op *operation, wanted *content.Content) (*deploy.Report, error) {
	stack := op.stack(ctx, m.stackRef())
	if m.StackName.IsNull() {
		return stack.ReportOnScratch(ctx, wanted, knownEntries(m.Agencies))
	}
	report, err := stack.Report(ctx, wanted)
	if err != nil {
		return nil, fmt.Errorf("stack %s: %w", m.StackName, err)
	}
	m.StackID = types.StringValue(stack.Ref.ID)
	return report, nil
}

const previewDescription = "What RFS would do with a template, and what has drifted in a stack. It deploys nothing."

func previewSchema() schema.Schema {
	stackName := path.MatchRoot("stack_name")
	stackID := stackIDAttribute()
	stackID.Validators = append([]validator.String{stringvalidator.AlsoRequires(stackName)}, validID...)
	attributes := map[string]schema.Attribute{
		"stack_name": schema.StringAttribute{
			Optional: true, MarkdownDescription: "The stack to preview. Without it, a template is needed.",
			Validators: append([]validator.String{stringvalidator.AtLeastOneOf(
				path.MatchRoot(content.InputTemplateBody),
				path.MatchRoot(content.InputTemplateDir),
				path.MatchRoot(content.InputTemplateURI),
			)}, validName...),
		},
		"stack_id": stackID,
		"agencies": schema.MapAttribute{
			Optional: true, ElementType: types.StringType,
			MarkdownDescription: "The agencies of the scratch stack, as on `rfs_stack`. " +
				"A stack that exists has its own.",
			Validators: append([]validator.Map{mapvalidator.ConflictsWith(stackName)}, validAgencies...),
		},
		"changes": previewedChanges("What a deployment would do to each resource that it touches.", actionDescription),
		"drift": previewedChanges("The resources that were changed outside RFS, "+
			"from what RFS has recorded to what is real. It includes what a deployment would leave as it is.",
			"`update`, or `delete` for a resource that is gone."),
		"prices": planFactAttributes()["prices"],
	}
	for name, attribute := range merged(templateAttributes(false), varsAttributes()) {
		attributes[name] = attribute
	}
	return schema.Schema{MarkdownDescription: previewDescription, Attributes: attributes}
}

// previewedChanges goes with changesValue. Terraform does not say which inputs are sensitive, so all values are marked.
func previewedChanges(description, actions string) schema.Attribute {
	values := func(description string) schema.Attribute {
		return schema.MapAttribute{
			Computed: true, Sensitive: true, ElementType: types.StringType, MarkdownDescription: description,
		}
	}
	return computedList(description, map[string]schema.Attribute{
		"address":    computedString(addressDescription),
		"action":     computedString(actions),
		"attributes": computedStrings("The attributes that change in an update or a replacement."),
		"before": values("The old values of the arguments that change and that the template sets, as RFS writes " +
			"them. One that comes from a variable which the template marks `sensitive` is `" + content.Hidden + "`."),
		"after": values("The new values, in the same way."),
	})
}
