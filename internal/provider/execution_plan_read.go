package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
)

// readExecutionPlan calls GetExecutionPlanMetadata, and GetStackMetadata to learn whether the plan has expired.
// An import fills in no variables: only the plan's template, which cannot be read back, says which are sensitive.
func readExecutionPlan(ctx context.Context, op *operation, state *executionPlanModel) error {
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
	if !needsItems {
		return nil
	}
	return state.observeItems(ctx, op, stack.Ref, plan, deploy.RedactorFor(snapshot.Template, snapshot.Vars, plan.Vars))
}
