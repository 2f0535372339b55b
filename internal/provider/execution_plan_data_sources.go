package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

type executionPlanDataModel struct {
	regionModel
	waitingModel
	stackRefModel
	planFactsModel

	Name          types.String `tfsdk:"name"`
	ID            types.String `tfsdk:"id"`
	StatusMessage types.String `tfsdk:"status_message"`
}

var executionPlanDataSource = &dataSourceType[executionPlanDataModel]{
	name: "execution_plan", noun: "the execution plan",
	schema: func() schema.Schema {
		return schema.Schema{
			MarkdownDescription: "An execution plan, with its changes and prices. " +
				"Reading waits while the plan is being made or its stack is busy.",
			Attributes: merged(stackRefAttributes(), planFactAttributes(), map[string]schema.Attribute{
				"name": schema.StringAttribute{
					Required: true, Validators: validName, MarkdownDescription: "The plan's name.",
				},
				"description":    computedString("What the plan is for."),
				"status_message": computedString("Why the plan could not be made, if it could not."),
			}),
		}
	},
	read: func(ctx context.Context, op *operation, model *executionPlanDataModel) error {
		stack, snapshot, err := model.openStack(ctx, op)
		if err != nil {
			return err
		}
		// That a plan failed is a fact to report, and no error.
		plan, err := stack.AwaitPlan(ctx, rfs.Ref{Name: model.Name.ValueString()})
		if plan == nil {
			return err
		}
		expired, err := stack.Expired(ctx, snapshot.Stack, plan, deploy.Revision{})
		if err != nil {
			return err
		}
		redactor := content.NewRedactor(snapshot.Template, snapshot.Vars, plan.Vars)
		model.ID, model.Expired = types.StringValue(plan.ID), types.BoolValue(expired)
		model.StatusMessage = stringOrNull(redactor.Text(plan.StatusMessage))
		model.observeMetadata(plan)
		return model.observeItems(ctx, op, stack, plan, redactor)
	},
}

type executionPlansModel struct {
	regionModel
	stackRefModel

	ExecutionPlans []planListingModel `tfsdk:"execution_plans"`
}

type planListingModel struct {
	Name        string       `tfsdk:"name"`
	ID          string       `tfsdk:"id"`
	Description types.String `tfsdk:"description"`
	Status      string       `tfsdk:"status"`
	CreatedAt   types.String `tfsdk:"created_at"`
	AppliedAt   types.String `tfsdk:"applied_at"`
}

var executionPlansDataSource = &dataSourceType[executionPlansModel]{
	name: "execution_plans", noun: "the execution plans",
	schema: func() schema.Schema {
		return schema.Schema{
			MarkdownDescription: "All execution plans of a stack. " +
				"Those whose names start with `tf-preview-` are this provider's previews and receipts.",
			Attributes: merged(stackRefAttributes(), map[string]schema.Attribute{
				"execution_plans": computedList("The plans, newest first.",
					merged(planSummaryAttributes(), map[string]schema.Attribute{
						"name":        computedString("The plan's name."),
						"description": computedString("What the plan is for."),
					})),
			}),
		}
	},
	read: func(ctx context.Context, op *operation, model *executionPlansModel) error {
		stack, err := op.client.Stack(ctx, model.stackRef())
		if err != nil {
			return err
		}
		model.StackID = types.StringValue(stack.ID)
		model.ExecutionPlans, err = collect(op.client.Plans(ctx, stack.Ref), func(plan rfs.Plan) planListingModel {
			return planListingModel{
				Name: plan.Name, ID: plan.ID, Description: stringOrNull(plan.Description), Status: string(plan.Status),
				CreatedAt: timeOrNull(plan.CreatedAt), AppliedAt: timeOrNull(plan.AppliedAt),
			}
		})
		return err
	},
}
