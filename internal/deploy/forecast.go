package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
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
	if err := p.tryGate(ctx, preview.Changes); errors.Is(err, ErrProtected) {
		return fmt.Errorf("%w. This is a forecast, since %s. If they will turn out harmless, first apply what they come from, with -target", err, p.Reason)
	} else if err != nil {
		return err
	}
	if err := p.adopt(preview, deployed); err != nil {
		return err
	}
	p.IsForecast = true

	// What earlier plans have shown is not what this one shows.
	if err := p.withdraw(ctx, earlier); err != nil {
		return fmt.Errorf("withdrawing the previews of earlier plans: %w", err)
	}
	if destroyed := preview.Changes.destroyed(); len(destroyed) > 0 && !p.Goal.Safeguards.Waived {
		if err := p.leaveForecastReceipt(ctx, forecastName(p.live, p.Goal.Content), destroyed); err != nil {
			return errNoReceipt(err)
		}
		p.Receipted = true
	}
	p.warn("Forecast for %s: at most "+preview.Changes.Summary(), strings.TrimLeft(preview.Changes.String()+"\n\n", "\n")+
		"Some of the stack's inputs are not known until apply. The apply may do less than this, and stops if it would destroy more.")
	return nil
}

// makeForecast leaves none behind.
func (p *planner) makeForecast(ctx context.Context) (*Preview, ownPlans, error) {
	next, _, err := p.onTop(p.Goal.Content, p.state, p.live)
	if err != nil {
		return nil, nil, err
	}
	forecast, err := next.Forecast()
	if err != nil {
		return nil, nil, err
	}
	preview, earlier, err := p.preview(ctx, previewRequest{base: p.live, next: forecast, isForecast: true})
	if err != nil {
		return nil, nil, next.Redactor().Error(err)
	}
	return preview, earlier, p.discard(ctx, preview)
}

// forecastName is that of the receipt for a forecast. The variables are no part of it, since the apply knows more of them.
func forecastName(base *rfs.Stack, next *content.Content) string {
	return forecastPrefix + content.ShortHash(fmt.Sprint(RevisionOf(base)), next.TemplateSHA256())
}

// shownVariable holds, in the receipt for a forecast, a hash for each resource that it has shown as destroyed.
const shownVariable = "shown"

func (k resourceKey) hash() string { return content.ShortHash(k.Address, k.ID)[:12] }

func (s *Stack) leaveForecastReceipt(ctx context.Context, name string, shown []resourceKey) error {
	hashes := make([]string, len(shown))
	for i, key := range shown {
		hashes[i] = key.hash()
	}
	values := template.Values{shownVariable: cty.StringVal(strings.Join(hashes, " "))}
	payload := rfs.Payload{TemplateBody: receiptTemplate + fmt.Sprintf("\nvariable %q {\n}\n", shownVariable), VarsBody: values.Encode()}
	_, err := s.createPlan(ctx, name, receiptDescription, payload)
	return err
}

// shownByForecast returns those of the keys that the receipt for a forecast vouches for.
func (s *Stack) shownByForecast(ctx context.Context, receipt rfs.Ref, keys []resourceKey) ([]resourceKey, error) {
	plan, err := s.Client.Plan(ctx, s.Ref, receipt)
	if err != nil {
		return nil, err
	}
	values, err := content.ParseHeld(plan.Vars)
	shown := map[string]int{}
	if hashes, found := values[shownVariable]; found && hashes.Type() == cty.String {
		for hash := range strings.FieldsSeq(hashes.AsString()) {
			shown[hash]++
		}
	}
	return slices.DeleteFunc(slices.Clone(keys), func(key resourceKey) bool {
		shown[key.hash()]--
		return shown[key.hash()] < 0
	}), err
}
