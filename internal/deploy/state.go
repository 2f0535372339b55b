package deploy

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// Safeguards are the settings of a stack that the provider enforces, and of which RFS knows nothing.
type Safeguards struct {
	Protection Protection `json:"guard,omitempty"`
	// Retain keeps the stack's resources when it is deleted.
	Retain bool `json:"retain,omitempty"`
	// Waived is an explicit preview_changes = false, which lets an apply destroy what its plan did not name.
	Waived bool `json:"-"`
}

func (s Safeguards) equal(other Safeguards) bool {
	return slices.Equal(s.Protection, other.Protection) && s.Retain == other.Retain && s.Waived == other.Waived
}

// Goal is what the configuration asks of a stack.
type Goal struct {
	Content     *content.Content
	Settings    rfs.StackSettings
	Safeguards  Safeguards
	DetectDrift bool
	// InputsKnown is false while anything is unknown that decides whether and what to deploy.
	InputsKnown bool
	// OnlyVariablesUnknown means that all else is known, so that a forecast can be made.
	OnlyVariablesUnknown bool
	// ShowValues adds the values of arguments to a preview.
	ShowValues bool
	// HasTemplate is also true of a template that is not known yet.
	HasTemplate bool
	// NewTimeouts means that the timeouts are not those in state.
	NewTimeouts bool
}

func (g Goal) addsSafeguards(applied State) bool {
	addsRetention := g.Safeguards.Retain && !applied.Safeguards.Retain
	addsDeletionProtection := g.Settings.DeletionProtection && !applied.Settings.DeletionProtection
	return g.Safeguards.Protection.Adds(applied.Safeguards.Protection) || addsRetention || addsDeletionProtection
}

func (g Goal) previews() bool {
	return !g.Safeguards.Waived || len(g.Safeguards.Protection) > 0 || g.DetectDrift
}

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
	return s.Record.Revision == Revision{} && failedAlike
}

// readUnchanged returns the stack, provided that it is still as state describes it.
func (s *Stack) readUnchanged(ctx context.Context, state State) (*rfs.Stack, error) {
	live, err := s.Read(ctx)
	if errors.Is(err, rfs.StackGone) || err == nil && !state.describes(live) {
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
