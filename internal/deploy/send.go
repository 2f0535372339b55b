package deploy

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// refusalPatience is how long the status may lag behind the change that made RFS refuse ours.
const refusalPatience = 3 * time.Second

// sendOnce makes a write that starts a run, and never starts two. If the reply is lost, the stack shows whether it arrived.
func (s *Stack) sendOnce(ctx context.Context, before *rfs.Stack, write func() error) error {
	for sends := 1; ; sends++ {
		err := write()
		lost := errors.Is(err, rfs.ErrReplyLost)
		patience := rfs.ArrivalPatience
		switch {
		case lost:
		case !isRefusedForStatus(err):
			return err
		case sends > 1:
			patience = rfs.VisibilityPatience // The earlier one has probably arrived after all.
		case s.becameBusy(ctx, before):
			return ErrChanged
		default:
			return refusedIn(before.Status, err)
		}
		arrived, lookErr := s.Client.Within(ctx, patience, func(ctx context.Context) (bool, error) {
			now, err := s.Read(ctx)
			return err == nil && hasRun(before, now), err
		})
		switch {
		case arrived, errors.Is(lookErr, rfs.ErrNotFound):
			return lookErr
		case lookErr != nil:
			return fmt.Errorf("%w\n\nAfter that, %w: %w", err, ErrUnconfirmed, lookErr)
		case !lost, sends == rfs.MaxSends:
			return err
		}
	}
}

// refusedIn adds the way out of the two statuses from which RFS does not document that every call is accepted.
func refusedIn(status rfs.StackStatus, refusal error) error {
	switch status {
	case rfs.DeletionFailed:
		return fmt.Errorf("%w\n\nThe stack is %s. Repair what failed, deploy it again, and then delete it", refusal, status)
	case rfs.RollbackFailed:
		return fmt.Errorf("%w\n\nThe stack is %s. Repair what failed, and finish the rollback with the rfs_continue_rollback action", refusal, status)
	default:
		return refusal
	}
}

// hasRun reports whether a run has begun between two reads. A change of settings moves the time as well.
func hasRun(before, now *rfs.Stack) bool {
	was, is := RevisionOf(before), RevisionOf(now)
	return !is.SameDeployment(was) || is != was && SameSettings(before.Settings, now.Settings)
}

// isRefusedForStatus reports whether a refusal may be due to the stack's status. RFS has one status code for many causes.
func isRefusedForStatus(err error) bool {
	return errors.Is(err, rfs.ErrForbidden) && !errors.Is(err, rfs.ErrDenied)
}

// movesFrom reports whether the stack leaves a revision within the given time.
func (s *Stack) movesFrom(ctx context.Context, before *rfs.Stack, patience time.Duration) (bool, error) {
	return s.Client.Within(ctx, patience, func(ctx context.Context) (bool, error) {
		now, err := s.Read(ctx)
		return err == nil && RevisionOf(now) != RevisionOf(before), err
	})
}

// becameBusy reports whether a refusal is explained by someone else's change since the stack was read.
func (s *Stack) becameBusy(ctx context.Context, before *rfs.Stack) bool {
	moved, err := s.movesFrom(ctx, before, refusalPatience)
	return moved && err == nil
}
