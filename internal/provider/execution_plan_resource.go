package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

type executionPlanModel struct {
	objectModel
	stackRefModel
	contentModel
	planFactsModel
	timeoutsModel

	Name       types.String  `tfsdk:"name"`
	ApprovedID types.String  `tfsdk:"approved_id"`
	Outputs    types.Dynamic `tfsdk:"outputs"`
}

func (m *executionPlanModel) ref() rfs.Ref {
	return rfs.Ref{Name: m.Name.ValueString(), ID: m.ID.ValueString()}
}

func (m *executionPlanModel) subject() string { return "execution plan " + m.Name.String() }

// executionPlanRecord is the private state of an execution plan.
type executionPlanRecord struct {
	contentRecord

	ProjectID string          `json:"project_id"`
	MadeOn    deploy.Revision `json:"made_on"`
}

var executionPlanResource = &resourceType[executionPlanModel]{
	name: "execution_plan", noun: "execution plan",
	schema:   executionPlanSchema,
	identity: []string{"stack_name", "name"},
	validate: func(ctx context.Context, op *operation, config *executionPlanModel) error {
		return config.validate(ctx, op)
	},
	plan:   planExecutionPlan,
	create: createExecutionPlan,
	read:   readExecutionPlan,
	update: updateExecutionPlan,
	delete: func(ctx context.Context, op *operation, state *executionPlanModel) error {
		if _, err := recallExecutionPlan(ctx, op); err != nil {
			return err
		}
		return op.stack(ctx, state.stackRef()).DeletePlan(ctx, state.ref())
	},
	moves: map[string]func(officialState, *executionPlanModel){
		"huaweicloud_rfs_execution_plan":    moveExecutionPlan("name", "id"),
		"huaweicloud_rfs_execution_plan_v2": moveExecutionPlan("execution_plan_name", "execution_plan_id"),
	},
}

func executionPlanSchema(ctx context.Context) schema.Schema {
	attributes := merged(templateAttributes(true), varsAttributes(), secretAttributes(), map[string]schema.Attribute{
		"name":        nameAttribute("execution plan"),
		"description": descriptionAttribute("What the plan is for. Changing it makes a new plan."),
		"stack_name":  schema.StringAttribute{Required: true, Validators: validName, MarkdownDescription: "The name of the stack to plan for."},
		"stack_id": schema.StringAttribute{
			Optional: true, Computed: true, Validators: validID,
			MarkdownDescription: "The stack's id. Give it, so that a stack that is replaced gets a new plan in the same run.",
		},
		"approved_id": schema.StringAttribute{
			Optional: true,
			MarkdownDescription: "Set this to the plan's `id`, usually from a variable, to apply exactly that plan. " +
				"Any other value means that it is not approved.",
		},
		"outputs": schema.DynamicAttribute{Computed: true, MarkdownDescription: outputsDescription + " It is null until the plan has been applied with success."},
	})
	for name, attribute := range planFactAttributes() {
		attributes[name] = attribute
	}
	return schema.Schema{
		MarkdownDescription: "An execution plan that is kept for review, as an approval gate over two runs. A changed input makes a new plan " +
			"with a new id, and so does expiry. Destroying it deletes the plan and touches no infrastructure.",
		Attributes: attributes,
		Blocks: map[string]schema.Block{
			"timeouts": timeouts.Block(ctx, timeouts.Opts{
				Create: true, Update: true,
				CreateDescription: "How long to wait for RFS to make the plan, such as `\"90m\"`. Defaults to one hour.",
				UpdateDescription: "How long to wait for the deployment of an approved plan. Defaults to one hour.",
			}),
		},
	}
}

// recallExecutionPlan returns the private record, having checked that it is of the provider's project.
func recallExecutionPlan(ctx context.Context, op *operation) (*executionPlanRecord, error) {
	record := &executionPlanRecord{}
	op.recall(ctx, record)
	project := stringOrNull(record.ProjectID)
	err := checkProject(ctx, op, &project)
	record.ProjectID = project.ValueString()
	return record, err
}

// createExecutionPlan calls CreateExecutionPlan.
func createExecutionPlan(ctx context.Context, op *operation, step *change[executionPlanModel]) error {
	state := step.planned
	record, err := recallExecutionPlan(ctx, op)
	if err != nil {
		return err
	}
	content, err := step.config.load(ctx, op)
	if err != nil {
		return err
	}
	stack, base, err := state.openStack(ctx, op)
	if err != nil {
		return err
	}
	redactor := content.Redactor().And(base.Redactor())
	ref, err := stack.StartPlan(ctx, base.Stack, state.Name.ValueString(), state.Description.ValueString(), content)
	if err != nil {
		return deploy.Explain(err, content.Template, redactor)
	}
	state.ID, state.Expired = types.StringValue(ref.ID), types.BoolValue(false)
	state.TemplateSHA256 = stringOrNull(content.TemplateSHA256())
	record.contentRecord, record.MadeOn = contentRecordOf(content), deploy.RevisionOf(base.Stack)
	op.remember(ctx, record)

	plan, err := stack.AwaitPlan(ctx, ref)
	if plan != nil {
		state.observeMetadata(plan)
	}
	if err != nil {
		return deploy.Explain(err, content.Template, redactor)
	}
	return state.observeItems(ctx, op, stack.Ref, plan, redactor)
}

