package deploy

import (
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// Where a stack has no stamp, its time of update, its events and its content tell its deployments apart.

// outlastSecond returns the metadata of a stack without a stamp once the second of its last change is over.
// Until then, another change could leave the same revision, and so never be noticed.
func (s *Stack) outlastSecond(ctx context.Context, stack *rfs.Stack) (*rfs.Stack, error) {
	left := time.Until(stack.UpdatedAt.Add(time.Second))
	if left <= 0 || stampOf(stack.Vars) != "" || stack.Status.Busy() {
		return stack, nil
	}
	if err := rfs.Pause(ctx, min(left, time.Second)); err != nil {
		return nil, err
	}
	return s.Read(ctx)
}

// configureAlone is configure that fails with ErrChanged if someone has deployed meanwhile. A change of settings
// moves the time just as a deployment does, but logs no event.
func (s *Stack) configureAlone(ctx context.Context, before *rfs.Stack, wanted rfs.StackSettings) (*rfs.Stack, error) {
	deploymentWouldShow := stampOf(before.Vars) != "" || before.Status == rfs.CreationComplete
	if deploymentWouldShow || SameSettings(before.Settings, wanted) {
		return s.configure(ctx, before, wanted)
	}
	earlier, err := s.newestEvents(ctx)
	if err == nil {
		err = s.checkUnchanged(ctx, before)
	}
	if err != nil {
		return nil, err
	}
	// With an error, configure still returns the stack if RFS has accepted the settings and ignored some.
	after, configureErr := s.configure(ctx, before, wanted)
	if after == nil {
		return nil, configureErr
	}
	later, err := s.outlastSecond(ctx, after)
	if err != nil {
		return nil, err
	}
	// Someone else's later settings are for the next refresh to find.
	if SameSettings(later.Settings, after.Settings) {
		after = later
	}
	switch newest, err := s.newestEvents(ctx); {
	case err != nil:
		return nil, err
	case !slices.Equal(newest, earlier):
		return nil, ErrChanged
	}
	return after, configureErr
}

// newestEvents returns all of the last second that has any, newest first. Two runs may end alike within that second.
func (s *Stack) newestEvents(ctx context.Context) (newest []rfs.Event, _ error) {
	for event, err := range s.Client.StackEvents(ctx, s.Ref, "") {
		if err != nil {
			return nil, err
		}
		if len(newest) > 0 && !event.Time.Equal(newest[0].Time) {
			break
		}
		newest = append(newest, event)
	}
	return newest, nil
}

// ranLastUnstamped is ranLast for a stack without a stamp. Where RFS does not show all of the content, it goes by the
// run's events. After a lost reply those cannot be told from anyone else's, which leaves only an execution plan.
func (s *Stack) ranLastUnstamped(ctx context.Context, d *deployment, end *Snapshot) (bool, error) {
	switch {
	case d.content != nil && d.content.ShownBy(end.Held()):
		return true, nil
	case end.Status != rfs.DeploymentComplete:
		return false, nil
	case !d.replyLost():
		return s.loggedLast(ctx, d)
	case d.call.operation == applyPlan:
		// The events of a plan's run may show later than its end.
		return s.Client.Within(ctx, rfs.VisibilityTimeout, func(ctx context.Context) (bool, error) {
			return s.runsPlan(ctx, end.Stack, d.call.plan)
		})
	default:
		return false, nil
	}
}

// runsPlan is Runs for a plan that has yet to be read, and may be gone.
func (s *Stack) runsPlan(ctx context.Context, stack *rfs.Stack, ref rfs.Ref) (bool, error) {
	plan, err := s.Client.Plan(ctx, s.Ref, ref)
	if err != nil {
		return false, rfs.UnlessNotFound(err)
	}
	return s.Runs(ctx, stack, plan)
}

// loggedLast reports whether a deployment is sure to have logged the stack's newest event.
func (s *Stack) loggedLast(ctx context.Context, d *deployment) (bool, error) {
	var own []rfs.Event
	logged, err := s.Client.Within(ctx, rfs.VisibilityTimeout, func(ctx context.Context) (_ bool, err error) {
		own, err = s.eventsOf(ctx, d)
		return len(own) > 0, err
	})
	if !logged {
		return false, err
	}
	last := own[len(own)-1]
	newest, err := s.newestEvents(ctx)
	isNewest := len(newest) > 0 && newest[0] == last
	return isNewest && !slices.Contains(newest[1:], last), err
}

// failedOn reports whether the stack's latest deployment is known to be a failed one of an applied plan's content.
func (s *Stack) failedOn(ctx context.Context, stack *Snapshot, plan *rfs.Plan, approval Approval) (bool, error) {
	switch stamp := stampOf(plan.Vars); {
	case stack.Status != rfs.DeploymentFailed:
		return false, nil
	case stamp != "":
		return stampOf(stack.Vars) == stamp, nil
	case !reflect.DeepEqual(stack.Vars, plan.Vars):
		return false, nil
	case approval.Content != nil && approval.Content.Template != nil:
		return approval.Content.TemplateSHA256() == stack.TemplateSHA256, nil
	}
	// A plan's template cannot be read back, so its run must be the only one.
	events, err := s.eventsOfApplying(ctx, plan)
	return runsIn(events) == 1 && successesIn(events) == 0, err
}

// runsIn counts the runs among events that start with a run's first. Every run opens with the same event.
func runsIn(events []rfs.Event) (runs int) {
	for _, event := range events {
		if event.Type == events[0].Type && event.Message == events[0].Message {
			runs++
		}
	}
	return runs
}

// eventsOfApplying returns all that was logged from the second in which a plan was applied, oldest first.
func (s *Stack) eventsOfApplying(ctx context.Context, plan *rfs.Plan) ([]rfs.Event, error) {
	return s.eventsSince(ctx, plan.AppliedAt.Add(-time.Nanosecond))
}

// confirm lets the preview that an unconfirmed deployment has applied vouch for it, in place of a stamp.
// A direct deployment has none, and so is made again if it was to change a secret.
func (s *Stack) confirm(ctx context.Context, record *Record, stack *rfs.Stack) error {
	sent := record.Unconfirmed
	if sent == nil || sent.Preview == (rfs.Ref{}) || stampOf(stack.Vars) != "" {
		return nil
	}
	runs, err := s.runsPlan(ctx, stack, sent.Preview)
	if runs {
		confirmed := *sent
		confirmed.Stamp = "" // as the stack has it, so that State.observe takes the deployment for ours
		record.Unconfirmed = &confirmed
	}
	return err
}
