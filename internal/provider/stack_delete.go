package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// planStackDeletion finds the stack that a step deletes, if there is one, and checks that deletion.
func planStackDeletion(ctx context.Context, op *operation, step *change[stackModel], record *stackRecord, hasRecord bool) error {
	switch {
	case step.planned == nil:
		// Delete takes a missing record to mean a taint.
		record.save(ctx, op, step.prior)
		return checkStackDeletion(ctx, op, record, nil)
	case step.replacing(), step.prior == nil && hasRecord:
		// A record without a prior state is the second half of a replacement, and all that we see of -replace.
		return checkStackDeletion(ctx, op, record, step.planned)
	case step.prior == nil && op.account != nil:
		// Terraform hides a tainted stack from the plan of its replacement, but has just refreshed it.
		tainted, _ := op.stacks.records.load(step.planned.location())
		tainted.Deletion.Tainted = true
		err := checkStackDeletion(ctx, op, &tainted, step.planned)
		if errors.Is(err, deploy.ErrWorthKeeping) {
			// An error would stop terraform destroy too, which makes this plan first.
			op.warn(fmt.Sprintf("A taint cannot replace %s", step.planned.subject()), sentence(stackTaint.refusal(err)))
		} else if err != nil {
			return fmt.Errorf("%w.\n\n%s", err, stackTaint.advice())
		}
	}
	return nil
}

// checkStackDeletion refuses early what Delete would refuse, and says how much goes with the stack.
// It also refuses to lose what only the configuration of a successor, of which Delete is not told, means to keep.
func checkStackDeletion(ctx context.Context, op *operation, record *stackRecord, successor *stackModel) error {
	if op.account == nil || record.Ref.ID == "" {
		return nil
	}
	verb, deletion, meansToRetain := "Destroying", record.Deletion, false
	if successor != nil {
		verb, meansToRetain = "Replacing", successor.RetainAllResources.ValueBool()
		deletion.Guard = slices.Concat(deletion.Guard, successor.guard())
	}
	stack := &deploy.Stack{Client: op.clientFor(record.Region), Ref: record.Ref}
	live, err := stack.Read(ctx)
	var resources []rfs.Resource
	if err == nil && !deletion.Retain {
		resources, err = stack.Resources(ctx)
	}
	switch {
	case errors.Is(err, rfs.ErrNotFound):
		return nil
	case err != nil:
		op.warn(fmt.Sprintf("Cannot tell what goes with stack %q", record.Ref.Name), sentence(err))
		return nil // Delete checks again.
	case len(resources) > 0 && meansToRetain:
		return fmt.Errorf("replacing it would delete %s, because retain_all_resources takes effect only once it has been applied; "+
			"apply that first, without the replacement", counted(len(resources), "resource"))
	}
	if err = stack.CheckDeletion(ctx, live, deletion); err == nil && len(resources) > 0 {
		op.warn(fmt.Sprintf("%s stack %q deletes %s", verb, record.Ref.Name, counted(len(resources), "resource")),
			"To delete the stack and keep its resources, first apply retain_all_resources = true.")
	}
	return err
}

// deleteStack calls DeleteStack or DeleteStackEnhanced.
func deleteStack(ctx context.Context, op *operation, state *stackModel) error {
	if err := checkProject(ctx, op, &state.ProjectID); err != nil {
		return err
	}
	deletion := state.deletion()
	deletion.Tainted = !op.recall(ctx, &stackRecord{})
	err := op.stack(ctx, state.ref()).Delete(ctx, deletion)
	if errors.Is(err, deploy.ErrWorthKeeping) || deletion.Tainted && (errors.Is(err, deploy.ErrDeletionProtected) || errors.Is(err, deploy.ErrProtected)) {
		return stackTaint.refusal(err)
	}
	return err
}
