package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// unappliedLifetime is how long a receipt of unapplied safeguards counts. It only has to last through one plan.
const unappliedLifetime = time.Hour

// DeletionRequest asks for the plan of a deletion.
type DeletionRequest struct {
	Record Record
	// State is set for a destruction, and Successor for a replacement, whose safeguards Delete is never told of.
	State     *State
	Successor *Safeguards
	Tainted   bool
}

// PlanDeletion refuses early what Delete would refuse, and names the resources that go with the stack.
// An ErrWorthKeeping comes with the plan.
func (s *Stack) PlanDeletion(ctx context.Context, request DeletionRequest) (Deletion, error) {
	safeguards, successor := request.Record.Safeguards, request.Successor
	if successor != nil {
		safeguards.Protection, safeguards.Waived = slices.Concat(safeguards.Protection, successor.Protection), successor.Waived
	}
	planned := Deletion{Protected: request.Record.Protected, Tainted: request.Tainted}

	var plans ownPlans
	var listing errgroup.Group
	if request.State != nil {
		listing.Go(func() (err error) {
			plans, err = s.ownPlans(ctx)
			return err
		})
	}
	live, found, err := s.deletionEvidence(ctx, safeguards, planned.Protected)
	listErr := listing.Wait()
	switch {
	case errors.Is(err, rfs.StackGone):
		return planned, nil
	case err != nil:
		return planned, err
	case listErr != nil && !errors.Is(listErr, rfs.ErrDenied):
		return planned, listErr
	case request.State != nil && !request.State.admitsDeletion(live):
		return planned, errors.New("the stack has changed since state was last refreshed, so nothing was deleted; " +
			"run terraform apply -refresh-only, and try again")
	case successor != nil && successor.Retain && len(found.effect) > 0:
		return planned, fmt.Errorf("replacing it would delete these, because retain_all_resources takes effect only "+
			"once it has been applied:\n\n%s\n\nApply that first, without the replacement", found.effect)
	}
	if err := s.checkNothingUnapplied(ctx, plans.named(unappliedName(safeguards, live))); err != nil {
		return planned, err
	}

	planned.Shown = found.effect.destroyed()
	if !live.Status.Busy() {
		planned.Revision = RevisionOf(live)
	}
	return planned, s.checkDeletable(ctx, live, found.asShown(), safeguards.Retain, request.Tainted)
}

// admitsDeletion is describes for a deletion, which may wait for a run or follow a failed attempt. Under
// create_before_destroy, Terraform plans a deletion again during the apply, and then state is all that the saved plan has left.
func (s State) admitsDeletion(live *rfs.Stack) bool {
	stillBusy := s.Status.Busy() && live.Status.Busy()
	deletionBegun := live.Status == rfs.DeletionInProgress || live.Status == rfs.DeletionFailed
	sameStamp := s.Record.Revision == Revision{} || RevisionOf(live).Stamp == s.Record.Revision.Stamp
	unrevised := s.Record.Revision == Revision{} && live.Status == s.Status && live.UpdatedAt.Equal(s.UpdatedAt)
	return s.describes(live) || unrevised || stillBusy || deletionBegun && sameStamp
}

// checkNothingUnapplied refuses a destruction whose configuration has safeguards that state has not got yet.
// It uses the receipts up: a configuration that still has the safeguards leaves a new one each time.
func (s *Stack) checkNothingUnapplied(ctx context.Context, receipts ownPlans) error {
	if len(receipts) == 0 {
		return nil
	}
	err := s.deleteAll(ctx, receipts)
	if stale := time.Since(receipts[0].CreatedAt) > unappliedLifetime; stale && err != nil {
		return nil //nolint:nilerr // It could not be used up, and must not stand in the way for ever.
	}
	return errors.New("nothing was deleted, because the last plan of this stack added to protected_resources, or switched on " +
		"retain_all_resources or enable_deletion_protection, and that has not been applied. Apply it first. " +
		"If you have taken it out of the configuration again, run this command once more")
}
