package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/google/uuid"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// maxPreviewTries allows for someone else's tidying, which may take a preview away before it has been read.
const maxPreviewTries = 4

// Preview is what deploying some content would do, according to an execution plan.
type Preview struct {
	Changes Changes

	plan  rfs.Ref
	base  Revision
	items []rfs.PlanItem
	// prices says what the added resources cost, or why that is not known.
	prices string
	// reused means that an earlier run made it, and deleted that it is gone from RFS.
	reused, deleted bool
}

// drifted reports whether resources were changed outside RFS in a way that the deployment would undo.
func (p *Preview) drifted() bool {
	return len(p.Changes) > 0 && slices.ContainsFunc(p.items, func(item rfs.PlanItem) bool { return item.Drifted })
}

// previewRequest asks what deploying next on the settled stack base would do.
type previewRequest struct {
	base *rfs.Stack
	next *content.Content
	// prefix is shownPrefix or sparePrefix, and reuse lets an earlier preview of the same serve.
	prefix string
	reuse  bool
	// neverApplied is for a forecast or a report, and priced asks for the price of what is added.
	neverApplied, priced bool
}

// singleUse reports whether the preview must not outlast its run.
func (r previewRequest) singleUse() bool { return r.neverApplied || r.next.HasSecrets() }

// preview also returns the previews and receipts that the stack had before.
func (s *Stack) preview(ctx context.Context, request previewRequest) (preview *Preview, earlier ownPlans, err error) {
	for range maxPreviewTries {
		if earlier, err = s.ownPlans(ctx); err != nil {
			break
		}
		if preview, err = s.obtainPreview(ctx, request, earlier); !errors.Is(err, rfs.ErrNotFound) {
			break
		}
		request.reuse = false
	}
	switch {
	case err == nil:
		return preview, earlier, nil
	case errors.Is(err, rfs.ErrNotFound), rfs.RefusedForStatus(err):
		changed, readErr := s.changesWithin(ctx, request.base, statusLag)
		if changed || errors.Is(readErr, rfs.StackGone) {
			return nil, nil, ErrChanged
		}
	}
	return nil, nil, request.next.Redactor(request.base.Vars).Explain(err)
}

// previewGone reports whether a request has failed because someone has deleted its preview.
func previewGone(err error) bool {
	return errors.Is(err, rfs.ErrNotFound) && !errors.Is(err, rfs.StackGone)
}

// obtainPreview makes a preview, or reuses one of the same subject if it is asked to or has no room for another.
func (s *Stack) obtainPreview(ctx context.Context, request previewRequest, earlier ownPlans) (*Preview, error) {
	base, next := request.base, request.next
	about := subjectOf(base, next).String()
	isAvailable := func(plan rfs.Plan) bool { return plan.Status == rfs.PlanAvailable }
	same := earlier.named(shownPrefix+about, sparePrefix+about).filter(isAvailable)
	preview := &Preview{base: RevisionOf(base), reused: request.reuse && len(same) > 0}

	var err error
	if !preview.reused {
		err = s.makeRoom(ctx, earlier, request.singleUse())
		preview.reused = err != nil && len(same) > 0
	}
	switch {
	case preview.reused:
		preview.plan = same[0].Ref
		preview.items, err = s.readPlan(ctx, preview.plan)
	case err == nil && request.singleUse():
		err = s.makePreview(ctx, preview, request, singleUsePrefix)
	case err == nil:
		err = s.makePreview(ctx, preview, request, request.prefix+about)
	}
	preview.Changes = changesIn(preview.items)
	return preview, err
}

func (s *Stack) makePreview(ctx context.Context, preview *Preview, request previewRequest, prefix string) (err error) {
	var plan *rfs.Plan
	preview.plan, err = s.startPlan(ctx, request.base, prefix+uuid.NewString()[:8], previewDescription, request.next)
	if err == nil {
		plan, err = s.AwaitPlan(ctx, preview.plan)
	}
	if err == nil {
		var pricing sync.WaitGroup
		if request.priced && plan.Summary.Add > 0 {
			pricing.Go(func() { preview.prices = s.price(ctx, plan.Ref, request.next.Redactor(plan.Vars)) })
		}
		preview.items, err = s.PlanItems(ctx, plan)
		pricing.Wait()
	}
	if err == nil {
		return nil
	}
	if plan != nil {
		// Only now does RFS show the variables of a link that we cannot read.
		err = request.next.Redactor(plan.Vars).Error(err)
	}
	mayExist := preview.plan.ID != "" || errors.Is(err, rfs.ErrMayExist)
	switch {
	case mayExist && request.singleUse():
		return errors.Join(err, s.discard(ctx, preview))
	case errors.Is(err, errPlanFailed):
		_ = s.discard(ctx, preview) // It holds no secret, and a later plan tidies up.
	}
	return err
}

// discard deletes a preview, even after Ctrl-C.
func (s *Stack) discard(ctx context.Context, preview *Preview) error {
	ctx, cancel := rfs.WithGrace(ctx, rfs.InterruptGrace)
	defer cancel()
	preview.deleted = true
	if err := s.DeletePlan(ctx, preview.plan); err != nil {
		return fmt.Errorf("the preview %q was not deleted, which the next plan will try again: %s",
			preview.plan.Name, err.Error())
	}
	return nil
}
