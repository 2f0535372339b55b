package provider

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

var stackResource = &resourceType[stackModel]{
	name: "stack", noun: "stack",
	schema:   stackSchema,
	identity: []string{"name"},
	validate: validateStack,
	plan:     planStack,
	create:   createStack,
	read:     readStack,
	update:   updateStack,
	delete:   deleteStack,
	moves: map[string]func(officialState, *stackModel){
		"huaweicloud_rfs_stack": moveStack,
		"huaweicloud_rf_stack":  moveStack,
	},
	list: listStacks,
}

var stackTaint = taint{name: "stack", noun: "stack"}

// stack returns the means to change a stack. Its events are polled for only if there is a log to show them in.
func (op *operation) stack(ctx context.Context, ref rfs.Ref) *deploy.Stack {
	stack := &deploy.Stack{Client: op.client, Ref: ref, Bucket: op.artifactBucket}
	if logWanted() {
		stack.Progress = func(event rfs.Event) {
			tflog.Info(ctx, deploy.Describe(event), map[string]any{"stack": ref.Name, "event_type": string(event.Type)})
		}
	}
	return stack
}

func validateStack(ctx context.Context, op *operation, config *stackModel) error {
	return config.validate(ctx, op)
}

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

	stack, record := op.stack(ctx, state.ref()), &stackRecord{contentRecord: contentRecordOf(content)}
	created, err := stack.Create(ctx, state.settings())
	if stack.Ref.ID == "" {
		return err
	}
	state.ID, state.Changes = types.StringValue(stack.Ref.ID), changesValue(nil)
	if err == nil {
		end := &deploy.Snapshot{Stack: created}
		if content.HasTemplate() {
			end, err = deployFirst(ctx, op, stack, record, created, content, state.guard())
		}
		if end == nil {
			state.observeMetadata(created)
		}
		err = state.conclude(record, content, end, err)
	}
	if err != nil {
		record.FailedCreation = true
		err = fmt.Errorf("%w\n\n%s", err, stackTaint.advice())
	}
	record.save(ctx, op, state)
	return err
}

// deployFirst deploys on an empty stack, where the guard has nothing to protect but what the template imports.
func deployFirst(ctx context.Context, op *operation, stack *deploy.Stack, record *stackRecord, created *rfs.Stack, content *deploy.Content, guard deploy.Guard) (*deploy.Snapshot, error) {
	if len(guard) == 0 || !content.MayImport() {
		return stack.Deploy(ctx, created, content)
	}
	result, err := stack.Redeploy(ctx, created, deploy.Redeployment{Content: content, Settings: created.Settings, Guard: guard})
	record.Untidy = !tidy(ctx, op, stack) || deploy.MayBeRunning(err)
	return result.End, err
}

// conclude completes a planned model with the end of a deployment of content, which is nil if it was not seen.
// It returns the outcome, or an error if a good one is not what was planned.
func (m *stackModel) conclude(record *stackRecord, content *deploy.Content, end *deploy.Snapshot, outcome error) error {
	record.contentRecord, record.Unfinished = contentRecordOf(content), errors.Is(outcome, deploy.ErrUnfinished)
	record.Revision, record.OutputDigests, record.Unconfirmed = deploy.Revision{}, nil, nil
	if end == nil {
		if record.Unfinished {
			m.Status = types.StringValue(string(rfs.DeploymentInProgress))
		}
		return outcome
	}
	planned := *m
	m.observeMetadata(end.Stack)
	outputs, sensitiveNames := outputsOf(end)
	m.Outputs = fulfilOutputs(planned.Outputs, outputs)
	if planned.SensitiveOutputNames.IsUnknown() {
		m.SensitiveOutputNames = sensitiveNames
	}
	if planned.TemplateSHA256.IsUnknown() {
		m.TemplateSHA256 = stringOrNull(end.TemplateSHA256)
	}
	if outcome != nil {
		return outcome
	}
	if !deploy.SameSettings(planned.settings(), m.settings()) || !keepsPlannedOutputs(planned.Outputs, m.Outputs) {
		return errors.New("the stack was deployed, but its settings or outputs are not the planned ones, so someone else has changed it meanwhile; make a new plan")
	}
	// Without a revision, the next refresh reads everything.
	if !end.Superseded {
		record.Revision, record.OutputDigests = deploy.RevisionOf(end.Stack), deploy.OutputDigests(end.Template)
	}
	return nil
}

func moveStack(old officialState, state *stackModel) {
	state.ID, state.Name, state.Description = old.text("id"), old.text("name"), old.text("description")
	state.RetainAllResources = old.flag("retain_all_resources")
	state.Timeouts = old.timeouts(state.Timeouts)
	state.moveContent(old)
}

func listStacks(ctx context.Context, op *operation, _ *stackModel) iter.Seq2[string, error] {
	return namesOf(op.client.Stacks(ctx), func(stack rfs.StackSummary) string { return stack.Name })
}
