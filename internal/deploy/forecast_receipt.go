package deploy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// forecastName is that of a forecast's receipt. The variables are no part of it, since the apply knows more of them.
func forecastName(base *rfs.Stack, next *content.Content) string {
	return forecastPrefix + content.ShortHash(fmt.Sprint(RevisionOf(base)), next.TemplateSHA256())
}

// forecastReceipt holds a hash for each resource that a forecast has shown as destroyed.
//
// A later forecast replaces the receipt, and an apply cannot tell which of them its own plan has shown. Each holds all
// that its own inputs can destroy, so they differ for an apply only in resources that have drifted in between.
type forecastReceipt struct {
	// latest is what the last forecast has shown, and unanimous what those before it have shown as well.
	latest, unanimous []string
}

func (k resourceKey) hash() string { return content.ShortHash(k.Address, k.ID)[:12] }

// replaceReceipts withdraws what earlier plans have left, which is not what this one shows.
func (p *planner) replaceReceipts(ctx context.Context, earlier ownPlans) error {
	var receipt forecastReceipt
	for _, key := range p.Preview.Changes.destroyed() {
		receipt.latest = append(receipt.latest, key.hash())
	}
	name := forecastName(p.live, p.Goal.Content)
	needed := len(receipt.latest) > 0 && !p.Goal.Safeguards.Waived
	receipt.unanimous = receipt.latest
	if replaced := earlier.named(name); needed && len(replaced) > 0 {
		before, err := p.readForecastReceipt(ctx, replaced[0].Ref)
		if rfs.UnlessNotFound(err) != nil {
			return errNoReceipt(err)
		}
		noLongerShown := func(hash string) bool { return !slices.Contains(receipt.latest, hash) }
		receipt.unanimous = slices.DeleteFunc(before.unanimous, noLongerShown)
	}
	if err := p.withdraw(ctx, earlier); err != nil {
		return fmt.Errorf("withdrawing the previews of earlier plans: %w", err)
	}
	if !needed {
		return nil
	}
	if _, err := p.createPlan(ctx, name, receiptDescription, receipt.payload()); err != nil {
		return errNoReceipt(err)
	}
	p.Receipted = true
	return nil
}

// shownVariable holds the two lists of a forecastReceipt, with a slash between them.
const shownVariable = "shown"

func (r forecastReceipt) payload() rfs.Payload {
	lists := strings.Join(r.latest, " ") + "/" + strings.Join(r.unanimous, " ")
	return rfs.Payload{
		TemplateBody: receiptTemplate + fmt.Sprintf("\nvariable %q {\n}\n", shownVariable),
		VarsBody:     template.Values{shownVariable: cty.StringVal(lists)}.Encode(),
	}
}

func (s *Stack) readForecastReceipt(ctx context.Context, ref rfs.Ref) (forecastReceipt, error) {
	plan, err := s.Client.Plan(ctx, s.Ref, ref)
	if err != nil {
		return forecastReceipt{}, err
	}
	values, err := content.ParseHeld(plan.Vars)
	lists, found := values[shownVariable]
	if !found || lists.Type() != cty.String {
		return forecastReceipt{}, err
	}
	latest, unanimous, _ := strings.Cut(lists.AsString(), "/")
	return forecastReceipt{strings.Fields(latest), strings.Fields(unanimous)}, nil
}

// vouchesFor returns those of a preview's resources that the plan of this apply is sure to have shown as destroyed.
func (r forecastReceipt) vouchesFor(preview *Preview) (shown []resourceKey) {
	drifted := map[instance]bool{}
	for _, item := range preview.items {
		if item.Drifted {
			drifted[instanceOfItem(item)] = true
		}
	}
	latest, unanimous := countsOf(r.latest), countsOf(r.unanimous)
	for _, change := range preview.Changes.filter(ResourceChange.destroys) {
		left := latest
		if drifted[change.instance] {
			left = unanimous
		}
		if hash := change.key().hash(); left[hash] > 0 {
			left[hash]--
			shown = append(shown, change.key())
		}
	}
	return shown
}
