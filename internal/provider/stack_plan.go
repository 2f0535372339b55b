package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
)

// These map the plan of a stack to known and unknown values. A planned deployment has an unknown status.

func (m *stackModel) planCreation(config *stackModel, goal deploy.Goal, changes deploy.Changes) {
	m.planDeployment(config, goal, nil)
	m.VarsURISHA256 = plannedVarsHash(config, nil, goal)
	if changes != nil {
		m.Changes = changesValue(changes)
	}
	if !goal.HasTemplate {
		m.TemplateSHA256 = types.StringNull()
		m.Outputs, m.SensitiveOutputNames = outputsOf(&deploy.Snapshot{})
	}
}

func (m *stackModel) planUpdate(config, prior *stackModel, goal deploy.Goal, plan *deploy.Plan) {
	m.ProjectID, m.CreatedAt = prior.ProjectID, prior.CreatedAt
	m.keepLinks(&prior.contentModel)
	m.keepSpelling(&prior.templateModel, goal.Content)
	if plan.Step == deploy.Keep {
		m.planSameContent(config, prior, goal)
		return
	}

	kept := keptOutputs(prior.Outputs, plan.Outputs)
	m.planDeployment(config, goal, kept)
	m.VarsURISHA256 = plannedVarsHash(config, prior, goal)
	if plan.Preview != nil && !plan.IsForecast {
		m.Changes = changesValue(plan.Preview.Changes)
	}
	// Any other plan has it null, so Terraform stops an apply that finds the receipt of a plan which is not its own.
	if plan.Receipted {
		m.ReceiptID = types.StringUnknown()
	}
}

func (m *stackModel) planSameContent(config, prior *stackModel, goal deploy.Goal) {
	m.Status, m.UpdatedAt = prior.Status, prior.UpdatedAt
	m.Outputs, m.SensitiveOutputNames = prior.Outputs, prior.SensitiveOutputNames
	m.Changes, m.ReceiptID = prior.Changes, prior.ReceiptID
	m.TemplateSHA256 = configuredOr(config.TemplateSHA256, prior.TemplateSHA256)
	m.VarsURISHA256 = knownOr(plannedVarsHash(config, prior, goal), prior.VarsURISHA256)
	if !m.settingsKnown() || !deploy.SameSettings(m.settings(), prior.settings()) {
		m.UpdatedAt = types.StringUnknown()
	}
}

// planDeployment leaves known only what identifies the content, and the outputs that the deployment keeps.
func (m *stackModel) planDeployment(config *stackModel, goal deploy.Goal, kept map[string]attr.Value) {
	m.Status, m.UpdatedAt = types.StringUnknown(), types.StringUnknown()
	m.Outputs, m.SensitiveOutputNames = plannedOutputs(goal.Content.Template, kept)
	m.Changes, m.ReceiptID = types.ListUnknown(changeType), types.StringNull()
	m.TemplateSHA256 = configuredOr(config.TemplateSHA256, plannedSHA256(goal.Content))
}

// plannedVarsHash does not depend on the step, which may differ at apply.
func plannedVarsHash(config, prior *stackModel, goal deploy.Goal) types.String {
	hash := stringOrNull(goal.Content.VarsURISHA256)
	unread := hash.IsNull() && !config.VarsURI.IsNull()
	// State that has a link without a hash gets one from its next deployment, and must not plan a change for it.
	unrecorded := prior != nil && !prior.VarsURI.IsNull() && prior.VarsURISHA256.IsNull()
	if unread || unrecorded {
		hash = types.StringUnknown()
	}
	return configuredOr(config.VarsURISHA256, hash)
}

var changeType = types.ObjectType{AttrTypes: map[string]attr.Type{
	"address":    types.StringType,
	"action":     types.StringType,
	"attributes": types.ListType{ElemType: types.StringType},
	"before":     types.MapType{ElemType: types.StringType},
	"after":      types.MapType{ElemType: types.StringType},
}}

// changesValue is null without a preview, since an empty list would say that nothing changed.
func changesValue(changes deploy.Changes) types.List {
	if changes == nil {
		return types.ListNull(changeType)
	}
	elements := make([]attr.Value, len(changes))
	for i, change := range changes {
		elements[i] = types.ObjectValueMust(changeType.AttrTypes, changeValues(change))
	}
	return types.ListValueMust(changeType, elements)
}

func changeValues(change deploy.ResourceChange) map[string]attr.Value {
	return map[string]attr.Value{
		"address":    types.StringValue(change.Address),
		"action":     types.StringValue(string(change.Action)),
		"attributes": stringList(change.Attributes),
		"before":     stringMapOrNull(change.Before),
		"after":      stringMapOrNull(change.After),
	}
}
