package deploy

import (
	"context"
	"errors"
	"fmt"
)

// forecast plans a deployment with inputs that are not known yet. Its preview holds all that may change.
func (p *planner) forecast(ctx context.Context) error {
	if err := p.readLive(ctx); err != nil {
		return err
	}
	deployed := p.startReadingDeployed(ctx)
	preview, earlier, err := p.makeForecast(ctx)
	switch {
	case errors.Is(err, ErrChanged), errors.Is(err, context.Canceled):
		return err
	case err != nil:
		p.withoutPreview(ctx, fmt.Sprintf("%s, and no forecast could be made: %s", p.Reason, err))
		return nil
	}
	switch err := p.tryGate(ctx, preview.Changes); {
	case errors.Is(err, ErrProtected):
		return fmt.Errorf("%w. This is a forecast, since %s. If they will turn out harmless, "+
			"first apply what they come from, with -target", err, p.Reason)
	case err != nil:
		return err
	}
	if err := p.setPreview(preview, deployed); err != nil {
		return err
	}
	p.IsForecast = true

	if err := p.replaceReceipts(ctx, earlier); err != nil {
		return err
	}
	const caveat = "Some of the stack's inputs are not known until apply. The apply may do less than this, " +
		"and stops if it would destroy more."
	p.warn("Forecast for %s: at most "+preview.Changes.Summary(), joinParagraphs(preview.Changes.String(), caveat))
	return nil
}

// makeForecast reads the forecast and deletes it. It also returns the previews and receipts that the stack had before.
func (p *planner) makeForecast(ctx context.Context) (*Preview, ownPlans, error) {
	next, _, err := p.resolveOn(p.Goal.Content, p.state, p.live)
	if err != nil {
		return nil, nil, err
	}
	forecast, err := next.Forecast()
	if err != nil {
		return nil, nil, err
	}
	preview, earlier, err := p.preview(ctx, previewRequest{base: p.live, next: forecast, neverApplied: true})
	if err != nil {
		return nil, nil, next.Redactor().Error(err)
	}
	return preview, earlier, p.discard(ctx, preview)
}
