package provider

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// readStack calls GetStackMetadata and, only if that shows a change, GetStackTemplate and ListStackOutputs.
func readStack(ctx context.Context, op *operation, state *stackModel) error {
	importing, projectKnown := state.ID.IsNull(), !state.ProjectID.IsNull()
	if err := checkProject(ctx, op, &state.ProjectID); err != nil {
		return err
	}
	var record stackRecord
	op.recall(ctx, &record)
	live, err := findStack(ctx, op.client, state.ref())
	if errors.Is(err, rfs.ErrNotFound) && record.FailedCreation && state.CreatedAt.IsNull() {
		live, err = op.stack(ctx, state.ref()).Appeared(ctx)
	}
	if errors.Is(err, rfs.ErrNotFound) && !importing && !projectKnown {
		return errMovedAndMissing(state.ProjectID.ValueString(), op.client.Region())
	}
	if err != nil {
		return err
	}
	state.ID, state.Name = types.StringValue(live.ID), types.StringValue(live.Name)
	if importing {
		state.RetainAllResources = types.BoolValue(false)
	}

	// A busy stack withholds its outputs and may show either template, so state keeps what it has, if it has anything.
	if deploy.RevisionOf(live) != record.Revision && (!live.Status.Busy() || state.Status.IsNull()) {
		snapshot, err := inspect(ctx, op.stack(ctx, live.Ref), live)
		if err != nil {
			return err
		}
		live = snapshot.Stack
		state.observeContent(&record, snapshot, importing)
	}
	state.observeMetadata(live)

	if live.Status.Busy() {
		op.warn(fmt.Sprintf("The %s is busy", state.subject()),
			fmt.Sprintf("It is %s. Its outputs are those from before, and a change to it will wait until it has settled.", live.Status))
	}
	if record.Untidy && !live.Status.Busy() {
		record.Untidy = !tidy(ctx, op, op.stack(ctx, live.Ref))
	}
	if record.FailedCreation {
		op.warn(fmt.Sprintf("The creation of %s did not finish", state.subject()), fmt.Sprintf("It is now %s. %s", live.Status, stackTaint.advice()))
		record.FailedCreation = live.Status != rfs.DeploymentComplete
	}
	record.save(ctx, op, state)
	op.stacks.refreshed.store(live.ID, live)
	op.stacks.records.store(state.location(), record)
	return nil
}

// inspect waits for a stack that is busy, or becomes so, since only a settled one can be read whole.
func inspect(ctx context.Context, stack *deploy.Stack, live *rfs.Stack) (*deploy.Snapshot, error) {
	snapshot, err := stack.Inspect(ctx, live)
	if err == nil && snapshot.Status.Busy() {
		return stack.InspectSettled(ctx)
	}
	return snapshot, err
}

// findStack reads a stack by name, or by an id that was given in place of the name. No call looks up an id.
func findStack(ctx context.Context, client *rfs.Client, ref rfs.Ref) (*rfs.Stack, error) {
	if ref.ID == "" && uuidForm.MatchString(ref.Name) {
		for stack, err := range client.Stacks(ctx) {
			if err != nil {
				return nil, err
			}
			if stack.ID == ref.Name || stack.Name == ref.Name {
				return client.Stack(ctx, stack.Ref)
			}
		}
		return nil, fmt.Errorf("no stack has the id %s: %w", ref.Name, rfs.ErrNotFound)
	}
	if err := rfs.ValidateName(ref.Name); err != nil {
		return nil, err
	}
	return client.Stack(ctx, ref)
}

// observeContent makes state describe what a settled stack runs.
func (m *stackModel) observeContent(record *stackRecord, snapshot *deploy.Snapshot, importing bool) {
	if sent := record.Unconfirmed; sent != nil && sent.Stamp == deploy.RevisionOf(snapshot.Stack).Stamp {
		record.contentRecord, m.VarsWOVersion = sent.contentRecord, types.Int64PointerValue(sent.VarsWOVersion)
	}
	record.Unconfirmed = nil
	recorded, hadTemplate := m.recorded(record.contentRecord), m.hasTemplate()
	m.observeTemplate(snapshot.Template, snapshot.TemplateSHA256, importing)
	// Variables need a template, so a stack that is imported without one, since it has modules, gets none.
	if hadTemplate || m.hasTemplate() || recorded.Source.VariablesInput() != "" {
		m.observeVariables(snapshot.Reconcile(recorded))
	}
	if m.Outputs.IsNull() || !snapshot.LacksOutputs() {
		m.Outputs, m.SensitiveOutputNames = outputsOf(snapshot)
	}
	record.Revision, record.OutputDigests, record.Unfinished = deploy.RevisionOf(snapshot.Stack), deploy.OutputDigests(snapshot.Template), false
}
