package deploy

import (
	"context"
	"errors"
	"fmt"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// Redeployment is a change to the content of a stack, and perhaps to its settings.
type Redeployment struct {
	Content  *Content
	Settings rfs.StackSettings
	Guard    Guard
	// Reviewed, unless nil, is all that the deployment may do.
	Reviewed Changes
	// Preview, if set, is the preview that was reviewed.
	Preview *Preview
}

// Result is how far a redeployment came.
type Result struct {
	// Stack is the latest metadata.
	Stack *rfs.Stack
	// End is set if a deployment ran to its end, good or bad.
	End *Snapshot
	// Changes is nil if there was no preview.
	Changes Changes
}

// Redeploy changes the settled stack base: it does what was reviewed, or stops.
func (s *Stack) Redeploy(ctx context.Context, base *rfs.Stack, change Redeployment) (result Result, err error) {
	// Settings go first, since the deployment may need the new agency. But a failed stack refuses auto-rollback.
	early := change.Settings
	if base.Status != rfs.RollbackComplete && base.Status.Failed() {
		early.AutoRollback = early.AutoRollback && base.Settings.AutoRollback
	}
	result.Stack = base
	if !SameSettings(base.Settings, early) {
		change.Preview = nil
		if err := s.configureInto(ctx, &result, early); err != nil {
			return result, err
		}
		if !RevisionOf(result.Stack).SameDeployment(RevisionOf(base)) {
			return result, ErrChanged
		}
	}

	if change.Reviewed == nil && len(change.Guard) == 0 {
		result.End, err = s.Deploy(ctx, result.Stack, change.Content)
	} else {
		result.End, result.Changes, err = s.deployPreviewed(ctx, result.Stack, change)
	}
	if result.End != nil {
		result.Stack = result.End.Stack
	}
	if err != nil {
		return result, err
	}
	return result, s.configureInto(ctx, &result, change.Settings)
}

func (s *Stack) configureInto(ctx context.Context, result *Result, settings rfs.StackSettings) error {
	stack, err := s.Configure(ctx, result.Stack, settings)
	if stack != nil {
		result.Stack = stack
	}
	return err
}

func (s *Stack) deployPreviewed(ctx context.Context, base *rfs.Stack, change Redeployment) (*Snapshot, Changes, error) {
	if preview := change.Preview; preview != nil && !preview.deleted && preview.base == RevisionOf(base) {
		end, err := s.applyPreview(ctx, base, preview, change)
		// A preview that has been deleted or voided since is made again.
		if !errors.Is(err, rfs.ErrNotFound) && !errors.Is(err, rfs.ErrPlanExpired) {
			return end, preview.Changes, err
		}
	}
	preview, err := s.preview(ctx, base, change.Content, false)
	if errors.Is(err, ErrNoPreview) {
		needs := "it cannot be shown to do what was reviewed"
		if len(change.Guard) > 0 {
			needs = "protected_resources cannot be checked"
		}
		return nil, nil, fmt.Errorf("nothing was deployed, because without a preview %s, and %w", needs, err)
	}
	if err != nil {
		return nil, nil, err
	}
	end, err := s.applyPreview(ctx, base, preview, change)
	if len(change.Content.Source.Secrets) > 0 && !MayBeRunning(err) {
		err = errors.Join(err, s.discard(ctx, preview))
	}
	return end, preview.Changes, err
}

func (s *Stack) applyPreview(ctx context.Context, base *rfs.Stack, preview *Preview, change Redeployment) (*Snapshot, error) {
	if change.Reviewed != nil && !preview.Changes.SameActions(change.Reviewed) {
		return nil, fmt.Errorf("nothing was deployed, because it would no longer do what was reviewed. It would now be %s:\n\n%s\n\nMake a new plan and review it",
			preview.Changes.Summary(), preview.Changes)
	}
	if err := change.Guard.Check(preview); err != nil {
		return nil, err
	}
	// A new preview could rest on someone else's deployment, if that ended just before it was made.
	if preview.Fresh {
		if err := s.checkUnchanged(ctx, base); err != nil {
			return nil, err
		}
	}
	d := s.planDeployment(base, preview.plan, preview.stamp)
	d.content, d.redactor = change.Content, change.Content.Redactor(base.Vars)
	end, err := s.run(ctx, d)
	// RFS may refuse a plan that changes no resource, though outputs and variables must still change.
	refused := errors.Is(err, rfs.ErrInvalid) || isRefusedForStatus(err) && !errors.Is(err, rfs.ErrPlanExpired)
	switch {
	case !refused || end != nil || len(preview.Changes) > 0 || MayBeRunning(err):
		return end, err
	case !preview.Fresh:
		// A deployment plans afresh, and resources may have drifted since this preview.
		return nil, rfs.ErrPlanExpired
	default:
		return s.Deploy(ctx, base, change.Content)
	}
}

func (s *Stack) checkUnchanged(ctx context.Context, base *rfs.Stack) error {
	moved, err := s.movesFrom(ctx, base, 0)
	if moved {
		return ErrChanged
	}
	return err
}
