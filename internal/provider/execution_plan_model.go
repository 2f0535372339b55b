package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

type executionPlanModel struct {
	objectModel
	stackRefModel
	contentModel
	planFactsModel
	timeoutsModel

	Name               types.String  `tfsdk:"name"`
	ApprovedID         types.String  `tfsdk:"approved_id"`
	ProtectedResources types.Set     `tfsdk:"protected_resources"`
	Outputs            types.Dynamic `tfsdk:"outputs"`
}

func (m *executionPlanModel) ref() rfs.Ref {
	return rfs.Ref{Name: m.Name.ValueString(), ID: m.ID.ValueString()}
}

func (m *executionPlanModel) subject() string { return "execution plan " + m.Name.String() }

func (m *executionPlanModel) stackLocation() string {
	return locationOf(m.Region.ValueString(), m.StackName.ValueString())
}

func (m *executionPlanModel) state(ctx context.Context, op *operation) (deploy.PlanState, error) {
	state := deploy.PlanState{
		Ref: m.ref(), Source: m.source(), Status: rfs.PlanStatus(m.Status.ValueString()),
		Expired: m.Expired.ValueBool(), Deployed: !m.Outputs.IsNull(),
	}
	_, err := op.getPrivate(ctx, recordKey, &state.Record)
	return state, err
}

// checkedState returns the state, and checks that the execution plan is in the provider's project.
func (m *executionPlanModel) checkedState(ctx context.Context, op *operation) (deploy.PlanState, error) {
	state, err := m.state(ctx, op)
	if err != nil {
		return state, err
	}
	project := stringOrNull(state.Record.ProjectID)
	err = checkProject(ctx, op, &project)
	state.Record.ProjectID = project.ValueString()
	return state, err
}

func (m *executionPlanModel) approval(
	op *operation, wanted *content.Content, record *deploy.PlanRecord,
) deploy.Approval {
	safeguards := op.safeguards(m.ProtectedResources, types.BoolNull())
	return deploy.Approval{
		Plan: m.ref(), Safeguards: safeguards, Protected: record.LastApplied.Protected, Content: wanted,
	}
}
