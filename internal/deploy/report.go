package deploy

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
)

// singleUseLifetime is the age at which a report takes another run's single-use preview for abandoned.
// If it is wrong, that run makes its preview again.
const singleUseLifetime = 10 * time.Minute

// Report is the result of a preview that is made only to be read. It holds no secret.
type Report struct {
	// Changes is what a deployment would do, and Drift what was done to the resources outside RFS. Both have values.
	Changes, Drift Changes
	// Prices is nil if RFS gave none.
	Prices         *rfs.Prices
	TemplateSHA256 string
}

// Report previews content on the stack, or the stack's own if the content has no template. It sets s.Ref.ID.
// It deletes its preview, and touches none that a saved plan may need.
func (s *Stack) Report(ctx context.Context, wanted *content.Content) (report *Report, err error) {
	if err := s.Lint(wanted); err != nil {
		return nil, err
	}
	for range maxPreviewTries {
		report, err = s.reportOnSettled(ctx, wanted)
		disturbed := previewGone(err) || errors.Is(err, ErrChanged) || rfs.RefusedForStatus(err)
		if !disturbed {
			return report, err
		}
	}
	if errors.Is(err, ErrChanged) {
		err = errors.New("someone else changed the stack each time that it was previewed")
	}
	return nil, err
}

func (s *Stack) reportOnSettled(ctx context.Context, wanted *content.Content) (*Report, error) {
	live, err := s.InspectSettled(ctx)
	if err != nil {
		return nil, err
	}
	s.Ref = live.Ref
	next, err := contentToReport(wanted, live)
	if err != nil {
		return nil, err
	}
	if err := s.clearForReport(ctx); err != nil {
		return nil, err
	}
	report, err := s.report(ctx, live, next)
	if err != nil {
		return nil, err
	}
	// What a deployment has done meanwhile would pass for drift.
	return report, s.checkUnchanged(ctx, live.Stack)
}

func contentToReport(wanted *content.Content, live *Snapshot) (next *content.Content, err error) {
	switch {
	case wanted.HasTemplate():
		next, err = wanted.WithHeldSecrets(live.Vars)
	case live.TemplateSHA256 == "":
		return nil, errors.New("the stack has never been deployed, so it cannot be checked for drift")
	default:
		next, err = live.Held().Content()
	}
	if err != nil {
		return nil, fmt.Errorf("%w, so the preview needs the template and all of its variables", err)
	}
	return next, nil
}

// clearForReport deletes what killed runs have left, and refuses a preview that could not be deleted.
func (s *Stack) clearForReport(ctx context.Context) error {
	plans, err := s.ownPlans(ctx)
	if err != nil {
		return err
	}
	abandoned := plans.named(singleUsePrefix).filter(func(plan rfs.Plan) bool {
		return time.Since(plan.CreatedAt) > singleUseLifetime
	})
	err = s.deleteUnlessBusy(ctx, append(abandoned, deletionProbe))
	if errors.Is(err, rfs.ErrDenied) {
		return fmt.Errorf("this preview must not be left in RFS, and you may not delete execution plans: %w", err)
	}
	return err
}

// report makes one preview of next, reads it and deletes it.
func (s *Stack) report(ctx context.Context, live *Snapshot, next *content.Content) (*Report, error) {
	redactor := next.Redactor(live.Vars).And(live.Held().Redactor())
	preview, request := &Preview{}, previewRequest{base: live.Stack, next: next, neverApplied: true}
	if err := s.makePreview(ctx, preview, request, singleUsePrefix); err != nil {
		return nil, redactor.Explain(err)
	}
	preview.Changes = changesIn(preview.items)
	prices, pricingErr := s.estimate(ctx, preview, redactor)
	if err := s.discard(ctx, preview); err != nil {
		return nil, err
	}
	if pricingErr != nil {
		s.warn("No prices for the preview of %s", redactor.Text(pricingErr.Error()))
	}

	// After a failure, the resources may hold the values of another template than the one that RFS shows.
	var deployed *eval.Evaluation
	if live.Status == rfs.DeploymentComplete {
		deployed = live.Held().Evaluate()
	}
	drift := &Preview{Changes: driftIn(preview.items)}
	drift.addValues(deployed, deployed, redactor)
	preview.addValues(deployed, next.Evaluate(), redactor)
	return &Report{
		Changes: preview.Changes, Drift: drift.Changes, Prices: prices, TemplateSHA256: next.TemplateSHA256(),
	}, nil
}

func (s *Stack) estimate(ctx context.Context, preview *Preview, redactor content.Redactor) (*rfs.Prices, error) {
	if preview.Changes.Counts().Added() == 0 {
		return &rfs.Prices{}, nil
	}
	prices, err := s.Client.PlanPrices(ctx, s.Ref, preview.plan)
	if err != nil {
		return nil, err
	}
	for i := range prices.Items {
		prices.Items[i].UnsupportedMessage = redactor.Text(prices.Items[i].UnsupportedMessage)
	}
	return prices, nil
}

// driftIn gives what has happened outside RFS in the form of changes, from what was recorded to what is real.
func driftIn(items []rfs.PlanItem) Changes {
	var drifted []rfs.PlanItem
	for _, item := range items {
		if !item.Drifted {
			continue
		}
		item.Drifted, item.Imported = false, false
		if item.Action != rfs.ActionDelete {
			item.Action = rfs.ActionUpdate // RFS does not document the action of such an item.
		}
		drifted = append(drifted, item)
	}
	return changesIn(drifted)
}
