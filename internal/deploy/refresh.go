package deploy

import (
	"context"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// Refresh brings state up to date with the live stack. While the recorded revision holds, that takes no request.
// It returns the latest metadata, and a snapshot if it has read one.
func (s *Stack) Refresh(
	ctx context.Context, state *State, live *rfs.Stack,
) (_ *rfs.Stack, snapshot *Snapshot, err error) {
	// A busy stack shows no outputs and may show either template, so state keeps what it has, if it has anything.
	keepsState := live.Status.Busy() && state.Status != ""
	if RevisionOf(live) != state.Record.Revision && !keepsState {
		if snapshot, err = s.inspectWhole(ctx, live); err != nil {
			return nil, nil, err
		}
		live = snapshot.Stack
		if err := s.confirm(ctx, &state.Record, live); err != nil {
			return nil, nil, err
		}
		state.observe(snapshot)
		protection := state.Safeguards.Protection
		state.Record.Protected = s.TrackProtected(ctx, protection, state.Record.Protected, snapshot.Template)
	}
	if state.Record.Untidy && !live.Status.Busy() {
		state.Record.Untidy = !s.tidy(ctx)
	}
	return live, snapshot, nil
}

// inspectWhole waits for a stack that is busy, or becomes so, since only a settled one can be read whole.
func (s *Stack) inspectWhole(ctx context.Context, live *rfs.Stack) (*Snapshot, error) {
	snapshot, err := s.Inspect(ctx, live)
	if err == nil && snapshot.Status.Busy() {
		return s.InspectSettled(ctx)
	}
	return snapshot, err
}

// observe makes state describe what a settled stack runs.
func (s *State) observe(snapshot *Snapshot) {
	record, held, now := &s.Record, snapshot.Held(), RevisionOf(snapshot.Stack)
	sent := record.Unconfirmed
	// Without a stamp, a time that no change of settings explains is the sign of a deployment.
	timeMovedAlone := now.UpdatedAt != record.Revision.UpdatedAt && SameSettings(s.Settings, snapshot.Settings)
	deployedUnstamped := now.Stamp == "" && timeMovedAlone
	deployedElsewhere := record.Revision.known() && (now.Stamp != record.Revision.Stamp || deployedUnstamped)
	switch {
	case sent != nil && sent.Stamp == now.Stamp:
		record.Record = sent.Record
		s.Source.SecretsVersion = sent.SecretsVersion
		s.Source.VarsURISHA256 = sent.VarsURISHA256
	case deployedElsewhere && s.Source.VarsURISHA256 != "":
		s.Source.VarsURISHA256 = held.VarsURISHA256()
	}
	s.Source = held.Reconcile(s.recorded())
	if s.Source.TemplateSHA256 != held.TemplateSHA256 {
		s.Source.TemplateSHA256, s.Source.TemplateURI = held.TemplateSHA256, ""
	}
	s.Status, s.UpdatedAt, s.Settings = snapshot.Status, snapshot.UpdatedAt, snapshot.Settings
	record.Unconfirmed = nil
	record.noteSettled(snapshot)
}
