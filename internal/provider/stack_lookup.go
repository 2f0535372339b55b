package provider

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// stack returns the means to change a stack. Its events are polled for only if there is a log to show them in.
func (op *operation) stack(ctx context.Context, ref rfs.Ref) *deploy.Stack {
	stack := &deploy.Stack{Client: op.client, Ref: ref}
	stack.Warn = func(summary, detail string) { op.warn(summary, sentence(errors.New(detail))) }
	if op.account != nil {
		stack.Bucket = op.artifactBucket
	}
	if eventsLogged(os.Getenv) {
		stack.Progress = func(event rfs.Event) {
			tflog.Info(ctx, deploy.Describe(event), map[string]any{"stack": ref.Name, "event_type": string(event.Type)})
		}
	}
	return stack
}

// findStack reads the stack that state, or an import, names.
func findStack(ctx context.Context, op *operation, state *stackModel, record deploy.Record) (*rfs.Stack, error) {
	moved := !state.ID.IsNull() && state.ProjectID.IsNull()
	if err := checkProject(ctx, op, &state.ProjectID); err != nil {
		return nil, err
	}
	live, err := lookUpStack(ctx, op.client, state.ref())
	neverSeen := record.FailedCreation && state.CreatedAt.IsNull()
	switch {
	case !errors.Is(err, rfs.StackGone):
		return live, err
	case neverSeen:
		return op.stack(ctx, state.ref()).WaitVisible(ctx)
	case moved:
		return nil, errMovedAndMissing(state.ProjectID.ValueString(), op.client.Region())
	default:
		return nil, err
	}
}

// lookUpStack reads a stack by name, or by an id that was given in place of the name. No call looks up an id.
func lookUpStack(ctx context.Context, client *rfs.Client, ref rfs.Ref) (*rfs.Stack, error) {
	if ref.ID == "" && uuidForm.MatchString(ref.Name) {
		for stack, err := range client.Stacks(ctx) {
			if err != nil {
				return nil, err
			}
			if stack.ID == ref.Name || stack.Name == ref.Name {
				return client.Stack(ctx, stack.Ref)
			}
		}
		return nil, fmt.Errorf("no stack has the id %s: %w", ref.Name, rfs.StackGone)
	}
	if err := rfs.ValidateName(ref.Name); err != nil {
		return nil, err
	}
	return client.Stack(ctx, ref)
}
