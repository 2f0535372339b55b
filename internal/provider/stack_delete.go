package provider

import (
	"context"
	"errors"
	"fmt"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
)

// deletionKey is where the plan of a deletion leaves what it has shown. Terraform hands that private state to Delete.
const deletionKey = "deletion"

// planStackDeletion finds the stack that a step deletes, if there is one, and plans that deletion.
func planStackDeletion(ctx context.Context, op *operation, step *change[stackModel]) error {
	if step.prior != nil && step.planned != nil && !step.replacing() {
		return nil
	}
	var request deploy.DeletionRequest
	hasRecord, err := op.getPrivate(ctx, recordKey, &request.Record)
	if err != nil {
		return err
	}
	if step.planned == nil {
		return planStackDestruction(ctx, op, step.prior)
	}
	request.Successor = new(step.planned.safeguards(op))
	if step.prior != nil || hasRecord {
		// A record without a prior state is the second half of a replacement, and all that we see of -replace.
		return showDeletion(ctx, op, request, "Replacing")
	}
	if op.account == nil {
		return nil
	}

	// Terraform hides a tainted stack from the plan of its replacement, but has just refreshed it.
	// So it has with a stack whose resource was renamed, which looks the same until its destruction is planned.
	location := step.planned.location()
	if request.Record, hasRecord = op.stacks.records.load(location); noteNamesake(op, step.planned, true) || !hasRecord {
		return nil
	}
	request.Tainted = true
	if !request.Record.FailedCreation {
		adviseMoved(op, step.planned)
	}
	switch err := showDeletion(ctx, op, request, "Replacing"); {
	case !errors.Is(err, deploy.ErrWorthKeeping) && err != nil && request.Record.FailedCreation:
		return fmt.Errorf("%w.\n\n%s", err, stackTaint.advice())
	case !errors.Is(err, deploy.ErrWorthKeeping):
		return err
	case request.Record.FailedCreation:
		// An error would stop terraform destroy too, which makes this plan first.
		op.warn(fmt.Sprintf("A taint cannot replace %s", step.planned.subject()), sentence(stackTaint.refusal(err)))
	}
	return nil
}

func planStackDestruction(ctx context.Context, op *operation, prior *stackModel) error {
	state, err := prior.state(ctx, op)
	if err != nil {
		return err
	}
	if op.client != nil {
		noteNamesake(op, prior, false)
		if err := checkProject(ctx, op, &prior.ProjectID); err != nil {
			return err
		}
	}
	return showDeletion(ctx, op, deploy.DeletionRequest{Record: prior.setRecord(ctx, op, state.Record), State: &state}, "Destroying")
}

// showDeletion names the resources that go with the stack, and tells Delete that it has.
func showDeletion(ctx context.Context, op *operation, request deploy.DeletionRequest, verb string) error {
	record := request.Record
	if op.account == nil || record.Ref.ID == "" {
		op.setPrivate(ctx, deletionKey, deploy.Deletion{Protected: record.Protected})
		return nil
	}
	stack := op.stack(ctx, record.Ref)
	stack.Client = op.clientFor(record.Region)
	planned, err := stack.PlanDeletion(ctx, request)
	op.setPrivate(ctx, deletionKey, planned)
	if lost := planned.Changes(); err == nil && len(lost) > 0 {
		op.warn(fmt.Sprintf("%s stack %q deletes %s", verb, record.Ref.Name, counted(len(lost), "resource")),
			lost.String()+"\n\nTo delete the stack and keep its resources, first apply retain_all_resources = true.")
	}
	return err
}

// lostInReplacement returns what goes with the stack that a new one replaces under the same name, or nil.
// Terraform drops the warnings of such a plan, so only changes can show it. The apply must then plan the same.
func lostInReplacement(ctx context.Context, op *operation, successor *stackModel) (deploy.Changes, error) {
	var record deploy.Record
	var planned deploy.Deletion
	hasRecord, err := op.getPrivate(ctx, recordKey, &record)
	switch {
	case err != nil || op.account == nil:
		return nil, err
	case !hasRecord:
		planned, _ = op.stacks.deleted.load(successor.location())
	case locationOf(record.Region, record.Ref.Name) == successor.location():
		_, err = op.getPrivate(ctx, deletionKey, &planned)
	}
	return planned.Changes(), err
}

// takePlannedDeletion returns what the plan has shown. Only for a taint, and without a refresh, has it seen nothing.
func takePlannedDeletion(ctx context.Context, op *operation) (planned deploy.Deletion, err error) {
	found, err := op.getPrivate(ctx, deletionKey, &planned)
	planned.Tainted = planned.Tainted || !found
	op.diags.Append(op.private.SetKey(ctx, deletionKey, nil)...)
	return planned, err
}

// noteNamesake reports whether one plan both creates and destroys a stack of this name, and if so gives advice.
func noteNamesake(op *operation, stack *stackModel, creating bool) bool {
	if op.stacks.makeOrDestroy.loadOrStore(stack.location(), creating) == creating {
		return false
	}
	adviseMoved(op, stack)
	return true
}

func adviseMoved(op *operation, stack *stackModel) {
	op.warn(fmt.Sprintf("This plan deletes %s and creates it again", stack.subject()),
		"If you have only renamed the resource, or moved it to another module, add a moved block from its old address to its new one. "+
			"That keeps the stack and its resources.")
}
