package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

const (
	// previewsKept and receiptsKept leave room for a few plans that await review.
	previewsKept, receiptsKept = 3, 5
	// maxUntidyPlans keeps a caller who may not delete plans well below the quota of 100.
	maxUntidyPlans = 10
)

// deletionProbe does not exist. Deleting it shows whether we may delete a plan.
var deletionProbe = rfs.Plan{Ref: rfs.Ref{Name: singleUsePrefix + "probe"}}

// makeRoom deletes old previews ahead of a new one, and refuses one that could not be deleted when it must be.
func (s *Stack) makeRoom(ctx context.Context, earlier ownPlans, singleUse bool) error {
	beyond := func(plans ownPlans, kept int) ownPlans { return plans[min(kept, len(plans)):] }
	previews := earlier.filter(func(plan rfs.Plan) bool { return !isReceipt(plan) })
	lasting := previews.filter(func(plan rfs.Plan) bool { return !strings.HasPrefix(plan.Name, singleUsePrefix) })
	oldPreviews, oldReceipts := beyond(lasting, previewsKept-1), beyond(earlier.filter(isReceipt), receiptsKept-1)
	stale := slices.Concat(earlier.named(singleUsePrefix), oldPreviews, oldReceipts)
	if singleUse {
		stale = append(stale, deletionProbe)
	}
	switch err := s.deleteUnlessBusy(ctx, stale); {
	case !errors.Is(err, rfs.ErrDenied):
		return err
	case singleUse:
		return fmt.Errorf("a forecast, or a preview with the values of vars_wo, must not be left in RFS, "+
			"and you may not delete execution plans: %w", err)
	case len(previews) >= maxUntidyPlans:
		return fmt.Errorf("the stack has %d earlier previews, and you may not delete them; "+
			"a plan by someone who may will tidy them up: %w", len(previews), err)
	default:
		return nil
	}
}

// deleteUnlessBusy passes over plans that are in use, or gone.
func (s *Stack) deleteUnlessBusy(ctx context.Context, plans ownPlans) error {
	for _, plan := range plans {
		if plan.Status.Busy() {
			continue
		}
		err := rfs.UnlessNotFound(s.Client.DeletePlan(ctx, s.Ref, plan.Ref))
		if err != nil && !rfs.RefusedForStatus(err) {
			return err
		}
	}
	return nil
}

// deleteAll waits for plans that are still being made.
func (s *Stack) deleteAll(ctx context.Context, plans ownPlans) error {
	for _, plan := range plans {
		if err := s.DeletePlan(ctx, plan.Ref); err != nil {
			return err
		}
	}
	return nil
}

// withdraw deletes the given receipts, and the previews that are not in use.
func (s *Stack) withdraw(ctx context.Context, plans ownPlans) error {
	if err := s.deleteUnlessBusy(ctx, plans); err != nil {
		return err
	}
	return s.deleteAll(ctx, plans.filter(func(plan rfs.Plan) bool { return isReceipt(plan) && plan.Status.Busy() }))
}

// tidy withdraws all previews and receipts, and reports whether that is done.
func (s *Stack) tidy(ctx context.Context) (done bool) { return s.cleanUp(ctx, s.withdraw) }

// withdrawPreviewsOf is tidy for the previews and receipts of one configuration.
func (s *Stack) withdrawPreviewsOf(ctx context.Context, about subject) {
	s.cleanUp(ctx, func(ctx context.Context, plans ownPlans) error {
		same := plans.named(shownPrefix+about.inputs, sparePrefix+about.inputs, receiptPrefix+about.inputs)
		return s.withdraw(ctx, same)
	})
}

// removeSecretPreviews deletes the previews with secrets that a killed run has left.
func (s *Stack) removeSecretPreviews(ctx context.Context) {
	s.cleanUp(ctx, func(ctx context.Context, plans ownPlans) error {
		return s.deleteAll(ctx, plans.named(singleUsePrefix))
	})
}

// cleanUp is not worth failing a run for. A caller who may not see or delete plans has nothing to do.
func (s *Stack) cleanUp(ctx context.Context, remove func(context.Context, ownPlans) error) (done bool) {
	plans, err := s.ownPlans(ctx)
	if err == nil {
		err = remove(ctx, plans)
	}
	done = err == nil || errors.Is(err, rfs.ErrDenied) || errors.Is(err, rfs.ErrNotFound)
	if !done && ctx.Err() == nil {
		s.warn("Cannot delete the previews of %s", err.Error())
	}
	return done
}
