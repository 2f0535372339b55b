package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

type stackDataModel struct {
	regionModel
	waitingModel
	stackFactsModel

	Name           types.String      `tfsdk:"name"`
	ID             types.String      `tfsdk:"id"`
	ProjectID      types.String      `tfsdk:"project_id"`
	StatusMessage  types.String      `tfsdk:"status_message"`
	TemplateBody   types.String      `tfsdk:"template_body"`
	TemplateSHA256 types.String      `tfsdk:"template_sha256"`
	Files          map[string]string `tfsdk:"files"`
	Vars           types.Dynamic     `tfsdk:"vars"`
}

var stackDataSource = &dataSourceType[stackDataModel]{
	name: "stack", noun: "the stack",
	schema: stackDataSchema,
	read:   readStackData,
}

func stackDataSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A stack and its typed outputs, for a stack that is managed elsewhere. " +
			"Reading waits while the stack is busy.",
		Attributes: merged(stackSummaryAttributes(), map[string]schema.Attribute{
			"name": schema.StringAttribute{
				Required: true, Validators: validName, MarkdownDescription: "The stack's name.",
			},
			"id":         stackIDAttribute(),
			"project_id": computedString("The project that holds the stack."),
			"status_message": computedString("Why the stack failed, if it did. " +
				"It is withheld if it may quote a secret that cannot be recognised."),
			"agencies": schema.MapAttribute{
				Computed: true, ElementType: types.StringType, MarkdownDescription: "The agency of each provider.",
			},
			"enable_auto_rollback":       computedBool("Whether RFS rolls a failed deployment back."),
			"enable_deletion_protection": computedBool("Whether RFS refuses to delete the stack."),

			"template_body":   computedString("The template of the last deployment, if it can be one text."),
			"template_sha256": computedString("A hash of that template, as the `rfs_stack` resource computes it."),
			"files":           filesAttribute,
			"vars": schema.DynamicAttribute{
				Computed:            true,
				MarkdownDescription: "The variables of the last deployment, without the sensitive ones.",
			},
			"outputs": schema.DynamicAttribute{
				Computed: true, MarkdownDescription: outputsDescription,
			},
			"sensitive_output_names": computedStrings(sensitiveOutputsDescription),
		}),
	}
}

func readStackData(ctx context.Context, op *operation, model *stackDataModel) error {
	ref := rfs.Ref{Name: model.Name.ValueString(), ID: model.ID.ValueString()}
	snapshot, err := op.stack(ctx, ref).InspectSettled(ctx)
	if err != nil {
		return err
	}
	if snapshot.Status.Failed() {
		op.warn(fmt.Sprintf("The last run of stack %q failed", snapshot.Name),
			fmt.Sprintf("It is %s, so its outputs may be null or out of date.", snapshot.Status))
	}
	model.TemplateBody, model.TemplateSHA256, model.Vars = shownContent(snapshot.Held())
	model.Files = exportedFiles(op, snapshot)
	model.ID = types.StringValue(snapshot.ID)
	model.StatusMessage = stringOrNull(snapshot.StatusCause())
	model.observeMetadata(snapshot.Stack)
	model.Outputs, model.SensitiveOutputNames = outputsOf(snapshot)
	warnOfMissingOutputs(op, model.Name, &model.stackFactsModel, snapshot.Status == rfs.CreationComplete)
	return checkProject(ctx, op, &model.ProjectID)
}

var filesAttribute = schema.MapAttribute{
	Computed: true, ElementType: types.StringType,
	MarkdownDescription: "The last deployment's template, by path: the text of the `.tf` and `.tf.json` files " +
		"of all its modules, and `.extension`. No path leads out of the directory that you " +
		"[export](../guides/migration.md#adopting-what-the-console-made) it to. " +
		"It is null for a stack without a template, " +
		"and with a warning if the template cannot be read or written safely.",
}

func exportedFiles(op *operation, snapshot *deploy.Snapshot) map[string]string {
	files, err := snapshot.Held().Files()
	if err != nil {
		op.warn(fmt.Sprintf("The files of stack %q are not given", snapshot.Name), sentence(err)+".")
	}
	return files
}

func stackSummaryAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"name":        computedString("The stack's name."),
		"id":          computedString("The stack's id."),
		"description": computedString("What the stack is for."),
		"status":      computedString(stackStatusDescription),
		"created_at":  computedString("When the stack was created, in RFC 3339."),
		"updated_at":  computedString("When the stack was last deployed or its settings changed, in RFC 3339."),
	}
}

type stacksModel struct {
	regionModel

	Stacks []stackSummaryModel `tfsdk:"stacks"`
}

type stackSummaryModel struct {
	Name        string       `tfsdk:"name"`
	ID          string       `tfsdk:"id"`
	Description types.String `tfsdk:"description"`
	Status      string       `tfsdk:"status"`
	CreatedAt   types.String `tfsdk:"created_at"`
	UpdatedAt   types.String `tfsdk:"updated_at"`
}

var stacksDataSource = &dataSourceType[stacksModel]{
	name: "stacks", noun: "the stacks",
	schema: func() schema.Schema {
		return schema.Schema{
			MarkdownDescription: "All stacks of a region.",
			Attributes: map[string]schema.Attribute{
				"stacks": computedList("The stacks, newest first.", stackSummaryAttributes()),
			},
		}
	},
	read: func(ctx context.Context, op *operation, model *stacksModel) (err error) {
		model.Stacks, err = collect(op.client.Stacks(ctx), func(stack rfs.StackSummary) stackSummaryModel {
			return stackSummaryModel{
				Name:        stack.Name,
				ID:          stack.ID,
				Description: stringOrNull(stack.Description),
				Status:      string(stack.Status),
				CreatedAt:   timeOrNull(stack.CreatedAt),
				UpdatedAt:   timeOrNull(stack.UpdatedAt),
			}
		})
		return err
	},
}
