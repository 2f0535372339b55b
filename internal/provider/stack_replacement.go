package provider

import (
	"context"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// checkNameIsFree keeps a rename from deleting a stack whose successor cannot be created.
func checkNameIsFree(ctx context.Context, op *operation, step *change[stackModel]) error {
	successor := step.planned
	if op.client == nil || !whollyKnown(successor.Name, successor.Region) {
		return nil
	}
	return op.stack(ctx, rfs.Ref{Name: successor.Name.ValueString()}).CheckAbsent(ctx)
}

// checkSuccessor checks a new stack's content against the record of the stack that it replaces, if there is one.
func checkSuccessor(ctx context.Context, op *operation, goal deploy.Goal) error {
	var record deploy.Record
	if _, err := op.getPrivate(ctx, recordKey, &record); err != nil {
		return err
	}
	return goal.Content.CheckSucceeds(record.Record)
}

// lostInReplacement returns what goes with the stack that a new one replaces under the same name, or nil.
// Terraform drops the warnings of such a plan, so only changes can show it. The apply must then plan the same.
func lostInReplacement(ctx context.Context, op *operation, successor *stackModel) (deploy.Changes, error) {
	var record deploy.Record
	hasRecord, err := op.getPrivate(ctx, recordKey, &record)
	if err != nil || op.client == nil {
		return nil, err
	}
	location := successor.location()
	deleted, isDeleted := op.stacks.deleted.load(location)
	_, isInState := op.stacks.records.load(location)
	switch {
	case hasRecord && locationOf(record.Region, record.Ref.Name) == location:
		return noteLossesInChanges(ctx, op, record.Ref)
	case isDeleted && deleted.InChanges:
		return deleted.Changes(), nil
	case hasRecord, isDeleted, isInState:
		return nil, nil
	}
	// Under create_before_destroy the creation will fail. A plan that differed would leave the old stack deposed.
	if existing, exists := op.existingStacks(ctx)[successor.Name.ValueString()]; exists {
		return op.stack(ctx, existing).LossesOfReplacement(ctx), nil
	}
	return nil, nil
}

func noteLossesInChanges(ctx context.Context, op *operation, replaced rfs.Ref) (deploy.Changes, error) {
	var planned deploy.Deletion
	if _, err := op.getPrivate(ctx, deletionKey, &planned); err != nil || len(planned.Shown) == 0 {
		return nil, err
	}
	planned.InChanges = true
	op.setPrivate(ctx, deletionKey, planned)
	op.stack(ctx, replaced).NoteReplacement(ctx)
	return planned.Changes(), nil
}

// existingStacks gives by name the stacks that the region had when it was first asked, as far as RFS lists them.
func (op *operation) existingStacks(ctx context.Context) map[string]rfs.Ref {
	listed, _ := op.stacks.existing.Get(ctx, op.client.Region(), func() (map[string]rfs.Ref, error) {
		existing := map[string]rfs.Ref{}
		for stack, err := range op.client.Stacks(ctx) {
			if err == nil {
				existing[stack.Name] = stack.Ref
			}
		}
		return existing, ctx.Err() // A listing that was cut short must not serve the other stacks.
	})
	return listed
}
