package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

var executionPlanResource = &resourceType[executionPlanModel]{
	name: "execution_plan", noun: "execution plan",
	schema:   executionPlanSchema,
	identity: []string{"stack_name", "name"},
	validate: func(ctx context.Context, op *operation, config *executionPlanModel) error {
		return config.validate(ctx, op)
	},
	plan:   planExecutionPlan,
	create: createExecutionPlan,
	read:   readExecutionPlan,
	update: updateExecutionPlan,
	delete: func(ctx context.Context, op *operation, state *executionPlanModel) error {
		if _, err := recallExecutionPlan(ctx, op); err != nil {
			return err
		}
		return op.stack(ctx, state.stackRef()).DeletePlan(ctx, state.ref())
	},
	moves: map[string]func(officialState, *executionPlanModel){
		"huaweicloud_rfs_execution_plan":    moveExecutionPlan("name", "id"),
		"huaweicloud_rfs_execution_plan_v2": moveExecutionPlan("execution_plan_name", "execution_plan_id"),
	},
}

// createExecutionPlan calls CreateExecutionPlan.
func createExecutionPlan(ctx context.Context, op *operation, step *change[executionPlanModel]) error {
	state := step.planned
	record, err := recallExecutionPlan(ctx, op)
	if err != nil {
		return err
	}
	content, err := step.config.load(ctx, op)
	if err != nil {
		return err
	}
	stack, base, err := state.openStack(ctx, op)
	if err != nil {
		return err
	}
	redactor := content.Redactor().And(base.Redactor())
	ref, err := stack.StartPlan(ctx, base.Stack, state.Name.ValueString(), state.Description.ValueString(), content)
	if err != nil {
		return deploy.Explain(err, content.Template, redactor)
	}
	state.ID, state.Expired = types.StringValue(ref.ID), types.BoolValue(false)
	state.TemplateSHA256 = stringOrNull(content.TemplateSHA256())
	record.contentRecord, record.MadeOn = contentRecordOf(content), deploy.RevisionOf(base.Stack)
	op.remember(ctx, record)

	plan, err := stack.AwaitPlan(ctx, ref)
	if plan != nil {
		state.observeMetadata(plan)
	}
	if err != nil {
		return deploy.Explain(err, content.Template, redactor)
	}
	return state.observeItems(ctx, op, stack.Ref, plan, redactor)
}

func moveExecutionPlan(nameAttribute, idAttribute string) func(officialState, *executionPlanModel) {
	return func(old officialState, state *executionPlanModel) {
		state.ID, state.Name, state.Description = old.text(idAttribute), old.text(nameAttribute), old.text("description")
		state.StackName, state.StackID = old.text("stack_name"), old.text("stack_id")
		state.Timeouts = old.timeouts(state.Timeouts)
		state.moveContent(old)

		variables := deploy.Source{VarsBody: state.VarsBody.ValueString(), Vars: template.Values{}, Encrypted: map[string]rfs.EncryptedVar{}}
		for _, item := range old.blocks("vars_structure") {
			name, value := item.text("var_key").ValueString(), item.text("var_value").ValueString()
			if kms := item.block("encryption").block("kms"); kms != nil {
				variables.Encrypted[name] = rfs.EncryptedVar{Value: value, KMSKeyID: kms.text("id").ValueString(), CipherText: kms.text("cipher_text").ValueString()}
			} else {
				variables.Vars[name] = cty.StringVal(value)
			}
		}
		state.observeVariables(variables)
	}
}
