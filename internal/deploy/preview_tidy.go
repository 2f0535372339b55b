package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// previews lists the stack's previews, newest first, and none of its other plans.
func (s *Stack) previews(ctx context.Context) ([]rfs.Plan, error) {
	plans, err := rfs.Collect(s.Client.Plans(ctx, s.Ref))
	return slices.DeleteFunc(plans, func(plan rfs.Plan) bool {
		return !strings.HasPrefix(plan.Name, previewPrefix) || plan.Description != previewDescription
	}), err
}

// makeRoom deletes old previews ahead of a new one, and refuses one that could not be deleted when it must be.
func (s *Stack) makeRoom(ctx context.Context, earlier []rfs.Plan, holdsSecret bool) error {
	var stale []rfs.Plan
	for i, plan := range earlier {
		if i >= previewsKept-1 || strings.HasPrefix(plan.Name, secretPreviewPrefix) {
			stale = append(stale, plan)
		}
	}
	if holdsSecret {
		// Deleting a plan that does not exist shows whether we may delete one.
		stale = append(stale, rfs.Plan{Ref: rfs.Ref{Name: secretPreviewPrefix + "probe"}})
	}
	switch err := s.deletePlans(ctx, stale); {
	case !errors.Is(err, rfs.ErrDenied):
		return err
	case holdsSecret:
		return fmt.Errorf("it would hold the values of vars_wo, and you may not delete execution plans: %w", err)
	case len(earlier) >= maxUntidyPreviews:
		return fmt.Errorf("the stack has %d earlier previews, and you may not delete them; a plan by someone who may will tidy them up: %w", len(earlier), err)
	default:
		return nil
	}
}

// deletePlans passes over plans that are in use, or gone.
func (s *Stack) deletePlans(ctx context.Context, plans []rfs.Plan) error {
	for _, plan := range plans {
		if plan.Status.Busy() {
			continue
		}
		if err := s.Client.DeletePlan(ctx, s.Ref, plan.Ref); err != nil && !errors.Is(err, rfs.ErrNotFound) && !isRefusedForStatus(err) {
			return err
		}
	}
	return nil
}

// discard deletes a preview, even after Ctrl-C.
func (s *Stack) discard(ctx context.Context, preview *Preview) error {
	ctx, cancel := rfs.Lingering(ctx, rfs.InterruptGrace)
	defer cancel()
	preview.deleted = true
	if err := s.DeletePlan(ctx, preview.plan); err != nil {
		return fmt.Errorf("the preview %q was not deleted, which the next plan will try again: %s", preview.plan.Name, err.Error())
	}
	return nil
}

// Tidy deletes the previews of the stack that are not in use. A caller who may not see or delete plans has nothing to do.
func (s *Stack) Tidy(ctx context.Context) error {
	previews, err := s.previews(ctx)
	if err == nil {
		err = s.deletePlans(ctx, previews)
	}
	if errors.Is(err, rfs.ErrDenied) {
		return nil
	}
	return err
}
