package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/action/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// actionType declares a one-off run of a stack. Its model is M, which embeds stackActionModel.
type actionType[M any] struct {
	// name follows the provider's prefix, and failure, with the stack's name, is the summary of an error.
	name, failure, description string
	// attributes are those beyond stackActionModel.
	attributes map[string]schema.Attribute
	run        runFunc[M]
}

// runFunc runs a stack, and waits for the end.
type runFunc[M any] func(context.Context, *deploy.Stack, *M, deploy.Safeguards) (*deploy.Snapshot, error)

type stackActionModel struct {
	regionModel
	stackRefModel

	ProtectedResources types.Set      `tfsdk:"protected_resources"`
	PreviewChanges     types.Bool     `tfsdk:"preview_changes"`
	Timeouts           timeouts.Value `tfsdk:"timeouts"`
}

func (m *stackActionModel) common() *stackActionModel { return m }

func commonOf(model any) *stackActionModel {
	return model.(interface{ common() *stackActionModel }).common() //nolint:forcetypeassert // Every model embeds it.
}

var continueDeploymentAction = &actionType[stackActionModel]{
	name: "continue_deployment", failure: "Cannot continue the deployment of",
	description: "Runs a failed deployment again, with the template and variables that RFS holds. The stack must be " +
		"`DEPLOYMENT_FAILED`. It makes a preview first, and stops if that deletes or replaces anything, " +
		"unless `preview_changes = false`.",
	run: func(
		ctx context.Context, stack *deploy.Stack, _ *stackActionModel, safeguards deploy.Safeguards,
	) (*deploy.Snapshot, error) {
		return stack.ContinueFailedDeployment(ctx, safeguards)
	},
}

var continueRollbackAction = &actionType[stackActionModel]{
	name: "continue_rollback", failure: "Cannot continue the rollback of",
	description: "Runs a failed rollback again. The stack must be `ROLLBACK_FAILED`. " +
		"RFS cannot preview a rollback, so this needs `preview_changes = false` and no `protected_resources`.",
	run: func(
		ctx context.Context, stack *deploy.Stack, _ *stackActionModel, safeguards deploy.Safeguards,
	) (*deploy.Snapshot, error) {
		return stack.ContinueFailedRollback(ctx, safeguards)
	},
}

type applyPlanModel struct {
	stackActionModel

	PlanName types.String `tfsdk:"execution_plan_name"`
	PlanID   types.String `tfsdk:"execution_plan_id"`
}

var applyExecutionPlanAction = &actionType[applyPlanModel]{
	name: "apply_execution_plan", failure: "Cannot apply the execution plan to",
	description: "Applies an execution plan, whoever made it. If its deployment has failed before, that is continued.",
	attributes: map[string]schema.Attribute{
		"execution_plan_name": schema.StringAttribute{
			Required: true, Validators: validName, MarkdownDescription: "The plan's name.",
		},
		"execution_plan_id": schema.StringAttribute{
			Optional: true, Validators: validID,
			MarkdownDescription: "The id of the plan that was reviewed. Without it, " +
				"a plan that deletes or replaces anything is refused.",
		},
	},
	run: func(
		ctx context.Context, stack *deploy.Stack, model *applyPlanModel, safeguards deploy.Safeguards,
	) (*deploy.Snapshot, error) {
		plan := rfs.Ref{Name: model.PlanName.ValueString(), ID: model.PlanID.ValueString()}
		return stack.ApplyApprovedPlan(ctx, deploy.Approval{Plan: plan, Safeguards: safeguards})
	},
}

// stackAction runs an actionType for the framework.
type stackAction[M any] struct {
	*actionType[M]
	connection
}

func (t *actionType[M]) action() action.Action { return &stackAction[M]{actionType: t} }

func (a *stackAction[M]) Metadata(_ context.Context, _ action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = typePrefix + a.name
}

func (a *stackAction[M]) Schema(ctx context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: a.description + " It shows the stack's events as they come, and fails if the run does.",
		Attributes: merged(a.attributes, map[string]schema.Attribute{
			"region": schema.StringAttribute{
				Optional: true, Validators: validRegion, MarkdownDescription: regionDescription,
			},
			"stack_name": schema.StringAttribute{
				Required: true, Validators: validName, MarkdownDescription: "The stack's name.",
			},
			"stack_id": schema.StringAttribute{
				Optional: true, Validators: validID, MarkdownDescription: stackIDAttribute().MarkdownDescription,
			},
			"protected_resources": schema.SetAttribute{
				Optional: true, ElementType: types.StringType, Validators: validPatterns,
				MarkdownDescription: "Resources in the stack that the run may not delete or replace. " +
					patternsDescription,
			},
			"preview_changes": schema.BoolAttribute{
				Optional: true,
				MarkdownDescription: "With `false`, the run may delete or replace resources that no execution plan " +
					"has shown. Defaults to the provider's setting.",
			},
		}),
		Blocks: map[string]schema.Block{
			"timeouts": timeouts.BlockWithOpts(ctx, timeouts.Opts{
				InvokeDescription: "How long to wait for the run, such as `\"90m\"`. Defaults to one hour.",
			}),
		},
	}
}

func (a *stackAction[M]) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	a.connect(req.ProviderData)
}

func (a *stackAction[M]) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	model := decode[M](ctx, tfsdk.State(req.Config), &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	common := commonOf(model)
	limit, diags := common.Timeouts.Invoke(ctx, defaultWriteTimeout)
	resp.Diagnostics.Append(diags...)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	summary := fmt.Sprintf("%s stack %s", a.failure, common.StackName)
	op := a.begin(common.Region, &resp.Diagnostics, nil)
	if op.client == nil {
		report(&resp.Diagnostics, summary, errNotConfigured)
		return
	}
	stack := op.stack(ctx, common.stackRef())
	stack.Progress = func(event rfs.Event) {
		resp.SendProgress(action.InvokeProgressEvent{Message: printable(deploy.Describe(event))})
	}
	_, err := a.run(ctx, stack, model, op.safeguards(common.ProtectedResources, common.PreviewChanges))
	report(&resp.Diagnostics, summary, err)
}
