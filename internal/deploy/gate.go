package deploy

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// The gate's refusals.
var (
	ErrProtected = errors.New("protected_resources forbids this")
	ErrNotShown  = errors.New("that would destroy resources which the plan is not known to have shown")
)

// operation is a request to RFS that can destroy resources.
type operation int

const (
	deployStack operation = iota
	applyPlan
	continueDeployment
	continueRollback
	deleteStack
)

// call is an operation with its arguments.
type call struct {
	operation
	payload rfs.Payload // of deployStack
	plan    rfs.Ref     // of applyPlan
	retain  bool        // of deleteStack
}

// gate is the only way to make a call that can destroy resources. It makes the call at most once, on the settled
// stack before, and only if the evidence clears it. The deployment has no id if the reply was lost.
func (s *Stack) gate(ctx context.Context, before *rfs.Stack, c call, e evidence) (accepted rfs.Deployment, err error) {
	if err := e.check(); err != nil {
		return accepted, err
	}
	unique := c.operation == applyPlan // RFS applies a plan only once.
	err = s.sendOnce(ctx, before, unique, func(ctx context.Context) (err error) {
		switch c.operation {
		case deployStack:
			accepted, err = s.Client.DeployStack(ctx, s.Ref, c.payload)
		case applyPlan:
			accepted, err = s.Client.ApplyPlan(ctx, s.Ref, c.plan)
		case continueDeployment:
			accepted, err = s.Client.ContinueDeployment(ctx, s.Ref)
		case continueRollback:
			accepted, err = s.Client.ContinueRollback(ctx, s.Ref)
		case deleteStack:
			err = s.Client.DeleteStack(ctx, s.Ref, c.retain)
		}
		return err
	})
	return accepted, err
}

// evidence is all that the gate goes by. The zero value clears nothing.
type evidence struct {
	// effect is what the call would do. It is nil if that is not known, and unknownBecause may then say why.
	effect         Changes
	unknownBecause error
	// shown holds the keys of the resources that the plan named as deleted or replaced.
	shown []resourceKey
	// waived lets the call destroy what was not shown. It does not lift protection.
	waived    bool
	protector protector
	// movedUnderRollback names the resources that the call moves although RFS would roll a failure back.
	movedUnderRollback []string
	// These only choose the words: the call is a deletion, or applies an execution plan that was named without its id.
	deletion, unidentified bool
}

// check is the rule of the gate: a resource is destroyed only if the plan named it and no pattern protects it.
func (e evidence) check() error {
	if e.effect == nil {
		return e.checkUnknownEffect()
	}
	if err := e.protector.checkPatterns(e.effect); err != nil {
		return err
	}
	if threatened := e.effect.filter(e.protector.threatens); len(threatened) > 0 {
		return e.protectedError(threatened)
	}
	if len(e.movedUnderRollback) > 0 {
		return fmt.Errorf("this deployment moves resources, and if it failed, the automatic rollback would "+
			"delete them:\n\n  %s\n\nSet enable_auto_rollback = false for the deployment that moves them",
			strings.Join(e.movedUnderRollback, "\n  "))
	}
	if e.waived {
		return nil
	}
	if unknown := e.effect.filter(ResourceChange.hasUnknownAction); len(unknown) > 0 {
		return fmt.Errorf("%s, because RFS plans an action that this provider does not know:\n\n%s\n\n%s",
			e.stopped(), unknown, waiverAdvice)
	}
	if unshown := e.effect.destroyedBeyond(e.shown); len(unshown) > 0 {
		return fmt.Errorf("%s, because %w:\n\n%s\n\n%s", e.stopped(), ErrNotShown, unshown, e.replanAdvice())
	}
	return nil
}

const waiverAdvice = "To go on without this check, set preview_changes = false"

func (e evidence) checkUnknownEffect() error {
	reason := e.unknownBecause
	if reason == nil {
		reason = errors.New("there is no preview")
	}
	switch {
	case len(e.protector.patterns) > 0:
		return fmt.Errorf("%s, because protected_resources cannot be checked: %w", e.stopped(), reason)
	case !e.waived:
		return fmt.Errorf("%s, because it is not known what that would destroy: %w\n\n%s",
			e.stopped(), reason, waiverAdvice)
	default:
		return nil
	}
}

func (e evidence) replanAdvice() string {
	const advice = "Make a new plan, with a refresh, and review it"
	switch {
	case e.deletion:
		return advice
	case e.unidentified:
		return "Another plan may take the name of one that was reviewed. Review this one, " +
			"and give its id as execution_plan_id"
	default:
		return advice + ". If that plan has no preview either, its warning says why: make the stack's inputs known, " +
			"plan with the right to make execution plans, or set preview_changes = false"
	}
}

func (e evidence) stopped() string {
	if e.deletion {
		return "nothing was deleted"
	}
	return "nothing was deployed"
}

func (e evidence) protectedError(threatened Changes) error {
	if e.deletion {
		return fmt.Errorf("%w deletion of the stack, which would delete:\n\n%s\n\n"+
			"If that is intended, first apply a change that takes them out of protected_resources, "+
			"or that sets retain_all_resources%s", ErrProtected, threatened, e.protector.movedNote(threatened))
	}
	return fmt.Errorf("%w deployment, which would delete or replace:\n\n%s\n\n"+
		"If that is intended, take them out of protected_resources%s",
		ErrProtected, threatened, e.protector.movedNote(threatened))
}

// asShown is the evidence once the plan has shown all of the effect. A plan tries the gate with it.
func (e evidence) asShown() evidence {
	e.shown = e.effect.destroyed()
	return e
}
