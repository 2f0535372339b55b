package deploy

import (
	"context"
	"errors"
	"fmt"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// ContinueFailedDeployment runs a failed deployment again.
// No plan has shown what that does, so it may only add and update.
func (s *Stack) ContinueFailedDeployment(ctx context.Context, safeguards Safeguards) (*Snapshot, error) {
	before, err := s.failedIn(ctx, rfs.DeploymentFailed)
	if err != nil {
		return nil, err
	}
	return s.continueFrom(ctx, before, Approval{Safeguards: safeguards}, nil)
}

// continueFrom previews what RFS holds, since a continued deployment plans afresh. shown is as in evidence.
func (s *Stack) continueFrom(
	ctx context.Context, before *Snapshot, approval Approval, shown []resourceKey,
) (*Snapshot, error) {
	proposed := proposal{
		template: before.Template, safeguards: approval.Safeguards, protected: approval.Protected,
		base: before.Stack, autoRollback: before.Settings.AutoRollback,
	}
	if approval.Safeguards.needPreview() {
		proposed.effect, proposed.unknownBecause = s.previewHeld(ctx, before)
	}
	if errors.Is(proposed.unknownBecause, ErrChanged) {
		return nil, ErrChanged
	}
	found, err := s.gatherEvidence(ctx, proposed)
	if err != nil {
		return nil, err
	}
	found.shown = shown
	d := continuation(before, continueDeployment, rfs.DeploymentComplete, found)
	d.content, _ = before.Held().Content() // It stays nil if RFS does not reveal all of it.
	return s.run(ctx, d)
}

func (s *Stack) previewHeld(ctx context.Context, held *Snapshot) (Changes, error) {
	next, err := held.Held().Content()
	if err != nil {
		return nil, err
	}
	preview, _, err := s.preview(ctx, previewRequest{base: held.Stack, next: next, prefix: sparePrefix})
	if err != nil {
		return nil, err
	}
	if err := s.discard(ctx, preview); err != nil && next.HasSecrets() {
		return nil, err
	}
	if err := s.checkUnchanged(ctx, held.Stack); err != nil {
		return nil, err
	}
	return preview.Changes, nil
}

var errNoRollbackPreview = errors.New("RFS does not reveal the content that it rolls back to, " +
	"so a rollback cannot be previewed")

// ContinueFailedRollback runs a failed rollback again.
func (s *Stack) ContinueFailedRollback(ctx context.Context, safeguards Safeguards) (*Snapshot, error) {
	before, err := s.failedIn(ctx, rfs.RollbackFailed)
	if err != nil {
		return nil, err
	}
	unknown := unknownEffect(errNoRollbackPreview, safeguards)
	return s.run(ctx, continuation(before, continueRollback, rfs.RollbackComplete, unknown))
}

// failedIn returns the settled stack, provided that it has the given status. It sets s.Ref.ID.
func (s *Stack) failedIn(ctx context.Context, status rfs.StackStatus) (*Snapshot, error) {
	before, err := s.InspectSettled(ctx)
	if err != nil {
		return nil, err
	}
	if before.Status != status {
		return nil, fmt.Errorf("the stack is %s, and only one that is %s can be continued in this way",
			before.Status, status)
	}
	s.Ref = before.Ref
	return before, nil
}

// continuation is a run that takes up a failed one, and so leaves the stamp as it is.
func continuation(before *Snapshot, op operation, goodEnd rfs.StackStatus, e evidence) *deployment {
	return &deployment{
		before: before.Stack, call: call{operation: op}, evidence: e,
		goodEnd: goodEnd, stamp: stampOf(before.Vars), redactor: before.Held().Redactor(),
	}
}
