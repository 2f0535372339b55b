package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

var executionPlanResource = &resourceType[executionPlanModel]{
	name: "execution_plan", noun: "execution plan",
	gone:     rfs.PlanGone,
	schema:   executionPlanSchema,
	identity: []string{"stack_name", "name"},
	validate: func(ctx context.Context, _ *operation, config *executionPlanModel) error {
		return config.validate(ctx)
	},
	plan:   planExecutionPlan,
	create: createExecutionPlan,
	read:   readExecutionPlan,
	update: updateExecutionPlan,
	delete: deleteExecutionPlan,
	moves: map[string]func(officialState, *executionPlanModel){
		"huaweicloud_rfs_execution_plan":    moveExecutionPlan("name", "id"),
		"huaweicloud_rfs_execution_plan_v2": moveExecutionPlan("execution_plan_name", "execution_plan_id"),
	},
}

// lastAppliedKey passes the last applied plan to the Delete of a tainted execution plan, which gets no record.
const lastAppliedKey = "last_applied"

// createExecutionPlan calls CreateExecutionPlan.
func createExecutionPlan(ctx context.Context, op *operation, step *change[executionPlanModel]) error {
	model := step.planned
	state, err := model.checkedState(ctx, op)
	if err != nil {
		return err
	}
	remote := op.remote()
	remote.HeldTemplate = func(ctx context.Context) ([]byte, error) {
		return op.client.StackTemplate(ctx, model.stackRef())
	}
	wanted, err := content.Load(ctx, step.config.source(), remote)
	if err != nil {
		return err
	}
	stack, base, err := model.openStack(ctx, op)
	if err != nil {
		return err
	}
	record := state.Record
	record.LastApplied, _ = op.lastApplied.load(model.stackLocation())
	if err := stack.CheckNewPlan(ctx, model.ApprovedID.ValueString(), &record.LastApplied); err != nil {
		return err
	}
	name, description := model.Name.ValueString(), model.Description.ValueString()
	ref, sent, err := stack.MakePlan(ctx, base.Stack, name, description, wanted, record.LastApplied)
	if err != nil {
		return err
	}
	model.ID, model.Expired = types.StringValue(ref.ID), types.BoolValue(false)
	model.TemplateSHA256 = stringOrNull(sent.TemplateSHA256())
	record.Record, record.MadeOn = sent.Record(record.LastApplied.Record), deploy.RevisionOf(base.Stack)
	defer func() { op.setPrivate(ctx, recordKey, record) }()

	redactor := sent.Redactor().And(base.Held().Redactor())
	plan, err := stack.AwaitPlan(ctx, ref)
	if plan != nil {
		model.observeMetadata(plan)
		record.EchoedByPlan, redactor = sent.Echoed(plan.Vars), redactor.With(plan.Vars)
	}
	if err != nil {
		return redactor.Explain(err)
	}
	if err := model.observeItems(ctx, op, stack, plan, redactor); err != nil {
		return err
	}
	return stack.CheckPlan(ctx, base.Stack, plan, model.approval(op, sent, &record))
}

// deleteExecutionPlan calls DeleteExecutionPlan.
func deleteExecutionPlan(ctx context.Context, op *operation, model *executionPlanModel) error {
	state, err := model.checkedState(ctx, op)
	if err != nil {
		return err
	}
	last := state.LastApplied()
	if _, err := op.getPrivate(ctx, lastAppliedKey, &last); err != nil {
		return err
	}
	op.lastApplied.store(model.stackLocation(), last)
	return op.stack(ctx, model.stackRef()).DeletePlan(ctx, model.ref())
}

func moveExecutionPlan(nameAttribute, idAttribute string) func(officialState, *executionPlanModel) {
	return func(old officialState, state *executionPlanModel) {
		state.ID = old.text(idAttribute)
		state.Name = old.text(nameAttribute)
		state.Description = old.text("description")
		state.StackName, state.StackID = old.text("stack_name"), old.text("stack_id")
		state.Timeouts = old.timeouts(state.Timeouts)
		state.moveContent(old)

		variables := content.Source{
			VarsBody: state.VarsBody.ValueString(), Vars: template.Values{}, Encrypted: map[string]rfs.EncryptedVar{},
		}
		for _, item := range old.blocks("vars_structure") {
			name, value := item.text("var_key").ValueString(), item.text("var_value").ValueString()
			if kms := item.block("encryption").block("kms"); kms != nil {
				variables.Encrypted[name] = rfs.EncryptedVar{
					Value:      value,
					KMSKeyID:   kms.text("id").ValueString(),
					CipherText: kms.text("cipher_text").ValueString(),
				}
			} else {
				variables.Vars[name] = cty.StringVal(value)
			}
		}
		state.observeVariables(variables)
	}
}
