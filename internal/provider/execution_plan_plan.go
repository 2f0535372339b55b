package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
)

// planExecutionPlan plans to apply an approved plan by leaving its status unknown.
func planExecutionPlan(ctx context.Context, op *operation, step *change[executionPlanModel]) error {
	planned, prior := step.planned, step.prior
	if planned == nil {
		return nil
	}
	wanted, err := step.config.plan(ctx, op, planned.subject())
	if err != nil {
		return err
	}
	if prior == nil {
		return planNewExecutionPlan(ctx, op, planned, wanted)
	}
	state, err := prior.state(ctx, op)
	if err != nil {
		return err
	}
	outdated := deploy.InputsChanged
	if !step.replacing() && step.config.sameRequest(prior) {
		if outdated, err = op.stack(ctx, prior.stackRef()).WhyOutdated(ctx, state, wanted); err != nil {
			return err
		}
	}
	apply, err := deploy.DecideApproval(deploy.ApprovalFacts{
		ApprovedID: planned.ApprovedID.ValueString(), PlanID: state.Ref.ID, LastAppliedID: state.LastApplied().ID,
		Deployed: state.Deployed, Outdated: outdated,
	})
	if err != nil {
		return err
	}
	if outdated != "" {
		// What has changed may be in no attribute, as with a file behind a link.
		planned.ID = types.StringUnknown()
		step.replaceFor.Append(path.Root("id"))
		return nil
	}

	planned.keepFacts(prior, wanted)
	mayBeApproved := !state.Deployed && planned.ApprovedID.IsUnknown()
	if apply || mayBeApproved {
		planned.Status = types.StringUnknown()
		planned.AppliedAt = types.StringUnknown()
		planned.Outputs = types.DynamicUnknown()
	}
	if !apply {
		return nil
	}
	planned.Outputs, _ = plannedOutputs(wanted.Template, nil)
	if op.client != nil {
		op.stack(ctx, prior.stackRef()).ShowApproved(ctx, state.Ref)
	}
	return nil
}

// planNewExecutionPlan leaves approved_id for the creation to check, which knows the plan that this one replaces.
func planNewExecutionPlan(
	ctx context.Context, op *operation, planned *executionPlanModel, wanted *content.Content,
) error {
	planned.TemplateSHA256, planned.Outputs = plannedSHA256(wanted), types.DynamicNull()
	if err := op.stack(ctx, planned.stackRef()).Lint(wanted); err != nil {
		return err
	}
	if op.account == nil {
		return nil
	}
	// A plan that was refreshed and has left no record here is tainted, and its Delete will get no record either.
	last, refreshed := op.lastApplied.load(planned.stackLocation())
	hasRecord := len(op.privateBytes(ctx, recordKey)) > 0
	if refreshed && !hasRecord {
		op.setPrivate(ctx, lastAppliedKey, last)
	}
	return checkDeployable(ctx, op, wanted)
}

// sameRequest compares all but the content.
func (m *executionPlanModel) sameRequest(prior *executionPlanModel) bool {
	sameStack := m.StackID.IsNull() || m.StackID.Equal(prior.StackID)
	sameDescription := !m.Description.IsUnknown() && m.Description.ValueString() == prior.Description.ValueString()
	samePorting := boolOr(m.PortTemplate, true) == boolOr(prior.PortTemplate, true)
	return m.contentKnown() && sameStack && sameDescription && samePorting
}

// keepFacts plans that the execution plan stays as it is, apart from the spelling of its arguments.
func (m *executionPlanModel) keepFacts(prior *executionPlanModel, wanted *content.Content) {
	description := m.Description
	m.planFactsModel = prior.planFactsModel
	m.Description = description
	m.StackID, m.Outputs, m.TemplateSHA256 = prior.StackID, prior.Outputs, prior.TemplateSHA256
	m.keepLinks(&prior.contentModel)
	if wanted.Template != nil {
		m.TemplateSHA256 = plannedSHA256(wanted)
	}
}
