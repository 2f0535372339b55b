package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// ErrPlanSpent refuses a plan whose one deployment can be neither repeated nor continued.
var ErrPlanSpent = errors.New("the execution plan was applied before")

var errPlanFailed = errors.New("RFS could not plan the template")

// StartPlan asks for an execution plan of content on the settled stack base.
func (s *Stack) StartPlan(ctx context.Context, base *rfs.Stack, name, description string, content *Content) (rfs.Ref, error) {
	request, err := s.stampedRequest(ctx, content, base)
	if err != nil {
		return rfs.Ref{}, err
	}
	since := time.Now().Add(-rfs.ClockSlack)
	send := func(ctx context.Context) (string, error) {
		ref, err := s.Client.CreatePlan(ctx, s.Ref, name, description, request)
		return ref.ID, err
	}
	find := func(ctx context.Context) (string, error) {
		found, err := s.Client.Plan(ctx, s.Ref, rfs.Ref{Name: name})
		switch {
		case err != nil:
			return "", rfs.UnlessNotFound(err)
		case found.Description == description && found.CreatedAt.After(since) && slices.Contains([]string{NextStamp(base, content), ""}, stampOf(found.Vars)):
			return found.ID, nil
		default:
			return "", rfs.ErrNameTaken
		}
	}
	id, err := s.Client.CreateOnce(ctx, send, find)
	return rfs.Ref{Name: name, ID: id}, err
}

// AwaitPlan returns a plan once it has been made. One that failed is returned with an error.
func (s *Stack) AwaitPlan(ctx context.Context, ref rfs.Ref) (plan *rfs.Plan, err error) {
	err = s.Client.Wait(ctx, func(ctx context.Context) (done bool, err error) {
		plan, err = s.Client.Plan(ctx, s.Ref, ref)
		return err == nil && plan.Status != rfs.PlanCreationInProgress, err
	})
	switch {
	case err != nil:
		return nil, err
	case plan.Status == rfs.PlanCreationFailed:
		return plan, fmt.Errorf("%w:\n\n%s", errPlanFailed, indent(plan.StatusMessage))
	default:
		return plan, nil
	}
}

// DeletePlan deletes a plan, once it is neither being made nor being applied.
func (s *Stack) DeletePlan(ctx context.Context, ref rfs.Ref) error {
	err := s.Client.DeletePlan(ctx, s.Ref, ref)
	if isRefusedForStatus(err) {
		err = s.Client.Wait(ctx, func(ctx context.Context) (bool, error) {
			plan, err := s.Client.Plan(ctx, s.Ref, ref)
			return err == nil && !plan.Status.Busy(), err
		})
		if err == nil {
			err = s.Client.DeletePlan(ctx, s.Ref, ref)
		}
	}
	return rfs.UnlessNotFound(err)
}

// ApplyPlan sees a plan through. It applies one that is available, and continues one whose deployment failed.
// content, which may be nil, is what the plan was made from.
func (s *Stack) ApplyPlan(ctx context.Context, ref rfs.Ref, content *Content) (*Snapshot, error) {
	if _, err := s.AwaitPlan(ctx, ref); err != nil {
		return nil, err
	}
	before, err := s.InspectSettled(ctx)
	if err != nil {
		return nil, err
	}
	// Read again, since the run that was waited for may have been this plan's.
	plan, err := s.Client.Plan(ctx, s.Ref, ref)
	if err != nil {
		return nil, err
	}
	s.Ref = before.Ref
	d := s.planDeployment(before.Stack, plan.Ref, stampOf(plan.Vars))
	d.redactor = RedactorFor(before.Template, before.Vars, plan.Vars)
	if content != nil {
		d.content, d.redactor = content, content.Redactor(before.Vars, plan.Vars)
	}
	switch {
	case plan.Status == rfs.PlanAvailable:
		return s.run(ctx, d)
	case before.Status == rfs.DeploymentComplete && stampOf(before.Vars) == d.stamp:
		return before, nil
	case before.Status == rfs.DeploymentFailed && d.stamp != "" && stampOf(before.Vars) == d.stamp:
		return s.Continue(ctx, rfs.DeploymentComplete)
	default:
		return nil, fmt.Errorf("%w, and the stack, which is %s, does not run it now; make a new plan", ErrPlanSpent, before.Status)
	}
}

func (s *Stack) planDeployment(before *rfs.Stack, plan rfs.Ref, stamp string) *deployment {
	return &deployment{
		before: before, goal: rfs.DeploymentComplete, stamp: stamp,
		start: func(ctx context.Context) (rfs.Deployment, error) { return s.Client.ApplyPlan(ctx, s.Ref, plan) },
	}
}

// Runs reports whether the stack's latest deployment, as far as can be told, was the plan's, and succeeded.
func Runs(stack *rfs.Stack, plan *rfs.Plan) bool {
	return plan.Status == rfs.PlanApplied && stack.Status == rfs.DeploymentComplete && stampOf(stack.Vars) == stampOf(plan.Vars)
}

// Expired reports whether a deployment since an available plan was made has voided it, which its status does not show.
// madeOn, if it is not zero, is the revision that the plan was made on.
func (s *Stack) Expired(ctx context.Context, stack *rfs.Stack, plan *rfs.Plan, madeOn Revision) (bool, error) {
	now := RevisionOf(stack)
	switch {
	case plan.Status != rfs.PlanAvailable, now == madeOn:
		return false, nil
	case stack.Status.Busy(), madeOn != Revision{} && !now.SameDeployment(madeOn):
		return true, nil
	case stack.UpdatedAt.Before(plan.CreatedAt):
		return false, nil
	}
	// A change of settings moves the time as well, but logs nothing.
	for newest, err := range s.Client.StackEvents(ctx, stack.Ref, "") {
		return newest.Time.After(plan.CreatedAt), err
	}
	return false, nil
}
