package deploy

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// review previews a deployment, tries it on the gate and shows it.
func (p *planner) review(ctx context.Context, next *content.Content) error {
	deployed := p.startReadingDeployed(ctx)
	preview, earlier, err := p.previewOnce(ctx, next)
	if err != nil {
		newAgencies := !maps.Equal(p.Goal.Settings.Agencies, p.state.Settings.Agencies)
		if failsPlan(err, p.Decision, p.refreshed, newAgencies) {
			return p.failure(err)
		}
		p.withoutPreview(ctx, err.Error())
		return nil
	}
	about := subjectOf(p.live, next)
	if err := p.checkNotOutdated(ctx, about, preview, earlier); err != nil {
		return err
	}
	if p.Step == CheckDrift && !preview.drifted() {
		p.Step = Keep
		p.withdrawPreviewsOf(ctx, about) // The apply must not take an earlier check's drift for this plan's.
		return p.keep(ctx)
	}
	if p.Step == CheckDrift {
		p.Decision = Decision{Deploy, Drifted}
	}

	if err := p.tryGate(ctx, preview.Changes); err != nil {
		return err
	}
	if err := p.setPreview(preview, deployed); err != nil {
		return err
	}
	if err := p.exchangeReceipt(ctx, receiptName(about, preview.Changes), earlier); err != nil {
		return err
	}
	p.show()
	return nil
}

// tryGate refuses at plan what the gate would refuse at apply, although the plan has shown it.
func (p *planner) tryGate(ctx context.Context, effect Changes) error {
	found, err := p.gatherEvidence(ctx, proposal{
		effect:       effect,
		template:     p.Goal.Content.Template,
		safeguards:   p.Goal.Safeguards,
		protected:    p.state.Record.Protected,
		madeMoves:    p.state.Record.MadeMoves,
		base:         p.live,
		autoRollback: p.Goal.Settings.AutoRollback,
	})
	if err != nil {
		return err
	}
	_, absent := found.protector.unmatched(effect)
	p.warnOfUnmatched(absent)
	return found.asShown().check()
}

// previewOnce leaves no preview with a secret behind.
func (p *planner) previewOnce(ctx context.Context, next *content.Content) (*Preview, ownPlans, error) {
	request := previewRequest{base: p.live, next: next, prefix: shownPrefix, priced: p.refreshed}
	if !p.refreshed {
		request.prefix, request.reuse = sparePrefix, true
	}
	preview, earlier, err := p.preview(ctx, request)
	if err == nil && next.HasSecrets() {
		err = p.discard(ctx, preview)
	}
	// This one may stand in for a reviewed one. If they differ because the stack has changed, that is the thing to say.
	if err == nil && !p.refreshed && !preview.reused {
		err = p.checkUnchanged(ctx, p.live)
	}
	return preview, earlier, err
}

// failsPlan says whether the lack of a preview fails a plan. If not, the plan warns, and the gate has the last word.
func failsPlan(err error, decision Decision, refreshed, newAgencies bool) bool {
	rejected := errors.Is(err, errPlanFailed) || errors.Is(err, rfs.ErrInvalid)
	alwaysFails := errors.Is(err, ErrChanged) || errors.Is(err, context.Canceled) || errors.Is(err, errIncompletePlan)
	switch {
	case decision.Step == CheckDrift, alwaysFails:
		return true
	case rejected:
		// RFS has planned with the old agencies, which may be what this change repairs.
		return decision.Reason == NewContent && !newAgencies
	case errors.Is(err, rfs.ErrForbidden):
		return false
	default:
		// During an apply, a timeout or passing failure would make the plan contradict the saved one.
		return !refreshed
	}
}

// checkNotOutdated stops an apply whose plan has shown something else for the same configuration. Terraform would stop
// it too, but would blame the provider.
func (p *planner) checkNotOutdated(ctx context.Context, about subject, preview *Preview, earlier ownPlans) error {
	shown := earlier.named(shownPrefix+about.inputs, receiptPrefix+about.inputs)
	same := shown.named(shownPrefix+about.String(), receiptName(about, preview.Changes))
	if p.refreshed || len(shown) == 0 || len(same) > 0 {
		return nil
	}
	// This may also be a plan with -refresh=false, which must get through when it is tried again.
	if p.withdraw(ctx, shown) != nil {
		return nil //nolint:nilerr // Terraform's own check is left.
	}
	return errNotAsReviewed("a file, a link or a resource has changed since the last plan", preview.Changes)
}

