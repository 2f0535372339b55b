package provider

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// planStack runs when Terraform plans, and again just before it applies, and must come to the same result both times.
// It plans a deployment by leaving the status unknown.
func planStack(ctx context.Context, op *operation, step *change[stackModel]) error {
	var record stackRecord
	hasRecord := op.recall(ctx, &record)
	if err := planStackDeletion(ctx, op, step, &record, hasRecord); err != nil || step.planned == nil || step.replacing() {
		return err
	}

	content, err := step.config.plan(ctx, op, step.planned.subject())
	if err != nil {
		return err
	}
	if content.Template != nil {
		if idle := step.planned.guard().Idle(content.Template); len(idle) > 0 {
			op.warn(fmt.Sprintf("Some protected_resources of %s match nothing", step.planned.subject()),
				"The template has no resource that matches "+strings.Join(idle, " or ")+".")
		}
	}
	plan := &stackPlan{stackStep{operation: op, change: step, record: record, content: content}}
	if step.prior == nil {
		return plan.creation()
	}
	return plan.update(ctx)
}

// stackPlan decides what becomes of one stack.
type stackPlan struct{ stackStep }

func (p *stackPlan) creation() error {
	if !p.config.hasTemplate() {
		p.planned.TemplateSHA256 = types.StringNull()
		p.planned.Outputs, p.planned.SensitiveOutputNames = outputsOf(&deploy.Snapshot{})
		return nil
	}
	return p.deployment(nil)
}

func (p *stackPlan) update(ctx context.Context) error {
	p.keepResults()
	if !p.config.hasTemplate() {
		return nil
	}
	unchanged, detectDrift := p.looksUnchanged(), p.planned.DetectDrift.ValueBool()
	switch {
	case !p.config.contentKnown() || !whollyKnown(p.config.DetectDrift, p.config.PreviewChanges):
		return p.blindDeployment("Some of its inputs are not known until apply.")
	case unchanged && !detectDrift:
		return nil
	case p.client == nil:
		return p.blindDeployment("The provider's settings are not known until apply.")
	case p.prior.status().Busy():
		if unchanged {
			return nil
		}
		return p.blindDeployment(fmt.Sprintf("It is %s. The apply will wait for it, and deploy if that is still needed.", p.prior.status()))
	}

	stack := p.stack(ctx, p.prior.ref())
	live, refreshed, err := p.live(ctx, stack)
	if err != nil {
		return err
	}
	needed := p.needsDeployment(live)
	if !needed && !detectDrift {
		return nil // Only the spelling differs, and the update records it.
	}
	switch err := p.checkRedeployment(live); {
	case err != nil && needed:
		return err
	case err != nil:
		return p.skipDrift(err)
	case !p.previews():
		return p.deployment(nil)
	default:
		return p.preview(ctx, stack, live, refreshed, needed)
	}
}

// keepResults plans that the stack's content stays as it is.
func (p *stackPlan) keepResults() {
	planned, prior := p.planned, p.prior
	planned.ProjectID, planned.CreatedAt, planned.UpdatedAt = prior.ProjectID, prior.CreatedAt, prior.UpdatedAt
	planned.Status, planned.TemplateSHA256, planned.Changes = prior.Status, prior.TemplateSHA256, prior.Changes
	planned.Outputs, planned.SensitiveOutputNames = prior.Outputs, prior.SensitiveOutputNames
	planned.keepLinks(&prior.contentModel)
	planned.keepJSON(&prior.templateModel, p.content)
	if !planned.settingsKnown() || !deploy.SameSettings(planned.settings(), prior.settings()) {
		planned.UpdatedAt = types.StringUnknown()
	}
}

// looksUnchanged reports whether state alone shows that there is nothing to deploy.
func (p *stackPlan) looksUnchanged() bool {
	status := p.prior.status()
	// Terraform withholds vars_wo under ignore_changes, so its absence alone is no change.
	sameSecrets := p.config.VarsWO.IsNull() || p.sameSecretNames()
	return (status == rfs.DeploymentComplete || status.Busy() && !p.record.Unfinished) &&
		p.content.SameTemplate(p.recorded()) &&
		p.planned.sameVariableInputs(&p.prior.contentModel) &&
		!p.newSecretsVersion() && sameSecrets
}

// live returns the stack that state describes. Unless it has just been refreshed, someone may have changed it since.
func (p *stackPlan) live(ctx context.Context, stack *deploy.Stack) (live *rfs.Stack, refreshed bool, err error) {
	if live, refreshed = p.stacks.refreshed.load(stack.Ref.ID); refreshed {
		return live, true, nil
	}
	if err := checkProject(ctx, p.operation, &p.prior.ProjectID); err != nil {
		return nil, false, err
	}
	live, err = p.record.readUnchanged(ctx, stack, p.prior)
	return live, false, err
}

// deployment plans the results of a deployment. With a preview, the outputs that are only ids of untouched resources stay known.
func (p *stackPlan) deployment(preview *deploy.Preview) error {
	planned := p.planned
	planned.Status, planned.UpdatedAt = types.StringUnknown(), types.StringUnknown()
	planned.TemplateSHA256, planned.Changes = plannedSHA256(p.content), types.ListUnknown(changeType)
	kept := map[string]attr.Value{}
	if preview != nil {
		planned.Changes = changesValue(preview.Changes)
		if p.content.Template != nil && p.prior.status() == rfs.DeploymentComplete {
			for _, name := range preview.StableOutputs(p.content.Template, p.record.OutputDigests) {
				if value, known := attributesOf(p.prior.Outputs)[name]; known && !value.IsNull() {
					kept[name] = value
				}
			}
		}
	}
	planned.Outputs, planned.SensitiveOutputNames = plannedOutputs(p.content.Template, kept)
	if p.prior == nil && p.account != nil {
		return p.content.CheckDeployable(p.artifactBucket)
	}
	return nil
}
