package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// createStack calls CreateStack, then DeployStack.
func createStack(ctx context.Context, op *operation, step *change[stackModel]) error {
	state := step.planned
	content, err := step.config.load(ctx, op)
	if err == nil && content.HasTemplate() {
		// Uploading comes first, so that a missing bucket leaves no empty stack behind.
		_, err = content.Request(ctx, op.client, op.artifactBucket)
	}
	if err == nil {
		err = checkProject(ctx, op, &state.ProjectID)
	}
	if err != nil {
		return err
	}

	stack := op.stack(ctx, state.ref())
	creation := &stackStep{operation: op, change: step, content: content, record: stackRecord{contentRecord: contentRecordOf(content)}}
	created, err := stack.Create(ctx, state.settings())
	if stack.Ref.ID == "" {
		return err
	}
	state.ID, state.Changes = types.StringValue(stack.Ref.ID), changesValue(nil)
	if err == nil {
		end := &deploy.Snapshot{Stack: created}
		if content.HasTemplate() {
			end, err = creation.deployFirst(ctx, stack, created)
		}
		if end == nil {
			state.observeMetadata(created)
		}
		err = creation.conclude(end, err)
	}
	if err != nil {
		creation.record.FailedCreation = true
		err = fmt.Errorf("%w\n\n%s", err, stackTaint.advice())
	}
	creation.record.save(ctx, op, state)
	return err
}

// deployFirst deploys on an empty stack, where the guard has nothing to protect but what the template imports.
func (s *stackStep) deployFirst(ctx context.Context, stack *deploy.Stack, created *rfs.Stack) (*deploy.Snapshot, error) {
	guard := s.planned.guard()
	if len(guard) == 0 || !s.content.MayImport() {
		return stack.Deploy(ctx, created, s.content)
	}
	result, err := stack.Redeploy(ctx, created, deploy.Redeployment{Content: s.content, Settings: created.Settings, Guard: guard})
	s.record.Untidy = !tidy(ctx, s.operation, stack) || deploy.MayBeRunning(err)
	return result.End, err
}
