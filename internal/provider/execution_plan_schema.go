package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
)

func executionPlanSchema(ctx context.Context) schema.Schema {
	attributes := merged(templateAttributes(true), varsAttributes(), secretAttributes(), map[string]schema.Attribute{
		"name":        nameAttribute("execution plan"),
		"description": descriptionAttribute("What the plan is for. Changing it makes a new plan."),
		"stack_name": schema.StringAttribute{
			Required: true, Validators: validName, MarkdownDescription: "The name of the stack to plan for.",
		},
		"stack_id": schema.StringAttribute{
			Optional: true, Computed: true, Validators: validID,
			MarkdownDescription: "The stack's id. Give it, so that a stack that is replaced gets a new plan " +
				"in the same run.",
		},
		"approved_id": schema.StringAttribute{
			Optional: true,
			MarkdownDescription: "Set this to the plan's `id`, usually from a variable, to apply exactly that plan. " +
				"The id of the last plan that was applied approves nothing. Any other id is an error, " +
				"and so is that of an outdated plan.",
		},
		"protected_resources": protectedResourcesAttribute("the plan may not delete or replace"),
		"outputs": schema.DynamicAttribute{
			Computed:            true,
			MarkdownDescription: outputsDescription + " It is null until the plan has been applied with success.",
		},
	})
	for name, attribute := range planFactAttributes() {
		attributes[name] = attribute
	}
	return schema.Schema{
		MarkdownDescription: "An execution plan that is kept for review, so that a second run can approve it. A " +
			"changed input makes a new plan with a new id, and so does expiry. " +
			"Destroying it deletes the plan and touches no infrastructure.",
		Attributes: attributes,
		Blocks: map[string]schema.Block{
			"timeouts": timeouts.Block(ctx, timeouts.Opts{
				Create: true, Update: true,
				CreateDescription: "How long to wait for RFS to make the plan, such as `\"90m\"`. " +
					"Defaults to one hour.",
				UpdateDescription: "How long to wait for the deployment of an approved plan. Defaults to one hour.",
			}),
		},
	}
}
