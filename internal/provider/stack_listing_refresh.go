package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// fewStacks is the most that are not worth a wait in the apply for a quicker plan.
const fewStacks = 5

// refreshFromListing reports whether a listing shows that readStack would change nothing.
func refreshFromListing(ctx context.Context, op *operation, model *stackModel) bool {
	var record deploy.Record
	if _, err := op.getPrivate(ctx, recordKey, &record); err != nil || op.client == nil || record.TrustedTime == 0 {
		return false
	}
	ctx, cancel := withTimeout(ctx, op, model, timeouts.Value.Read, defaultReadTimeout)
	defer cancel()
	// Ids are unique, so a stack that is listed is in the project that state names.
	if record.Ref != model.ref() || !stackIndex(op).ShowsUnchanged(ctx, record) {
		return false
	}
	record.Safeguards = model.safeguards(op) // It has the provider's preview_changes, which is not stored.
	op.stacks.refreshed.store(record.Ref.ID, &deploy.Refreshed{})
	op.stacks.records.store(model.location(), record)
	return true
}

// stackIndex returns the one index of the operation's region.
func stackIndex(op *operation) *deploy.Index {
	if index, found := op.stacks.indexes.load(op.client.Region()); found {
		return index
	}
	return op.stacks.indexes.loadOrStore(op.client.Region(), deploy.NewIndex(op.client))
}

// trustTime prepares a stack for refreshFromListing if it is one of many, or has been. live is nil if it was not read.
func (m *stackModel) trustTime(
	ctx context.Context, op *operation, record deploy.Record, live *rfs.Stack,
) deploy.Record {
	state := deploy.State{Record: record, Settings: m.settings()}
	if isOneOfMany := record.TrustedTime != 0 || op.stacks.begun.Load() > fewStacks; isOneOfMany && live != nil {
		op.stack(ctx, m.ref()).TrustTime(ctx, &state, live)
	}
	return state.Record
}
