package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// readExecutionPlan calls GetExecutionPlanMetadata, and GetStackMetadata to learn whether the plan has expired.
// An import fills in no variables: only the plan's template, which cannot be read back, says which are sensitive.
func readExecutionPlan(ctx context.Context, op *operation, model *executionPlanModel) error {
	state, err := model.checkedState(ctx, op)
	if err != nil {
		return err
	}
	if state.Status != rfs.PlanApplied {
		op.lastApplied.store(model.stackLocation(), state.LastApplied()) // It may be tainted.
	}
	stack := op.stack(ctx, model.stackRef())
	plan, err := op.client.Plan(ctx, stack.Ref, model.ref())
	if err != nil {
		return err
	}
	live, err := stack.Read(ctx)
	if err != nil {
		return err
	}
	stack.Ref = live.Ref
	expired, err := stack.Expired(ctx, live, plan, state.Record.MadeOn)
	if err != nil {
		return err
	}
	model.ID, model.StackID = types.StringValue(plan.ID), types.StringValue(live.ID)
	model.Expired = types.BoolValue(expired || state.Expired)
	model.observeMetadata(plan)
	model.hashMovedTemplate()

	needsItems := model.Changes.IsNull()
	needsOutputs := !state.Deployed && plan.Status == rfs.PlanApplied
	if needsItems || needsOutputs {
		err = model.observeMissing(ctx, op, stack, live, plan, &state.Record)
	}
	op.setPrivate(ctx, recordKey, state.Record)
	return err
}

// observeMissing fills in the items of an imported plan, and the outputs of one that was applied from elsewhere.
func (m *executionPlanModel) observeMissing(
	ctx context.Context, op *operation, stack *deploy.Stack, live *rfs.Stack, plan *rfs.Plan, record *deploy.PlanRecord,
) error {
	snapshot, err := stack.Inspect(ctx, live)
	if err != nil {
		return err
	}
	runs, err := stack.Runs(ctx, snapshot.Stack, plan)
	if runs && m.Outputs.IsNull() {
		m.Outputs, _ = outputsOf(snapshot)
		record.NoteRunning(snapshot.Stack, plan)
	}
	if err != nil || !m.Changes.IsNull() {
		return err
	}
	return m.observeItems(ctx, op, stack, plan, content.NewRedactor(snapshot.Template, snapshot.Vars, plan.Vars))
}
