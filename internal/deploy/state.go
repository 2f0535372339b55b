package deploy

import (
	"context"
	"errors"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// State is what Terraform's state says of a stack.
type State struct {
	Record Record
	// Source is the content as state shows it.
	Source     content.Source
	Status     rfs.StackStatus
	UpdatedAt  time.Time
	Settings   rfs.StackSettings
	Safeguards Safeguards
}

func (s State) recorded() content.Recorded {
	return content.Recorded{Record: s.Record.Record, Source: s.Source}
}

// describes reports whether the stack is still as it was when state was written.
func (s State) describes(live *rfs.Stack) bool {
	if !SameSettings(s.Settings, live.Settings) {
		return false
	}
	if RevisionOf(live) == s.Record.Revision {
		return true
	}
	// A failure leaves no revision, so that the next refresh reads everything.
	failedAlike := live.Status.Failed() && live.Status == s.Status && live.UpdatedAt.Equal(s.UpdatedAt)
	return !s.Record.Revision.known() && failedAlike
}

// readUnchanged returns the stack, provided that it is still as state describes it.
func (s *Stack) readUnchanged(ctx context.Context, state State) (*rfs.Stack, error) {
	live, err := s.Read(ctx)
	changed := err == nil && !state.describes(live)
	if changed || errors.Is(err, rfs.StackGone) {
		return nil, ErrChanged
	}
	return live, err
}

// resolveOn returns the content as it is deployed on the live stack, or why it cannot be.
func (s *Stack) resolveOn(
	wanted *content.Content, state State, live *rfs.Stack,
) (*content.Content, content.Secrets, error) {
	secretsKept := RevisionOf(live).provesSameDeployment(state.Record.SecretsKeptAt)
	secretsInDoubt := deploymentFailed(live.Status) && !secretsKept
	next, secrets, err := wanted.OnTopOf(state.recorded(), content.Held{Vars: live.Vars, Failed: secretsInDoubt})
	if err == nil {
		err = next.CheckDeployable(s.Bucket)
	}
	return next, secrets, err
}

func deploymentFailed(status rfs.StackStatus) bool {
	return status.Failed() && status != rfs.DeletionFailed
}
