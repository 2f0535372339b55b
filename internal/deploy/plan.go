package deploy

import (
	"context"
	"errors"
	"fmt"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
)

// Plan is what is to become of a stack that exists. Its step is Keep, Deploy or Defer.
type Plan struct {
	Decision

	// Preview is nil if there is none. A forecast holds all that may change, of which the apply may do less.
	Preview    *Preview
	IsForecast bool
	// Receipted means that the preview destroys resources, and that a receipt vouches for a plan's having shown some.
	Receipted bool
	// Outputs says what stays of the outputs. It is nil if nothing is known to.
	Outputs *eval.Update

	// Goal is what was planned for, with its content as it was read then.
	Goal Goal

	// These come from the receipt, which only the plan that is made during an apply looks for.
	receiptID string
	shown     []resourceKey
}

// planner makes one Plan.
type planner struct {
	*Stack
	*Plan

	state State
	// refreshed is true only in "terraform plan". Without it, this is either an apply or a plan with -refresh=false.
	refreshed bool
	live      *rfs.Stack
}

// Refreshed is what the refresh before a plan has found.
type Refreshed struct {
	// Live is nil if a listing has shown the stack unchanged.
	Live *rfs.Stack
}

// Plan decides what becomes of the stack, and previews a deployment. Terraform asks once when it plans, and again just
// before it applies, and both times must come to the same result. refreshed is nil if this run has made no refresh.
func (s *Stack) Plan(ctx context.Context, state State, goal Goal, refreshed *Refreshed) (*Plan, error) {
	p := &planner{Stack: s, Plan: &Plan{Goal: goal}, state: state}
	if refreshed != nil {
		p.refreshed, p.live = true, refreshed.Live
	}
	facts, err := p.facts(ctx)
	if err != nil {
		return nil, err
	}
	hasSecrets := goal.Content.HasSecrets() || len(state.Record.SecretNames) > 0
	if p.refreshed && hasSecrets && !state.Status.Busy() {
		s.removeSecretPreviews(ctx)
	}
	p.Decision = Decide(facts)
	awaitsValues := p.Step == Defer && p.Reason != Busy
	if p.Step == Deploy || awaitsValues {
		if err := s.Lint(goal.Content); err != nil {
			// The provider shows InputErrors one by one, which would lose the advice that failure adds.
			return nil, p.failure(errors.New(err.Error()))
		}
	}
	switch p.Step {
	case Keep:
		err = p.keep(ctx)
	case Defer:
		canForecast := goal.OnlyVariablesUnknown && goal.previews() && facts.Reachable
		if p.Reason == InputsUnknown && canForecast {
			err = p.forecast(ctx)
		} else {
			p.withoutPreview(ctx, string(p.Reason)+".")
		}
	case Deploy, CheckDrift:
		err = p.deploy(ctx)
	}
	if err == nil && p.refreshed && goal.addsSafeguards(state) {
		err = p.noteUnapplied(ctx)
	}
	return p.Plan, err
}

// Lint refuses content that RFS would, and warns of what it is said to refuse.
func (s *Stack) Lint(wanted *content.Content) error {
	warnings, err := wanted.Lint()
	if len(warnings) > 0 {
		s.warn("RFS may refuse the template of %s", warnings.Error())
	}
	return err
}

func (p *planner) facts(ctx context.Context) (Facts, error) {
	facts := factsOf(p.state, p.Goal, p.Client != nil)
	if !facts.HasTemplate || !facts.InputsKnown || facts.Status.Busy() {
		return facts, nil
	}
	wanted, recorded := p.Goal.Content, p.state.recorded()
	switch {
	case !wanted.SameTemplate(recorded):
		facts.ContentDiffers = true
	case wanted.SpeltAs(recorded):
		facts.ContentDiffers = false
	case !facts.Reachable:
		facts.ContentDiffers = true
	default:
		if err := p.readLive(ctx); err != nil {
			return facts, err
		}
		facts.ContentDiffers = !wanted.SameVariables(recorded, p.live.Vars)
	}
	return facts, nil
}

// readLive reads the stack unless it has just been refreshed, since someone may have changed it.
func (p *planner) readLive(ctx context.Context) (err error) {
	if p.live == nil {
		p.live, err = p.readUnchanged(ctx, p.state)
	}
	return err
}

// noteUnapplied leaves the receipt that tells a destroy of new safeguards. Terraform does not show a destroy the
// configuration, but makes an ordinary plan just before it.
func (p *planner) noteUnapplied(ctx context.Context) error {
	err := p.readLive(ctx)
	if err == nil && p.live.Status.Busy() {
		_, err = p.Settled(ctx) // A busy stack takes no receipt.
	}
	if err == nil {
		err = p.leaveReceipt(ctx, unappliedName(p.state.Safeguards, p.live))
	}
	if err == nil || errors.Is(err, rfs.ErrDenied) || errors.Is(err, rfs.StackGone) {
		return nil // A caller who may only read must still be able to plan.
	}
	return fmt.Errorf("the plan cannot leave the receipt that stops a destroy "+
		"until its new safeguards are applied: %w", err)
}

func (p *planner) keep(ctx context.Context) error {
	if p.Reason == HalfDeleted {
		p.warn("The %s is half deleted", "Its deletion has failed, and this plan does not deploy it again. "+
			"Destroy it to finish. To restore its resources, apply with nothing else changed and "+
			"retain_all_resources off.")
	}
	p.warnOfUnmanagedContent(p.Goal)

	protection, protected := p.Goal.Safeguards.Protection, p.state.Record.Protected
	if protected.covers(protection) || !p.refreshed {
		return nil
	}
	resources, err := p.Resources(ctx)
	if err != nil {
		p.warn("Cannot check the protected_resources of %s", err.Error())
		return nil // A deployment or deletion checks again.
	}
	protector := protection.protector(protected, resources, movesOf(p.Goal.Content.Template))
	_, absent := protector.unmatched(nil)
	p.warnOfUnmatched(absent)
	return protector.checkPatterns(nil)
}

func (s *Stack) warnOfUnmanagedContent(goal Goal) {
	if !goal.HasTemplate && len(goal.Safeguards.Protection) > 0 {
		s.warn("The protected_resources of %s cover only its deletion", "The stack has no template, "+
			"so something else deploys it. Set protected_resources on the rfs_execution_plan as well.")
	}
}

func (p *planner) deploy(ctx context.Context) error {
	if err := p.readLive(ctx); err != nil {
		return err
	}
	next, secrets, err := p.resolveOn(p.Goal.Content, p.state, p.live)
	if err != nil {
		return p.failure(err)
	}
	if p.Goal.previews() {
		err = p.review(ctx, next)
	}
	if p.Step == Deploy {
		p.warnOfResent(secrets.Resent)
	}
	return err
}

func (s *Stack) warnOfResent(names []string) {
	if len(names) > 0 {
		s.warn("Secrets of %s are sent as given",
			fmt.Sprintf("It is not certain what the stack holds for %q, so this deployment "+
				"sends the value in vars_wo, whether or not vars_wo_version has changed.", names))
	}
}

// failure words an error that fails the plan. "terraform destroy" makes this plan first, so it says how to get past.
func (p *planner) failure(err error) error {
	if errors.Is(err, ErrChanged) || errors.Is(err, context.Canceled) {
		return err
	}
	if p.Step == CheckDrift {
		err = fmt.Errorf("detect_drift is set, and the stack cannot be checked for drift: %w", err)
	}
	if !p.refreshed {
		return err
	}
	return fmt.Errorf("%w\n\nTo destroy the stack all the same, run terraform destroy -refresh=false", err)
}
