package deploy

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// statusLag is how long the status may lag behind the change that made RFS refuse ours.
const statusLag = 3 * time.Second

// sendOnce makes a write that starts a run, and never starts two. After a lost reply it looks for a run on the stack.
func (s *Stack) sendOnce(ctx context.Context, before *rfs.Stack, unique bool, send func(context.Context) error) error {
	err := s.Client.SendOnce(ctx, rfs.Write{
		Send: send, Unique: unique,
		Arrived: func(ctx context.Context) (bool, error) {
			now, err := s.Read(ctx)
			return err == nil && hasRun(before, now), err
		},
	})
	switch {
	case errors.Is(err, rfs.ErrUnconfirmed):
		return fmt.Errorf("%w\n\nMake a new plan", err)
	case !rfs.RefusedForStatus(err):
		return s.orGone(ctx, err)
	case s.changedElsewhere(ctx, before):
		return ErrChanged
	default:
		return refusedIn(before.Status, err)
	}
}

// refusedIn adds the way out of the two statuses from which RFS does not document that every call is accepted.
func refusedIn(status rfs.StackStatus, refusal error) error {
	switch status {
	case rfs.DeletionFailed:
		return fmt.Errorf("%w\n\nThe stack is %s. Repair what failed, deploy it again, and then delete it",
			refusal, status)
	case rfs.RollbackFailed:
		return fmt.Errorf("%w\n\nThe stack is %s. Repair what failed, "+
			"and finish the rollback with the rfs_continue_rollback action", refusal, status)
	default:
		return refusal
	}
}

// hasRun reports whether a run has begun between two reads. A change of settings moves the time as well.
func hasRun(before, now *rfs.Stack) bool {
	was, is := RevisionOf(before), RevisionOf(now)
	timeMovedAlone := is != was && SameSettings(before.Settings, now.Settings)
	return !is.SameDeployment(was) || timeMovedAlone
}

// changesWithin reports whether the stack leaves a revision within the given time.
func (s *Stack) changesWithin(ctx context.Context, before *rfs.Stack, timeout time.Duration) (bool, error) {
	return s.Client.Within(ctx, timeout, func(ctx context.Context) (bool, error) {
		now, err := s.Read(ctx)
		return err == nil && RevisionOf(now) != RevisionOf(before), err
	})
}

// changedElsewhere reports whether a refusal is explained by someone else's change since the stack was read.
func (s *Stack) changedElsewhere(ctx context.Context, before *rfs.Stack) bool {
	changed, err := s.changesWithin(ctx, before, statusLag)
	return changed && err == nil
}

func (s *Stack) checkUnchanged(ctx context.Context, base *rfs.Stack) error {
	changed, err := s.changesWithin(ctx, base, 0)
	if changed {
		return ErrChanged
	}
	return err
}
