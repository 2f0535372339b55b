package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
)

// deletionKey is where the plan of a deletion leaves what it has shown. Terraform hands that private state to Delete.
const deletionKey = "deletion"

// planStackDeletion finds the stack that a step deletes, if there is one, and plans that deletion.
func planStackDeletion(ctx context.Context, op *operation, step *change[stackModel]) error {
	switch {
	case step.planned == nil:
		return planStackDestruction(ctx, op, step.prior)
	case step.prior != nil && !step.replacing():
		return nil
	}
	request := deploy.DeletionRequest{Successor: new(step.planned.safeguards(op))}
	hasRecord, err := op.getPrivate(ctx, recordKey, &request.Record)
	if err != nil {
		return err
	}
	warning := replacing
	if step.planned.Name.ValueString() != request.Record.Ref.Name {
		warning = renaming
	}
	switch {
	case step.prior != nil:
		return cmp.Or(checkNameIsFree(ctx, op, step), showDeletion(ctx, op, request, warning))
	case hasRecord:
		// A record without a prior state is the second half of a replacement, and all that we see of -replace.
		return showDeletion(ctx, op, request, warning)
	case op.account == nil:
		return nil
	default:
		return planTaintedDeletion(ctx, op, step.planned, request)
	}
}

// planTaintedDeletion looks for a tainted stack, which Terraform hides from the plan of its replacement but has just
// refreshed. It also finds a stack whose resource was renamed, which looks the same until its destruction is planned.
func planTaintedDeletion(
	ctx context.Context, op *operation, successor *stackModel, request deploy.DeletionRequest,
) error {
	if _, err := checkSameName(op, successor, plannedAction{safeguards: request.Successor}); err != nil {
		return err
	}
	record, found := op.stacks.records.load(successor.location())
	if !found {
		return nil
	}
	request.Record, request.Tainted = record, true
	err := showDeletion(ctx, op, request, replacing)
	// Delete refuses such a stack. An error here would stop terraform destroy too, which makes this plan first.
	worthKeeping := errors.Is(err, deploy.ErrWorthKeeping)
	switch {
	case !record.FailedCreation:
		adviseMoved(op, successor)
	case worthKeeping:
		op.warn(fmt.Sprintf("A taint cannot replace %s", successor.subject()), sentence(stackTaint.refusal(err)))
	case err != nil:
		err = fmt.Errorf("%w.\n\n%s", err, stackTaint.advice())
	}
	if worthKeeping {
		return nil
	}
	return err
}

func planStackDestruction(ctx context.Context, op *operation, prior *stackModel) error {
	state, err := prior.state(ctx, op)
	if err != nil {
		return err
	}
	request := deploy.DeletionRequest{Record: prior.setRecord(ctx, op, state.Record), State: &state}
	if op.client != nil {
		request.DuringApply = op.stacks.hasCreated.Load()
		// Terraform may plan a destruction before the stack's refresh, or without one. The record has to be stored
		// before the action is, or a creation that is planned in between would go unchecked.
		op.stacks.records.loadOrStore(prior.location(), request.Record)
		if request.Successor, err = checkSameName(op, prior, plannedAction{destroys: true}); err != nil {
			return err
		}
		if err := checkProject(ctx, op, &prior.ProjectID); err != nil {
			return err
		}
	}
	return showDeletion(ctx, op, request, destroying)
}

// deletionWarning is the wording of the warning that lists what a deletion destroys.
type deletionWarning struct{ verb, advice string }

const (
	retainAdvice = "To delete the stack and keep its resources, first apply retain_all_resources = true."
	renameAdvice = "RFS cannot rename a stack. To hand its resources to a new stack instead, " +
		`follow the guide "Splitting, merging and renaming stacks".`
)

var (
	destroying = deletionWarning{"Destroying", retainAdvice}
	replacing  = deletionWarning{"Replacing", retainAdvice}
	renaming   = deletionWarning{"Replacing", renameAdvice}
)

// showDeletion names the resources that go with the stack, and tells Delete that it has.
func showDeletion(ctx context.Context, op *operation, request deploy.DeletionRequest, warning deletionWarning) error {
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
		op.warn(fmt.Sprintf("%s stack %q deletes %s", warning.verb, record.Ref.Name, counted(len(lost), "resource")),
			lost.String()+"\n\n"+warning.advice)
	}
	return err
}

// takePlannedDeletion returns what the plan has shown, and removes it from private state.
// If there is nothing, the stack is tainted and the plan had no refresh.
func takePlannedDeletion(ctx context.Context, op *operation) (planned deploy.Deletion, err error) {
	found, err := op.getPrivate(ctx, deletionKey, &planned)
	planned.Tainted = planned.Tainted || !found
	op.diags.Append(op.private.SetKey(ctx, deletionKey, nil)...)
	return planned, err
}
