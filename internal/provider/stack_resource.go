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

// A provider is not told a resource's address.
const untaintAdvice = "While the stack is marked as tainted, Terraform plans to delete it and start again. " +
	"To keep what it has deployed and resume in place, run this with the resource's address, and apply again:\n\n" +
	"  terraform untaint rfs_stack.NAME"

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

// checkProject keeps "no such stack" in another project from being taken to mean that ours is gone.
func checkProject(ctx context.Context, op *operation, recorded *types.String) error {
	project, err := op.client.ProjectID(ctx)
	if err != nil {
		return err
	}
	if known := recorded.ValueString(); known != "" && known != project {
		return fmt.Errorf("it is in project %s, but the provider's credentials are for project %s in %s; "+
			"use the credentials of the account that holds it", known, project, op.client.Region())
	}
	*recorded = types.StringValue(project)
	return nil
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
			end, err = stack.Deploy(ctx, created, content)
		}
		if end == nil {
			state.observeMetadata(created)
		}
		err = state.conclude(record, content, end, err)
	}
	if err != nil {
		record.FailedCreation = true
		err = fmt.Errorf("%w\n\n%s", err, untaintAdvice)
	}
	record.save(ctx, op, state)
	return err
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

// deleteStack calls DeleteStack or DeleteStackEnhanced.
func deleteStack(ctx context.Context, op *operation, state *stackModel) error {
	if err := checkProject(ctx, op, &state.ProjectID); err != nil {
		return err
	}
	deletion := state.deletion()
	deletion.Tainted = !op.recall(ctx, &stackRecord{})
	err := op.stack(ctx, state.ref()).Delete(ctx, deletion)
	if errors.Is(err, deploy.ErrWorthKeeping) || deletion.Tainted && (errors.Is(err, deploy.ErrDeletionProtected) || errors.Is(err, deploy.ErrProtected)) {
		return fmt.Errorf("%w.\n\n%s\n\nTo replace it all the same, untaint it and apply with -replace", err, untaintAdvice)
	}
	return err
}

func moveStack(old officialState, state *stackModel) {
	state.ID, state.Name, state.Description = old.text("id"), old.text("name"), old.text("description")
	state.RetainAllResources = old.flag("retain_all_resources")
	state.Timeouts = old.timeouts(state.Timeouts)
	state.moveContent(old)
}

func listStacks(ctx context.Context, op *operation, _ *stackModel) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for stack, err := range op.client.Stacks(ctx) {
			if !yield(stack.Name, err) {
				return
			}
		}
	}
}
