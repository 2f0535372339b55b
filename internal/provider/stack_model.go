package provider

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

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
	ProtectedResources types.Set    `tfsdk:"protected_resources"`
	DetectDrift        types.Bool   `tfsdk:"detect_drift"`
	Changes            types.List   `tfsdk:"changes"`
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
	m.Description = respelt(m.Description, stack.Settings.Description)
	if len(stack.Settings.Agencies) > 0 {
		m.Agencies = stringMap(stack.Settings.Agencies)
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

func (m *stackModel) location() string { return m.Region.ValueString() + "/" + m.Name.ValueString() }

// subject is how warnings name the stack. Terraform folds warnings whose summaries are equal.
func (m *stackModel) subject() string { return "stack " + m.Name.String() }

func (m *stackModel) guard() deploy.Guard { return knownStrings(m.ProtectedResources) }

func (m *stackModel) deletion() deploy.Deletion {
	return deploy.Deletion{Guard: m.guard(), Retain: m.RetainAllResources.ValueBool()}
}

// stackRecord is the private state of a stack.
type stackRecord struct {
	contentRecord

	// Revision is the one that state describes. While it holds, a refresh needs the metadata alone.
	Revision      deploy.Revision   `json:"revision"`
	OutputDigests map[string]string `json:"output_digests,omitempty"`
	// Unfinished means that the end of our own deployment was not seen, and FailedCreation that it was the first.
	Unfinished     bool `json:"unfinished,omitempty"`
	FailedCreation bool `json:"failed_creation,omitempty"`
	// Unconfirmed is a deployment that RFS may have received, and Untidy means that previews may be left. A refresh settles both.
	Unconfirmed *unconfirmedDeployment `json:"unconfirmed,omitempty"`
	Untidy      bool                   `json:"untidy,omitempty"`

	// Terraform plans a replacement with no prior state but this, so it holds what the deletion must be checked with.
	Ref      rfs.Ref         `json:"ref"`
	Region   string          `json:"region"`
	Deletion deploy.Deletion `json:"deletion"`
}

// unconfirmedDeployment holds what RFS cannot be asked about a deployment, for when the stack turns out to have its stamp.
type unconfirmedDeployment struct {
	contentRecord

	Stamp         string `json:"stamp"`
	VarsWOVersion *int64 `json:"vars_wo_version,omitempty"`
}

func (r *stackRecord) save(ctx context.Context, op *operation, state *stackModel) {
	r.Ref, r.Region, r.Deletion = state.ref(), state.Region.ValueString(), state.deletion()
	op.remember(ctx, r)
}

// readUnchanged returns the stack, provided that it is still as state describes it.
func (r *stackRecord) readUnchanged(ctx context.Context, stack *deploy.Stack, state *stackModel) (*rfs.Stack, error) {
	live, err := stack.Read(ctx)
	if errors.Is(err, rfs.ErrNotFound) {
		return nil, deploy.ErrChanged
	}
	if err != nil || deploy.RevisionOf(live) == r.Revision {
		return live, err
	}
	// A failure leaves no revision, so that the next refresh reads everything.
	if r.Revision == (deploy.Revision{}) && live.Status.Failed() && live.Status == state.status() && timeOrNull(live.UpdatedAt).Equal(state.UpdatedAt) {
		return live, nil
	}
	return nil, deploy.ErrChanged
}

// stackMemory carries what one of Terraform's requests learnt about a stack to the next.
type stackMemory struct {
	// refreshed is empty during an apply, which no refresh precedes.
	refreshed syncMap[string, *rfs.Stack]      // by id
	previews  syncMap[string, *deploy.Preview] // by id
	records   syncMap[string, stackRecord]     // by location
}

var changeType = types.ObjectType{AttrTypes: map[string]attr.Type{
	"address":    types.StringType,
	"action":     types.StringType,
	"attributes": types.ListType{ElemType: types.StringType},
}}

// changesValue is null without a preview, since an empty list would say that nothing changed.
func changesValue(changes deploy.Changes) types.List {
	if changes == nil {
		return types.ListNull(changeType)
	}
	elements := make([]attr.Value, len(changes))
	for i, change := range changes {
		elements[i] = types.ObjectValueMust(changeType.AttrTypes, map[string]attr.Value{
			"address":    types.StringValue(change.Address),
			"action":     types.StringValue(string(change.Action)),
			"attributes": stringList(change.Attributes),
		})
	}
	return types.ListValueMust(changeType, elements)
}

// reviewedChanges is nil if the plan showed no preview.
func reviewedChanges(planned types.List) deploy.Changes {
	if planned.IsUnknown() || planned.IsNull() {
		return nil
	}
	changes := deploy.Changes{}
	for _, change := range toCty(planned).AsValueSlice() {
		changes = append(changes, deploy.ResourceChange{
			Address: change.GetAttr("address").AsString(),
			Action:  deploy.Action(change.GetAttr("action").AsString()),
		})
	}
	return changes
}
