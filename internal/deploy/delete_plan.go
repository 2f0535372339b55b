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
	// State is set for a destruction, and Successor for a replacement. Delete is never told of a successor.
	State     *State
	Successor *Safeguards
	Tainted   bool
	// DuringApply marks the plan that create_before_destroy makes again during the apply, which nobody sees.
	DuringApply bool
}

// PlanDeletion refuses early what Delete would refuse, and names the resources that go with the stack.
// An ErrWorthKeeping comes with the plan.
func (s *Stack) PlanDeletion(ctx context.Context, request DeletionRequest) (Deletion, error) {
	safeguards, successor := request.Record.Safeguards, request.Successor
	if successor != nil {
		safeguards.Protection = slices.Concat(safeguards.Protection, successor.Protection)
		safeguards.Waived = successor.Waived
	}
	planned := Deletion{Protected: request.Record.Protected, Tainted: request.Tainted}
	if request.DuringApply && (request.Record.FailedCreation || request.State.Status.Busy()) {
		// The saved plan has not seen this stack, or not at rest, so state does not say what it has shown.
		planned.Tainted = request.Record.FailedCreation
		return planned, nil
	}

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

// NoteReplacement leaves the receipt of a plan that replaces the stack under its own name, if it can.
func (s *Stack) NoteReplacement(ctx context.Context) { _ = s.leaveReceipt(ctx, replacedName) }

// LossesOfReplacement lists the stack's resources if a plan has shown its replacement, and is nil otherwise.
func (s *Stack) LossesOfReplacement(ctx context.Context) Changes {
	if plans, _ := s.ownPlans(ctx); len(plans.named(replacedName)) == 0 {
		return nil
	}
	resources, _ := s.Resources(ctx)
	return Deletion{Shown: deletionOf(resources).destroyed()}.Changes()
}

// CheckAbsent refuses a name that a stack has already.
func (s *Stack) CheckAbsent(ctx context.Context) error {
	_, err := s.Read(ctx)
	if err == nil {
		return fmt.Errorf("there is already a stack %q, so this one would be deleted and its successor could not be "+
			"created; choose another name, or delete that stack first", s.Ref.Name)
	}
	return rfs.UnlessNotFound(err)
}

// admitsDeletion reports whether state is recent enough to delete by. It asks less than State.describes, because a
// deletion may wait for a run, or follow a failed attempt.
func (s State) admitsDeletion(live *rfs.Stack) bool {
	hasRevision := s.Record.Revision.known()
	switch {
	case s.describes(live), s.Status.Busy() && live.Status.Busy():
		return true
	case live.Status == rfs.DeletionInProgress, live.Status == rfs.DeletionFailed:
		return !hasRevision || RevisionOf(live).Stamp == s.Record.Revision.Stamp
	default:
		return !hasRevision && live.Status == s.Status && live.UpdatedAt.Equal(s.UpdatedAt)
	}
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
	return errors.New("nothing was deleted, because the last plan of this stack added to protected_resources, or " +
		"switched on retain_all_resources or enable_deletion_protection, and that has not been applied. " +
		"Apply it first. If you have taken it out of the configuration again, run this command once more")
}
