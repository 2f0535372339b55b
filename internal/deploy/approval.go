package deploy

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// ErrNotApprovable refuses an approved_id that would deploy nothing, which must not look like a success.
var ErrNotApprovable = errors.New("approved_id names no plan that can be applied")

// ApprovalFacts are all that DecideApproval needs to know. The ids are empty where there is none.
type ApprovalFacts struct {
	ApprovedID, PlanID, LastAppliedID string
	Deployed                          bool
	// Outdated says why the plan is replaced, if it is.
	Outdated string
}

// DecideApproval says whether to apply an execution plan.
func DecideApproval(f ApprovalFacts) (apply bool, err error) {
	pending := f.ApprovedID == f.PlanID && !f.Deployed
	switch {
	case f.ApprovedID == "":
		return false, nil
	case pending && f.Outdated == "":
		return true, nil
	case pending:
		return false, fmt.Errorf("%w: the approved plan is outdated, because %s. "+
			"Nothing was deployed. Apply without approved_id to make a new plan, and have that approved",
			ErrNotApprovable, f.Outdated)
	case f.ApprovedID == f.PlanID, f.ApprovedID == f.LastAppliedID:
		return false, nil
	case f.PlanID == "":
		return false, fmt.Errorf("%w: this plan has yet to be made. Apply without approved_id first", ErrNotApprovable)
	default:
		return false, fmt.Errorf("%w: it is neither this plan's id, %s, nor that of the last plan that was applied. "+
			"Nothing was deployed", ErrNotApprovable, f.PlanID)
	}
}

// CheckNewPlan refuses an approved_id for a plan that has yet to be made, unless it is that of the last one applied.
// Where last has no id, as under create_before_destroy, it gets the one that RFS lists as applied last.
func (s *Stack) CheckNewPlan(ctx context.Context, approvedID string, last *AppliedPlan) error {
	if approvedID != "" && last.ID == "" {
		var appliedAt time.Time
		for plan, err := range s.Client.Plans(ctx, s.Ref) {
			if err != nil {
				return err
			}
			if plan.AppliedAt.After(appliedAt) {
				appliedAt, last.ID = plan.AppliedAt, plan.ID
			}
		}
	}
	_, err := DecideApproval(ApprovalFacts{ApprovedID: approvedID, LastAppliedID: last.ID})
	return err
}
