package deploy

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// deployDirectly deploys without an execution plan, so nothing expires the request.
func (a *applier) deployDirectly(ctx context.Context, base *rfs.Stack, next *content.Content, e evidence) error {
	payload, err := a.stampedPayload(ctx, next, base)
	if err != nil {
		return err
	}
	a.applied = rfs.Ref{}
	a.End, err = a.run(ctx, deploymentOf(base, next, call{operation: deployStack, payload: payload}, e))
	if errors.Is(err, rfs.ErrUnconfirmed) {
		a.Record.InFlightUntil = time.Now().Add(rfs.ArrivalTimeout)
	}
	return err
}

// deployPreviewed applies the planned preview, or a new one if there is none that RFS would still apply.
func (a *applier) deployPreviewed(ctx context.Context, base *rfs.Stack, next *content.Content, planned *Preview) error {
	mayStillApply := planned != nil && !planned.deleted && planned.base == RevisionOf(base)
	if mayStillApply {
		err := a.applyPreview(ctx, base, next, planned)
		unusable := previewGone(err) || errors.Is(err, rfs.ErrPlanExpired)
		if !unusable || mayBeRunning(err) {
			return err
		}
	}
	preview, _, err := a.preview(ctx, previewRequest{base: base, next: next, prefix: sparePrefix})
	switch {
	case errors.Is(err, ErrChanged), errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, errPlanFailed):
		return fmt.Errorf("nothing was deployed, because %w", err)
	case err != nil:
		return a.deployDirectly(ctx, base, next, unknownEffect(err, a.goal.Safeguards))
	}
	err = a.applyPreview(ctx, base, next, preview)
	if next.HasSecrets() && !mayBeRunning(err) {
		err = errors.Join(err, a.discard(ctx, preview))
	}
	return err
}

func (a *applier) applyPreview(ctx context.Context, base *rfs.Stack, next *content.Content, preview *Preview) error {
	// A new preview could rest on someone else's deployment, if that ended just before it was made.
	if !preview.reused {
		if err := a.checkUnchanged(ctx, base); err != nil {
			return err
		}
	}
	reviewed := a.plan.Preview
	if reviewed != nil && !preview.Changes.sameActions(reviewed.Changes) {
		return errNotAsReviewed("a setting or a resource has changed", preview.Changes)
	}
	found, err := a.gatherEvidence(ctx, proposal{
		effect:       preview.Changes,
		template:     next.Template,
		safeguards:   a.goal.Safeguards,
		protected:    a.Record.Protected,
		madeMoves:    a.Record.MadeMoves,
		base:         base,
		autoRollback: base.Settings.AutoRollback,
	})
	if err != nil {
		return err
	}
	found.shown = a.plan.shown
	a.Changes, a.ReceiptID, a.Record.Protected = preview.Changes, a.plan.receiptID, found.protector.protected

	a.applied = preview.plan
	a.End, err = a.run(ctx, deploymentOf(base, next, call{operation: applyPlan, plan: preview.plan}, found))
	// RFS may refuse a plan that changes no resource, though outputs and variables must still change.
	forbidden := rfs.RefusedForStatus(err) && !errors.Is(err, rfs.ErrPlanExpired)
	refused := forbidden || errors.Is(err, rfs.ErrInvalid)
	emptyPlanRefused := refused && a.End == nil && len(preview.Changes) == 0
	switch {
	case !emptyPlanRefused || mayBeRunning(err):
		return err
	case preview.reused:
		// A deployment plans afresh, and resources may have drifted since this preview.
		return rfs.ErrPlanExpired
	default:
		return a.deployDirectly(ctx, base, next, found)
	}
}
