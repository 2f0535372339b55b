package provider

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// planExecutionPlan plans to apply an approved plan by leaving its status unknown.
func planExecutionPlan(ctx context.Context, op *operation, step *change[executionPlanModel]) error {
	planned, prior := step.planned, step.prior
	if planned == nil || step.replacing() {
		return nil
	}
	content, err := step.config.plan(ctx, op, planned.subject())
	if err != nil {
		return err
	}
	if prior == nil {
		planned.TemplateSHA256, planned.Outputs = plannedSHA256(content), types.DynamicNull()
		if op.account == nil {
			return nil
		}
		return content.CheckDeployable(op.artifactBucket)
	}

	// Outputs are null until the plan has been applied with success, which its status does not tell.
	approved := prior.Outputs.IsNull() && planned.ApprovedID.Equal(prior.ID)
	reason, err := whyOutdated(ctx, op, step, content)
	if err != nil {
		return err
	}
	if reason != "" {
		if approved {
			op.warn(fmt.Sprintf("The approved %s is not applied", planned.subject()), reason+" A new plan takes its place, and needs its own approval.")
		}
		// What has changed may be in no attribute, as with a file behind a link.
		planned.ID = types.StringUnknown()
		step.replaceFor.Append(path.Root("id"))
		return nil
	}

	description := planned.Description
	planned.keepLinks(&prior.contentModel)
	planned.planFactsModel, planned.StackID, planned.Outputs = prior.planFactsModel, prior.StackID, prior.Outputs
	planned.Description, planned.TemplateSHA256 = description, prior.TemplateSHA256
	if content.Template != nil {
		planned.TemplateSHA256 = plannedSHA256(content)
	}
	if approved || prior.Outputs.IsNull() && planned.ApprovedID.IsUnknown() {
		planned.Status, planned.AppliedAt, planned.Outputs = types.StringUnknown(), types.StringUnknown(), types.DynamicUnknown()
	}
	if approved {
		planned.Outputs, _ = plannedOutputs(content.Template, nil)
	}
	return nil
}

// whyOutdated says why the plan in state no longer serves the configuration, or nothing if it does.
func whyOutdated(ctx context.Context, op *operation, step *change[executionPlanModel], content *deploy.Content) (string, error) {
	const changed = "Its inputs have changed."
	config, prior := step.config, step.prior
	var record executionPlanRecord
	op.recall(ctx, &record)
	recorded := prior.recorded(record.contentRecord)
	// An imported plan's template cannot be read back, so the configured one is taken on trust.
	canCompare := !prior.TemplateSHA256.IsNull() || content.Template == nil && prior.hasTemplate()

	switch {
	case prior.Expired.ValueBool():
		return "The stack has been deployed since it was made.", nil
	case prior.Status.ValueString() == string(rfs.PlanCreationFailed):
		return "RFS could not make it.", nil
	case !config.contentKnown() || !whollyKnown(config.Description),
		!config.StackID.IsNull() && !config.StackID.Equal(prior.StackID),
		config.Description.ValueString() != prior.Description.ValueString(),
		!config.VarsWOVersion.Equal(prior.VarsWOVersion),
		canCompare && !content.SameTemplate(recorded):
		return changed, nil
	case config.sameVariableInputs(&prior.contentModel) && slices.Equal(content.SecretNames(), record.SecretNames):
		return "", nil
	case op.client == nil:
		return changed, nil
	}
	plan, err := op.client.Plan(ctx, prior.stackRef(), prior.ref())
	if err != nil || content.SameVariables(recorded, plan.Vars) {
		return "", err
	}
	return changed, nil
}
