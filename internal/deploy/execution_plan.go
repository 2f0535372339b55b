package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

var (
	errPlanFailed     = errors.New("RFS could not plan the template")
	errIncompletePlan = errors.New("the changes that RFS lists for the execution plan are not those that it counts")
)

// startPlan asks for an execution plan of next on the settled stack base.
func (s *Stack) startPlan(
	ctx context.Context, base *rfs.Stack, name, description string, next *content.Content,
) (rfs.Ref, error) {
	payload, err := s.stampedPayload(ctx, next, base)
	if err != nil {
		return rfs.Ref{}, err
	}
	return s.createPlan(ctx, name, description, payload)
}

func (s *Stack) createPlan(ctx context.Context, name, description string, payload rfs.Payload) (rfs.Ref, error) {
	since := time.Now().Add(-rfs.ClockSlack)
	stamp := stampOf(rfs.Vars{Body: payload.VarsBody})
	send := func(ctx context.Context) (string, error) {
		ref, err := s.Client.CreatePlan(ctx, s.Ref, name, description, payload)
		return ref.ID, err
	}
	read := func(ctx context.Context) (*rfs.Plan, error) { return s.Client.Plan(ctx, s.Ref, rfs.Ref{Name: name}) }
	find := rfs.FindByName(read, func(found *rfs.Plan) (id string, ours bool) {
		foundStamp := stampOf(found.Vars)
		hasOtherStamp := foundStamp != "" && foundStamp != stamp
		return found.ID, !hasOtherStamp && found.Description == description && found.CreatedAt.After(since)
	})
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

// PlanItems returns the items of a plan that has been made, provided that they agree with its summary.
func (s *Stack) PlanItems(ctx context.Context, plan *rfs.Plan) ([]rfs.PlanItem, error) {
	items, err := s.Client.PlanItems(ctx, s.Ref, plan.Ref)
	if err != nil {
		return nil, err
	}
	return items, checkComplete(plan.Summary, items)
}

// readPlan is PlanItems for a plan whose metadata has yet to be read.
func (s *Stack) readPlan(ctx context.Context, ref rfs.Ref) (items []rfs.PlanItem, err error) {
	var plan *rfs.Plan
	reads, ctx := errgroup.WithContext(ctx)
	reads.Go(func() (err error) {
		plan, err = s.Client.Plan(ctx, s.Ref, ref)
		return err
	})
	reads.Go(func() (err error) {
		items, err = s.Client.PlanItems(ctx, s.Ref, ref)
		return err
	})
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	return items, checkComplete(plan.Summary, items)
}

// checkComplete allows for both ways to count a replacement, since RFS documents neither.
// How an unknown action counts cannot be told, but the gate refuses those anyway.
func checkComplete(summary rfs.PlanSummary, items []rfs.PlanItem) error {
	changes := changesIn(items)
	count := changes.Counts()
	asTerraform := rfs.PlanSummary{
		Add: count.Added(), Update: count[Update], Delete: count.Destroyed(), Import: summary.Import,
	}
	asUpdate := rfs.PlanSummary{
		Add: count[Create], Update: count[Update] + count[Replace], Delete: count[Delete], Import: summary.Import,
	}
	agrees := summary == asTerraform || summary == asUpdate
	if agrees || slices.ContainsFunc(changes, ResourceChange.hasUnknownAction) {
		return nil
	}
	return fmt.Errorf("%w, so nothing was deployed: it counts %d to add, %d to change and %d to destroy, and lists %s",
		errIncompletePlan, summary.Add, summary.Update, summary.Delete, changes.Summary())
}

// DeletePlan deletes a plan, once it is neither being made nor being applied.
func (s *Stack) DeletePlan(ctx context.Context, ref rfs.Ref) error {
	err := s.Client.DeletePlan(ctx, s.Ref, ref)
	if rfs.RefusedForStatus(err) {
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

// Expired reports whether a deployment since an available plan was made has voided it, which its status does not show.
// madeOn, if it is not zero, is the revision that the plan was made on.
func (s *Stack) Expired(ctx context.Context, stack *rfs.Stack, plan *rfs.Plan, madeOn Revision) (bool, error) {
	now := RevisionOf(stack)
	deployedSince := madeOn.known() && !now.SameDeployment(madeOn)
	switch {
	case plan.Status != rfs.PlanAvailable, now == madeOn:
		return false, nil
	case stack.Status.Busy(), deployedSince:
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