// readExecutionPlan calls GetExecutionPlanMetadata, and GetStackMetadata to learn whether the plan has expired.
func readExecutionPlan(ctx context.Context, op *operation, state *executionPlanModel) error {
	importing := state.ID.IsNull()
	record, err := recallExecutionPlan(ctx, op)
	if err != nil {
		return err
	}
	stack := op.stack(ctx, state.stackRef())
	plan, err := op.client.Plan(ctx, stack.Ref, state.ref())
	if err != nil {
		return err
	}
	live, err := stack.Read(ctx)
	if err != nil {
		return err
	}
	expired, err := stack.Expired(ctx, live, plan, record.MadeOn)
	if err != nil {
		return err
	}
	stack.Ref = live.Ref
	state.ID, state.StackID = types.StringValue(plan.ID), types.StringValue(live.ID)
	state.Expired = types.BoolValue(expired || state.Expired.ValueBool())
	state.observeMetadata(plan)
	state.hashMovedTemplate()
	op.remember(ctx, record)

	needsItems, needsOutputs := state.Changes.IsNull(), state.Outputs.IsNull() && deploy.Runs(live, plan)
	if !needsItems && !needsOutputs {
		return nil
	}
	snapshot, err := stack.Inspect(ctx, live)
	if err != nil {
		return err
	}
	if needsOutputs && deploy.Runs(snapshot.Stack, plan) {
		state.Outputs, _ = outputsOf(snapshot)
	}
	if importing {
		// A plan's template cannot be read back, so the stack's says which variables are not sensitive.
		asPlanned := deploy.Snapshot{Stack: &rfs.Stack{Vars: plan.Vars}, Template: snapshot.Template}
		state.observeVariables(asPlanned.Reconcile(deploy.Recorded{}))
	}
	if !needsItems {
		return nil
	}
	return state.observeItems(ctx, op, stack.Ref, plan, deploy.RedactorFor(snapshot.Template, snapshot.Vars, plan.Vars))
}

// updateExecutionPlan calls ApplyExecutionPlan for a plan that has been approved. Anything else is only recorded.
func updateExecutionPlan(ctx context.Context, op *operation, step *change[executionPlanModel]) error {
	record, err := recallExecutionPlan(ctx, op)
	if err != nil {
		return err
	}
	content, err := step.config.load(ctx, op)
	if err != nil {
		return err
	}
	if step.planned.Status.IsUnknown() {
		if err := applyExecutionPlan(ctx, op, step, content); err != nil {
			return err
		}
	}
	record.contentRecord = contentRecordOf(content)
	op.remember(ctx, record)
	return nil
}

func applyExecutionPlan(ctx context.Context, op *operation, step *change[executionPlanModel], content *deploy.Content) error {
	stack := op.stack(ctx, step.prior.stackRef())
	end, err := stack.ApplyPlan(ctx, step.prior.ref(), content)
	if errors.Is(err, deploy.ErrPlanSpent) {
		err = fmt.Errorf("%w with this command, where NAME is this resource's name, and approve that:\n\n  terraform apply -replace=rfs_execution_plan.NAME", err)
	}
	if errors.Is(err, rfs.ErrPlanExpired) || errors.Is(err, deploy.ErrChanged) {
		step.prior.Expired = types.BoolValue(errors.Is(err, rfs.ErrPlanExpired))
		return fmt.Errorf("nothing was deployed, because the stack has changed since the plan was made; the next run makes a new plan to review (%w)", err)
	}
	plan, readErr := op.client.Plan(ctx, stack.Ref, step.prior.ref())
	if readErr == nil {
		step.prior.observeMetadata(plan)
		step.planned.observeMetadata(plan)
	}
	if err != nil || readErr != nil {
		return cmp.Or(err, readErr)
	}
	outputs, _ := outputsOf(end)
	step.planned.Outputs = fulfilOutputs(step.planned.Outputs, outputs)
	return nil
}

func moveExecutionPlan(nameAttribute, idAttribute string) func(officialState, *executionPlanModel) {
	return func(old officialState, state *executionPlanModel) {
		state.ID, state.Name, state.Description = old.text(idAttribute), old.text(nameAttribute), old.text("description")
		state.StackName, state.StackID = old.text("stack_name"), old.text("stack_id")
		state.Timeouts = old.timeouts(state.Timeouts)
		state.moveContent(old)

		variables := deploy.Source{VarsBody: state.VarsBody.ValueString(), Vars: template.Values{}, Encrypted: map[string]rfs.EncryptedVar{}}
		for _, item := range old.blocks("vars_structure") {
			name, value := item.text("var_key").ValueString(), item.text("var_value").ValueString()
			if kms := item.block("encryption").block("kms"); kms != nil {
				variables.Encrypted[name] = rfs.EncryptedVar{Value: value, KMSKeyID: kms.text("id").ValueString(), CipherText: kms.text("cipher_text").ValueString()}
			} else {
				variables.Vars[name] = cty.StringVal(value)
			}
		}
		state.observeVariables(variables)
	}
}
