package deploy

import (
	"context"
	"errors"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// Outcome is how far a creation or an apply came. State has to say so, whatever the error.
type Outcome struct {
	Record Record
	// Stack is the latest metadata, if that is of our making.
	Stack *rfs.Stack
	// Configured means that the settings and safeguards hold, whatever became of the content.
	Configured bool
	// Sent means that RFS holds the configured content. The status says whether that is deployed.
	Sent bool
	// End is the stack at the end of the deployment, good or bad. It is nil if that was not seen.
	End *Snapshot
	// Changes is nil if there was no preview, and ReceiptID is empty unless a receipt let resources be destroyed.
	Changes   Changes
	ReceiptID string
}

// applier carries out one Plan.
type applier struct {
	*Stack
	Outcome

	plan *Plan
	goal Goal
	// applied is the preview that the latest request applied. It is zero after a direct deployment.
	applied rfs.Ref
}

// Apply carries out the plan that Terraform has just asked for, on the stack as state describes it, or stops.
func (s *Stack) Apply(ctx context.Context, state State, plan *Plan) (Outcome, error) {
	a := &applier{Stack: s, Outcome: Outcome{Record: state.Record}, plan: plan, goal: plan.Goal}
	var err error
	switch plan.Step {
	case Deploy:
		err = a.redeploy(ctx, state)
	case Defer:
		err = a.afterWaiting(ctx, state)
	default:
		err = a.reconfigure(ctx, state)
	}
	mayHavePlans := a.goal.HasTemplate || a.goal.addsSafeguards(state)
	a.finish(ctx, mayHavePlans, err)
	if err == nil {
		a.Record.FailedCreation = false
	}
	return a.Outcome, err
}

// finish deletes the previews and receipts, and notes what is protected now.
func (a *applier) finish(ctx context.Context, mayHavePlans bool, err error) {
	if mayHavePlans {
		// A preview cannot be deleted while it is being applied.
		a.Record.Untidy = !a.tidy(ctx) || mayBeRunning(err)
	}
	if a.Configured {
		protection := a.goal.Safeguards.Protection
		a.Record.Protected = a.TrackProtected(ctx, protection, a.Record.Protected, a.goal.Content.Template)
	}
}

// reconfigure changes the settings, if they differ, and records the content's new spelling.
func (a *applier) reconfigure(ctx context.Context, state State) error {
	if !SameSettings(state.Settings, a.goal.Settings) {
		before, err := a.readUnchanged(ctx, state)
		if err != nil {
			return err
		}
		if err := a.changeSettings(ctx, before, a.goal.Settings); err != nil {
			return err
		}
	}
	a.Configured = true
	if a.goal.HasTemplate {
		a.Record.Digest = a.goal.Content.Digest()
	}
	return nil
}

// changeSettings advances the recorded revision only if nothing else has changed, so that a refresh misses nothing.
func (a *applier) changeSettings(ctx context.Context, before *rfs.Stack, wanted rfs.StackSettings) error {
	after, err := a.configureAlone(ctx, before, wanted)
	if after == nil {
		return err
	}
	was, now := RevisionOf(before), RevisionOf(after)
	if !now.SameDeployment(was) {
		return ErrChanged
	}
	if was == a.Record.Revision {
		a.Record.Revision = now
	}
	a.Outcome.Stack = after
	return err
}

func (a *applier) redeploy(ctx context.Context, state State) error {
	if err := a.awaitRequestInFlight(ctx); err != nil {
		return err
	}
	base, err := a.readUnchanged(ctx, state)
	if err != nil {
		return err
	}
	return a.deployOn(ctx, base, state)
}

// awaitRequestInFlight gives an earlier run's unanswered request its time to land, since RFS cannot recall one.
func (a *applier) awaitRequestInFlight(ctx context.Context) error {
	if left := time.Until(a.Record.InFlightUntil); left > 0 {
		if err := rfs.Pause(ctx, min(left, rfs.ArrivalTimeout)); err != nil {
			return err
		}
	}
	a.Record.InFlightUntil = time.Time{}
	return nil
}

// afterWaiting makes the decision that was deferred because the stack was busy.
func (a *applier) afterWaiting(ctx context.Context, state State) error {
	if err := a.awaitRequestInFlight(ctx); err != nil {
		return err
	}
	end, err := a.InspectSettled(ctx)
	switch {
	case errors.Is(err, rfs.StackGone):
		return errors.New("the stack was being deleted, and is gone now; make a new plan")
	case err != nil:
		return err
	case !SameSettings(state.Settings, end.Settings):
		return ErrChanged
	}
	if err := a.confirm(ctx, &state.Record, end.Stack); err != nil {
		return err
	}
	state.observe(end)
	wanted, recorded := a.goal.Content, state.recorded()
	facts := factsOf(state, a.goal, true)
	facts.ContentDiffers = !wanted.SameTemplate(recorded) || !wanted.SameVariables(recorded, end.Vars)
	decision := Decide(facts)
	switch {
	case decision.Step != Deploy:
		a.Record = state.Record
		err := a.changeSettings(ctx, end.Stack, a.goal.Settings)
		if err == nil {
			end.Stack = a.Outcome.Stack
			a.Configured, a.Sent, a.End = true, true, end
			a.Record.Doubt() // The planned attributes may not be all that the run has changed.
		}
		return err
	case wanted.Source.Pinned() && decision.Reason == NewContent:
		// ignore_changes has handed back what state had before the run, which a new plan ignores as well.
		return ErrChanged
	default:
		a.Record.Record = state.Record.Record
		return a.deployOn(ctx, end.Stack, state)
	}
}

func (a *applier) deployOn(ctx context.Context, base *rfs.Stack, state State) error {
	next, secrets, err := a.resolveOn(a.goal.Content, state, base)
	if err != nil {
		return err
	}
	// Settings go first, since the deployment may need the new agency. But a failed stack refuses auto-rollback.
	early := a.goal.Settings
	if base.Status.Failed() && base.Status != rfs.RollbackComplete {
		early.AutoRollback = early.AutoRollback && base.Settings.AutoRollback
	}
	planned := a.plan.Preview
	if !SameSettings(base.Settings, early) {
		if err := a.changeSettings(ctx, base, early); err != nil {
			return err
		}
		base, planned = a.Outcome.Stack, nil
	}
	a.Configured = true

	if a.goal.previews() {
		err = a.deployPreviewed(ctx, base, next, planned)
	} else {
		err = a.deployDirectly(ctx, base, next, evidence{waived: true})
	}
	a.noteDeployment(base, next, secrets, err)
	if err != nil {
		return err
	}
	return a.changeSettings(ctx, a.End.Stack, a.goal.Settings)
}

// noteDeployment completes the outcome with what became of a deployment.
func (a *applier) noteDeployment(base *rfs.Stack, next *content.Content, secrets content.Secrets, err error) {
	switch {
	case errors.Is(err, rfs.ErrUnconfirmed):
		a.End = nil
		a.Record.Unconfirmed = &Unconfirmed{
			Record: next.Record(a.Record.Record), Stamp: nextStamp(base, next), Preview: a.applied,
			SecretsVersion: next.Source.SecretsVersion, VarsURISHA256: next.VarsURISHA256,
		}
	case a.End != nil:
		a.Sent, a.Outcome.Stack = true, a.End.Stack
		a.Record.noteSent(next, secrets, a.End)
	case errors.Is(err, ErrUnfinished):
		running := *base
		running.Status = rfs.DeploymentInProgress
		a.Sent, a.Outcome.Stack = true, &running
		a.Record.noteSent(next, secrets, nil)
	}
}
