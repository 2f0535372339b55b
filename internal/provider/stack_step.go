package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// stackStep is one stack's planning, creation or update, with the content of its configuration.
type stackStep struct {
	*operation
	*change[stackModel]
	record  stackRecord
	content *deploy.Content
}

func (s *stackStep) recorded() deploy.Recorded { return s.prior.recorded(s.record.contentRecord) }

func (s *stackStep) sameSecretNames() bool {
	return slices.Equal(s.content.SecretNames(), s.record.SecretNames)
}

func (s *stackStep) newSecretsVersion() bool {
	return !s.planned.VarsWOVersion.Equal(s.prior.VarsWOVersion)
}

func (s *stackStep) needsDeployment(live *rfs.Stack) bool {
	recorded := s.recorded()
	return live.Status != rfs.DeploymentComplete || s.newSecretsVersion() ||
		!s.content.SameTemplate(recorded) || !s.content.SameVariables(recorded, live.Vars)
}

func (s *stackStep) checkRedeployment(live *rfs.Stack) error {
	if err := s.content.CheckNothingDropped(s.recorded(), live.Vars, s.newSecretsVersion()); err != nil {
		return err
	}
	return s.content.CheckDeployable(s.artifactBucket)
}

// conclude completes the planned model and the record with the end of a deployment, which is nil if it was not seen.
// It returns the outcome, or an error if a good one is not what was planned.
func (s *stackStep) conclude(end *deploy.Snapshot, outcome error) error {
	state, record := s.planned, &s.record
	record.contentRecord, record.Unfinished = contentRecordOf(s.content), errors.Is(outcome, deploy.ErrUnfinished)
	record.Revision, record.OutputDigests, record.Unconfirmed = deploy.Revision{}, nil, nil
	if end == nil {
		if record.Unfinished {
			state.Status = types.StringValue(string(rfs.DeploymentInProgress))
		}
		return outcome
	}
	planned := *state
	state.observeMetadata(end.Stack)
	outputs, sensitiveNames := outputsOf(end)
	state.Outputs = fulfilOutputs(planned.Outputs, outputs)
	if planned.SensitiveOutputNames.IsUnknown() {
		state.SensitiveOutputNames = sensitiveNames
	}
	if planned.TemplateSHA256.IsUnknown() {
		state.TemplateSHA256 = stringOrNull(end.TemplateSHA256)
	}
	if outcome != nil {
		return outcome
	}
	if !deploy.SameSettings(planned.settings(), state.settings()) || !keepsPlannedOutputs(planned.Outputs, state.Outputs) {
		return errors.New("the stack was deployed, but its settings or outputs are not the planned ones, so someone else has changed it meanwhile; make a new plan")
	}
	// Without a revision, the next refresh reads everything.
	if !end.Superseded {
		record.Revision, record.OutputDigests = deploy.RevisionOf(end.Stack), deploy.OutputDigests(end.Template)
	}
	return nil
}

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

// tidy deletes the stack's previews, which is not worth failing a run for.
func tidy(ctx context.Context, op *operation, stack *deploy.Stack) (done bool) {
	err := rfs.UnlessNotFound(stack.Tidy(ctx))
	if err != nil && ctx.Err() == nil {
		op.warn(fmt.Sprintf("Cannot delete the previews of stack %q", stack.Ref.Name), sentence(err))
	}
	return err == nil
}