func errNotAsReviewed(cause string, now Changes) error {
	effect := now.Summary()
	if len(now) > 0 {
		effect += ":\n\n" + now.String()
	}
	return fmt.Errorf("nothing was deployed, because %s, so it would no longer do what was reviewed. "+
		"It would now be %s\n\nMake a new plan and review it", cause, effect)
}

// exchangeReceipt leaves the receipt in a plan, and looks for it in an apply. A preview that is kept in RFS and
// destroys nothing needs none.
func (p *planner) exchangeReceipt(ctx context.Context, name string, earlier ownPlans) error {
	destroys := len(p.Preview.Changes.destroyed()) > 0 && !p.Goal.Safeguards.Waived
	needsReceipt := destroys || p.Preview.deleted
	switch {
	case !p.refreshed && destroys:
		return p.findReceipt(ctx, name, earlier)
	case !p.refreshed, !needsReceipt:
		return nil
	}
	if err := p.leaveReceipt(ctx, name); err != nil && destroys {
		return errNoReceipt(err)
	}
	p.Receipted = destroys
	return nil
}

// findReceipt prefers the receipt of these very changes to that of a forecast.
func (p *planner) findReceipt(ctx context.Context, name string, earlier ownPlans) error {
	destroyed := p.Preview.Changes.destroyed()
	if exact := earlier.named(name); len(exact) > 0 {
		p.Receipted, p.receiptID, p.shown = true, exact[0].ID, destroyed
	} else if forecast := earlier.named(forecastName(p.live, p.Goal.Content)); len(forecast) > 0 {
		receipt, err := p.readForecastReceipt(ctx, forecast[0].Ref)
		if err != nil {
			return err
		}
		p.Receipted, p.receiptID, p.shown = true, forecast[0].ID, receipt.vouchesFor(p.Preview)
	}
	return nil
}

func (p *planner) show() {
	changes := p.Preview.Changes
	summary, paragraphs := changes.Summary(), []string{changes.String()}
	switch {
	case p.Reason != NewContent:
		paragraphs = append(paragraphs, "The stack is deployed because "+string(p.Reason)+".")
	case len(changes) == 0:
		summary = "only outputs, variables or the template's text change"
	}
	if p.Preview.prices != "" {
		paragraphs = append(paragraphs, p.Preview.prices)
	}
	unreceipted := len(changes.destroyed()) > 0 && !p.Receipted && !p.Goal.Safeguards.Waived
	if unreceipted {
		paragraphs = append(paragraphs,
			"Only a plan with a refresh and with a preview can lead to an apply that destroys these.")
	}
	if mayBeUnreviewed := !p.refreshed && (p.Receipted || !p.Preview.reused); mayBeUnreviewed {
		paragraphs = append(paragraphs, `If a saved plan showed something else, Terraform stops with `+
			`"inconsistent final plan" before anything is deployed. In that case, make a new plan.`)
	}
	p.warn("Inside %s: "+summary, joinParagraphs(paragraphs...))
}

// withoutPreview plans a deployment whose effect is not known, and says why.
func (p *planner) withoutPreview(ctx context.Context, reason string) {
	p.warnOfUnmatched(p.Goal.Safeguards.Protection.absentFrom(p.Goal.Content.Template))
	if !p.Goal.HasTemplate || !p.Goal.previews() {
		return
	}
	if p.refreshed && ctx.Err() == nil {
		p.tidy(ctx) // What earlier plans have shown is not what this one shows.
	}
	consequence := "The apply will make a preview, and stop if that deletes or replaces anything."
	if p.Goal.Safeguards.Waived {
		consequence = "The apply will make a preview, and stop if that deletes or replaces a protected resource."
	}
	p.warn("No preview inside %s", "The stack may be redeployed, and this plan cannot show what that changes: "+
		reason+"\n\n"+consequence+" That does not hold if Terraform plans to replace the whole stack.")
}
