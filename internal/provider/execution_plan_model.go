package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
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

// recallExecutionPlan returns the private record, having checked that it is of the provider's project.
func recallExecutionPlan(ctx context.Context, op *operation) (*executionPlanRecord, error) {
	record := &executionPlanRecord{}
	op.recall(ctx, record)
	project := stringOrNull(record.ProjectID)
	err := checkProject(ctx, op, &project)
	record.ProjectID = project.ValueString()
	return record, err
}
