package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

type stackModel struct {
	objectModel
	contentModel
	stackFactsModel
	timeoutsModel

	Name               types.String `tfsdk:"name"`
	ProjectID          types.String `tfsdk:"project_id"`
	RetainAllResources types.Bool   `tfsdk:"retain_all_resources"`
	PreviewChanges     types.Bool   `tfsdk:"preview_changes"`
	PreviewValues      types.Bool   `tfsdk:"preview_values"`
	ProtectedResources types.Set    `tfsdk:"protected_resources"`
	DetectDrift        types.Bool   `tfsdk:"detect_drift"`
	VarsURISHA256      types.String `tfsdk:"vars_uri_sha256"`
	Changes            types.List   `tfsdk:"changes"`
	ReceiptID          types.String `tfsdk:"receipt_id"`
}

// stackFactsModel is what RFS says of a stack, for the resource and the data source alike.
type stackFactsModel struct {
	Description              types.String  `tfsdk:"description"`
	Agencies                 types.Map     `tfsdk:"agencies"`
	EnableAutoRollback       types.Bool    `tfsdk:"enable_auto_rollback"`
	EnableDeletionProtection types.Bool    `tfsdk:"enable_deletion_protection"`
	Status                   types.String  `tfsdk:"status"`
	CreatedAt                types.String  `tfsdk:"created_at"`
	UpdatedAt                types.String  `tfsdk:"updated_at"`
	Outputs                  types.Dynamic `tfsdk:"outputs"`
	SensitiveOutputNames     types.List    `tfsdk:"sensitive_output_names"`
}

func (m *stackFactsModel) settings() rfs.StackSettings {
	return rfs.StackSettings{
		Description:        m.Description.ValueString(),
		Agencies:           knownEntries(m.Agencies),
		AutoRollback:       m.EnableAutoRollback.ValueBool(),
		DeletionProtection: m.EnableDeletionProtection.ValueBool(),
	}
}

func (m *stackFactsModel) settingsKnown() bool {
	return whollyKnown(m.Description, m.Agencies, m.EnableAutoRollback, m.EnableDeletionProtection)
}

func (m *stackFactsModel) status() rfs.StackStatus { return rfs.StackStatus(m.Status.ValueString()) }

// observeMetadata keeps the spelling of settings that are empty.
func (m *stackFactsModel) observeMetadata(stack *rfs.Stack) {
	m.Description = refreshedString(m.Description, stack.Settings.Description)
	if len(stack.Settings.Agencies) > 0 {
		m.Agencies = stringMap(stack.Settings.AgenciesAs(knownEntries(m.Agencies)))
	} else if len(m.Agencies.Elements()) > 0 {
		m.Agencies = types.MapNull(types.StringType)
	}
	m.EnableAutoRollback = types.BoolValue(stack.Settings.AutoRollback)
	m.EnableDeletionProtection = types.BoolValue(stack.Settings.DeletionProtection)
	m.Status = types.StringValue(string(stack.Status))
	m.CreatedAt, m.UpdatedAt = timeOrNull(stack.CreatedAt), timeOrNull(stack.UpdatedAt)
}

func (m *stackModel) ref() rfs.Ref {
	return rfs.Ref{Name: m.Name.ValueString(), ID: m.ID.ValueString()}
}

func (m *stackModel) location() string {
	return locationOf(m.Region.ValueString(), m.Name.ValueString())
}

func locationOf(region, name string) string { return region + "/" + name }

// subject is how warnings name the stack. Terraform folds warnings whose summaries are equal.
func (m *stackModel) subject() string { return "stack " + m.Name.String() }

func (m *stackModel) source() content.Source {
	source := m.contentModel.source()
	source.VarsURISHA256 = m.VarsURISHA256.ValueString()
	return source
}

func (m *stackModel) contentKnown() bool {
	return m.contentModel.contentKnown() && !m.VarsURISHA256.IsUnknown()
}

func (m *stackModel) optionsKnown() bool {
	return whollyKnown(m.DetectDrift, m.PreviewChanges, m.PreviewValues)
}

func (m *stackModel) safeguards(op *operation) deploy.Safeguards {
	safeguards := op.safeguards(m.ProtectedResources, m.PreviewChanges)
	safeguards.Retain = m.RetainAllResources.ValueBool()
	return safeguards
}
