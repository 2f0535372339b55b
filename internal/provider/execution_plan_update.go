package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// updateExecutionPlan calls ApplyExecutionPlan for a plan that has been approved. Anything else is only recorded.
func updateExecutionPlan(ctx context.Context, op *operation, step *change[executionPlanModel]) error {
	state, err := step.prior.checkedState(ctx, op)
	if err != nil {
		return err
	}
	wanted, err := step.config.load(ctx, op)
	if err != nil {
		return err
	}
	if step.planned.Status.IsUnknown() {
		if err := applyExecutionPlan(ctx, op, step, wanted, &state.Record); err != nil {
			return err
		}
	}
	state.Record.Digest = wanted.Digest()
	op.setPrivate(ctx, recordKey, state.Record)
	return nil
}

func applyExecutionPlan(
	ctx context.Context, op *operation, step *change[executionPlanModel], wanted *content.Content,
	record *deploy.PlanRecord,
) error {
	stack := op.stack(ctx, step.prior.stackRef())
	approval := step.planned.approval(op, wanted, record)
	end, err := stack.ApplyApprovedPlan(ctx, approval)
	protection := approval.Safeguards.Protection
	record.LastApplied.Protected = stack.TrackProtected(ctx, protection, approval.Protected, wanted.Template)
	expired := errors.Is(err, rfs.ErrPlanExpired)
	switch {
	case expired, errors.Is(err, deploy.ErrChanged):
		step.prior.Expired = types.BoolValue(expired)
		return fmt.Errorf("nothing was deployed, because the stack has changed since the plan was made; "+
			"a run without approved_id makes a new plan to review (%w)", err)
	case errors.Is(err, deploy.ErrPlanSpent):
		return fmt.Errorf("%w with this command, without approved_id and with this resource's name for NAME, "+
			"and approve that:\n\n  terraform apply -replace=rfs_execution_plan.NAME", err)
	}
	plan, readErr := op.client.Plan(ctx, stack.Ref, step.prior.ref())
	if readErr == nil {
		step.prior.observeMetadata(plan)
		step.planned.observeMetadata(plan)
	}
	if err != nil || readErr != nil {
		return cmp.Or(err, readErr)
	}
	record.NoteRunning(end.Stack, plan)
	outputs, _ := outputsOf(end)
	step.planned.Outputs = completeOutputs(step.planned.Outputs, outputs)
	return nil
}
