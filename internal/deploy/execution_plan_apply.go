package deploy

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// ErrPlanSpent refuses a plan whose one deployment can be neither repeated nor continued.
var ErrPlanSpent = errors.New("the execution plan was applied before")

// Approval names an execution plan that someone has reviewed. If it gives the id, the plan's items count as shown.
type Approval struct {
	Plan       rfs.Ref
	Safeguards Safeguards
	// Protected is what the patterns have matched in earlier deployments, as far as that is known.
	Protected Protected
	// Content is what the plan was made from, and nil if that is not known.
	Content *content.Content
}

// CheckPlan tries a plan that has been made on the gate, and warns of patterns that match nothing.
func (s *Stack) CheckPlan(ctx context.Context, base *rfs.Stack, plan *rfs.Plan, approval Approval) error {
	found, err := s.planEvidence(ctx, base, plan, approval)
	if err != nil {
		return err
	}
	_, absent := found.protector.unmatched(found.effect)
	s.warnOfUnmatched(absent)
	return found.check()
}

func (s *Stack) planEvidence(
	ctx context.Context, base *rfs.Stack, plan *rfs.Plan, approval Approval,
) (evidence, error) {
	proposed := proposal{
		safeguards:   approval.Safeguards,
		protected:    approval.Protected,
		base:         base,
		autoRollback: base.Settings.AutoRollback,
	}
	if approval.Content != nil {
		proposed.template = approval.Content.Template
	}
	items, err := s.PlanItems(ctx, plan)
	proposed.unknownBecause = err
	if err == nil {
		proposed.effect = changesIn(items)
	}
	found, err := s.gatherEvidence(ctx, proposed)
	if approval.Plan.ID == "" {
		found.unidentified = true
		return found, err
	}
	return found.asShown(), err
}

// ShowApproved says what applying a plan does, where that can be read.
func (s *Stack) ShowApproved(ctx context.Context, plan rfs.Ref) {
	if items, err := s.readPlan(ctx, plan); err == nil {
		changes := changesIn(items)
		s.warn("Inside %s: "+changes.Summary(), changes.String())
	}
}

// ApplyApprovedPlan sees a plan through. It applies one that is available, and continues one whose deployment failed.
func (s *Stack) ApplyApprovedPlan(ctx context.Context, approval Approval) (*Snapshot, error) {
	switch made, err := s.AwaitPlan(ctx, approval.Plan); {
	case errors.Is(err, errPlanFailed):
		return nil, content.NewRedactor(nil, made.Vars).Error(err)
	case err != nil:
		return nil, err
	}
	before, err := s.InspectSettled(ctx)
	if err != nil {
		return nil, err
	}
	s.Ref = before.Ref
	// Read again, since the run that was waited for may have been this plan's.
	plan, err := s.Client.Plan(ctx, s.Ref, approval.Plan)
	if err != nil {
		return nil, err
	}
	if done, err := s.Runs(ctx, before.Stack, plan); done || err != nil {
		return before, err
	}
	appliedBefore := plan.Status != rfs.PlanAvailable
	if appliedBefore {
		switch failedLast, err := s.failedOn(ctx, before, plan, approval); {
		case err != nil:
			return nil, err
		case !failedLast:
			return nil, fmt.Errorf("%w, and the stack, which is %s, is not known to run it now; make a new plan",
				ErrPlanSpent, before.Status)
		}
	}

	found, err := s.planEvidence(ctx, before.Stack, plan, approval)
	if err != nil {
		return nil, err
	}
	if appliedBefore {
		return s.continueFrom(ctx, before, approval, found.shown)
	}
	d := &deployment{
		before:   before.Stack,
		call:     call{operation: applyPlan, plan: plan.Ref},
		evidence: found,
		goodEnd:  rfs.DeploymentComplete,
		stamp:    stampOf(plan.Vars),
		content:  approval.Content,
		redactor: content.NewRedactor(nil, plan.Vars).And(before.Held().Redactor()),
	}
	if approval.Content != nil {
		d.redactor = approval.Content.Redactor(before.Vars, plan.Vars)
	}
	return s.run(ctx, d)
}

// Runs reports whether the stack's latest deployment is known to have been the plan's, and to have succeeded.
func (s *Stack) Runs(ctx context.Context, stack *rfs.Stack, plan *rfs.Plan) (bool, error) {
	stamp := stampOf(plan.Vars)
	bothEnded := plan.Status == rfs.PlanApplied && stack.Status == rfs.DeploymentComplete
	if !bothEnded || stampOf(stack.Vars) != stamp {
		return false, nil
	}
	if stamp != "" {
		return true, nil
	}
	// Without stamps, the plan's run must be the only one since it was applied.
	events, err := s.eventsOfApplying(ctx, plan)
	succeededAlone := runsIn(events) == 1 && successesIn(events) == 1 && !hasFailed(events)
	return succeededAlone && reflect.DeepEqual(stack.Vars, plan.Vars), err
}
