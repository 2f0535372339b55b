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
	words := replacing
	if step.planned.Name.ValueString() != request.Record.Ref.Name {
		words = renaming
	}
	switch {
	case err != nil:
		return err
	case step.prior != nil:
		return cmp.Or(checkNameIsFree(ctx, op, step), showDeletion(ctx, op, request, words))
	case hasRecord:
		// A record without a prior state is the second half of a replacement, and all that we see of -replace.
		return showDeletion(ctx, op, request, words)
	case op.account == nil:
		return nil
	default:
		return planTaintedDeletion(ctx, op, step.planned, request)
	}
}

// planTaintedDeletion looks for a tainted stack, which Terraform hides from the plan of its replacement but has just
// refreshed. So it has a stack whose resource was renamed, which looks the same until its destruction is planned.
func planTaintedDeletion(
	ctx context.Context, op *operation, successor *stackModel, request deploy.DeletionRequest,
) error {
	namesake, err := meetNamesake(op, successor, fate{successor: request.Successor})
	if err != nil {
		return err
	}
	record, refreshed := op.stacks.records.load(successor.location())
	if !refreshed && !namesake.destroyed {
		return nil
	}
	if !refreshed {
		record = namesake.record // Terraform may plan a destruction before its refresh, or without one.
	}
	request.Record, request.Tainted = record, true
	err = showDeletion(ctx, op, request, replacing)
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
		namesake, err := meetNamesake(op, prior, fate{destroyed: true, record: request.Record})
		if err := cmp.Or(err, checkProject(ctx, op, &prior.ProjectID)); err != nil {
			return err
		}
		request.Successor = namesake.successor
	}
	return showDeletion(ctx, op, request, destroying)
}

// deletionWords make the warning of a deletion.
type deletionWords struct{ verb, advice string }

var (
	destroying = deletionWords{
		"Destroying", "To delete the stack and keep its resources, first apply retain_all_resources = true.",
	}
	replacing = deletionWords{"Replacing", destroying.advice}
	renaming  = deletionWords{
		"Replacing", "RFS cannot rename a stack. To hand its resources to a new stack instead, follow the guide " +
			`"Splitting, merging and renaming stacks": docs/guides/splitting-stacks.md`,
	}
)

// showDeletion names the resources that go with the stack, and tells Delete that it has.
func showDeletion(ctx context.Context, op *operation, request deploy.DeletionRequest, words deletionWords) error {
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
		op.warn(fmt.Sprintf("%s stack %q deletes %s", words.verb, record.Ref.Name, counted(len(lost), "resource")),
			lost.String()+"\n\n"+words.advice)
	}
	return err
}

// takePlannedDeletion returns what the plan has shown. Only for a taint, and without a refresh, has it seen nothing.
func takePlannedDeletion(ctx context.Context, op *operation) (planned deploy.Deletion, err error) {
	found, err := op.getPrivate(ctx, deletionKey, &planned)
	planned.Tainted = planned.Tainted || !found
	op.diags.Append(op.private.SetKey(ctx, deletionKey, nil)...)
	return planned, err
}
