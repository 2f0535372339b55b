package deploy

import (
	"context"
	"errors"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// Create makes the stack named s.Ref.Name and deploys it. It sets s.Ref.ID as soon as the stack exists.
func (s *Stack) Create(ctx context.Context, goal Goal) (Outcome, error) {
	a := &applier{Stack: s, plan: &Plan{}, goal: goal}
	if goal.HasTemplate {
		// Uploading comes first, so that a missing bucket leaves no empty stack behind.
		if _, err := goal.Content.Payload(ctx, s.Client, s.Bucket); err != nil {
			return a.Outcome, err
		}
	}
	err := a.create(ctx)
	a.Record.FailedCreation = err != nil
	return a.Outcome, err
}

func (a *applier) create(ctx context.Context) error {
	next := a.goal.Content
	a.Record.Record = next.Record(content.Record{})
	empty, err := a.createEmpty(ctx, a.goal.Settings)
	if err != nil {
		return err
	}
	a.Outcome.Stack, a.Configured = empty, true
	switch {
	case empty.Status != rfs.CreationComplete:
		return ErrChanged
	case !a.goal.HasTemplate:
		a.Sent, a.End = true, &Snapshot{Stack: empty}
		a.Record.noteSettled(a.End)
		return nil
	}

	// An empty stack has nothing to lose but what the template imports.
	previewed := next.MayImport() && a.goal.previews()
	switch {
	case previewed:
		err = a.deployPreviewed(ctx, empty, next, nil)
	case next.MayImport():
		err = a.deployDirectly(ctx, empty, next, evidence{waived: true})
	default:
		err = a.deployDirectly(ctx, empty, next, evidence{effect: Changes{}})
	}
	a.noteDeployment(empty, next, content.Secrets{}, err)
	a.finish(ctx, previewed, err)
	return err
}

// createEmpty makes the stack without a template, so that it can be recognised if the reply is lost.
func (s *Stack) createEmpty(ctx context.Context, settings rfs.StackSettings) (stack *rfs.Stack, err error) {
	since := time.Now().Add(-rfs.ClockSlack)
	send := func(ctx context.Context) (string, error) {
		ref, err := s.Client.CreateStack(ctx, s.Ref.Name, settings)
		return ref.ID, err
	}
	find := rfs.FindByName(s.Read, func(found *rfs.Stack) (id string, ours bool) {
		isEmpty := found.Status == rfs.CreationComplete
		return found.ID, isEmpty && SameSettings(found.Settings, settings) && found.CreatedAt.After(since)
	})
	if s.Ref.ID, err = s.Client.CreateOnce(ctx, send, find); err != nil {
		return nil, err
	}
	if stack, err = s.WaitVisible(ctx); errors.Is(err, rfs.StackGone) {
		err = errors.New("RFS created the stack, but does not show it")
	}
	return stack, err
}
