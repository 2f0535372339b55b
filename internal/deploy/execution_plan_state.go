package deploy

import (
	"context"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// PlanRecord is what Terraform keeps of an rfs_execution_plan in private state.
type PlanRecord struct {
	content.Record

	ProjectID string   `json:"project_id"`
	MadeOn    Revision `json:"made_on"`
	// EchoedByPlan are the secrets that the plan's metadata has returned as they were sent.
	EchoedByPlan []string `json:"echoed_by_plan,omitempty"`
	// LastApplied is inherited from the plan that this one has replaced.
	LastApplied AppliedPlan `json:"last_applied,omitzero"`
}

// AppliedPlan is the latest plan of a resource that was applied. Its successors keep its secrets and its protection.
type AppliedPlan struct {
	content.Record

	ID             string `json:"id"`
	SecretsVersion *int64 `json:"vars_wo_version,omitempty"`
	// Protected is as in Record.
	Protected Protected `json:"protected,omitempty"`
}

// NoteRunning notes that the stack runs the plan. A secret is echoed if the stack shows it as the plan has echoed it.
func (r *PlanRecord) NoteRunning(stack *rfs.Stack, plan *rfs.Plan) {
	r.EchoedSecrets = content.Agreeing(r.EchoedByPlan, plan.Vars, stack.Vars)
	r.EchoChecked = len(r.SecretNames) > 0
}

// PlanState is what Terraform's state says of an rfs_execution_plan.
type PlanState struct {
	Record  PlanRecord
	Ref     rfs.Ref
	Source  content.Source
	Status  rfs.PlanStatus
	Expired bool
	// Deployed means that it was applied with success, which its status does not tell.
	Deployed bool
}

// LastApplied is this plan if it has been applied, and otherwise the one before.
func (s PlanState) LastApplied() AppliedPlan {
	if s.Status != rfs.PlanApplied && s.Status != rfs.PlanApplyInProgress {
		return s.Record.LastApplied
	}
	applied := s.Record.LastApplied
	applied.Record, applied.ID, applied.SecretsVersion = s.Record.Record, s.Ref.ID, s.Source.SecretsVersion
	return applied
}

// MakePlan starts a plan of the wanted content that follows last, and returns what was sent.
func (s *Stack) MakePlan(
	ctx context.Context, base *rfs.Stack, name, description string, wanted *content.Content, last AppliedPlan,
) (rfs.Ref, *content.Content, error) {
	state := State{Record: Record{Record: last.Record}, Source: content.Source{SecretsVersion: last.SecretsVersion}}
	next, secrets, err := s.resolveOn(wanted, state, base)
	if err != nil {
		return rfs.Ref{}, nil, err
	}
	if last.Digest == "" {
		secrets.Resent = next.OverwrittenSecrets(base.Vars) // Nothing says which version the stack holds.
	}
	s.warnOfResent(secrets.Resent)
	ref, err := s.startPlan(ctx, base, name, description, next)
	return ref, next, next.Redactor(base.Vars).Explain(err)
}

// InputsChanged is why a plan is outdated when the configuration no longer asks for it.
const InputsChanged = "its inputs have changed"

// WhyOutdated says why the plan in state no longer serves the wanted content, or nothing if it does.
func (s *Stack) WhyOutdated(ctx context.Context, state PlanState, wanted *content.Content) (string, error) {
	recorded := content.Recorded{Record: state.Record.Record, Source: state.Source}
	// An imported plan's template cannot be read back, so the configured one is taken on trust.
	onlyLinksKnown := wanted.Template == nil && state.Source.TemplateURI != ""
	canCompare := state.Source.TemplateSHA256 != "" || onlyLinksKnown
	switch {
	case state.Expired:
		return "the stack has been deployed since it was made", nil
	case state.Status == rfs.PlanCreationFailed:
		return "RFS could not make it", nil
	case canCompare && !wanted.SameTemplate(recorded):
		return InputsChanged, nil
	case wanted.SpeltAs(recorded):
		return "", nil
	case s.Client == nil:
		return InputsChanged, nil
	}
	plan, err := s.Client.Plan(ctx, s.Ref, state.Ref)
	if err != nil || wanted.SameVariables(recorded, plan.Vars) {
		return "", err
	}
	return InputsChanged, nil
}
