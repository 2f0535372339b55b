package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rollout"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

type stackSetModel struct {
	objectModel
	templateModel
	varsModel
	stackSetFactsModel
	timeoutsModel

	Name                     types.String  `tfsdk:"name"`
	ProjectID                types.String  `tfsdk:"project_id"`
	CallIdentity             types.String  `tfsdk:"call_identity"`
	EnableDeletionProtection types.Bool    `tfsdk:"enable_deletion_protection"`
	Targets                  types.Map     `tfsdk:"targets"`
	TargetVars               types.Dynamic `tfsdk:"target_vars"`
	OperationPreferences     types.Object  `tfsdk:"operation_preferences"`
	// Instances holds strings because Terraform and the framework are several times slower on objects.
	Instances types.Map `tfsdk:"instances"`
}

// stackSetFactsModel is what RFS says of a stack set, for the resource and the data source alike.
type stackSetFactsModel struct {
	Description              types.String `tfsdk:"description"`
	InitialStackDescription  types.String `tfsdk:"initial_stack_description"`
	PermissionModel          types.String `tfsdk:"permission_model"`
	AdministrationAgency     types.String `tfsdk:"administration_agency"`
	ManagedAgency            types.String `tfsdk:"managed_agency"`
	EnableParallelOperations types.Bool   `tfsdk:"enable_parallel_operations"`
	CreatedAt                types.String `tfsdk:"created_at"`
}

func (m *stackSetFactsModel) permissions() rfs.PermissionModel {
	return rfs.PermissionModel(m.PermissionModel.ValueString())
}

func (m *stackSetFactsModel) settings() rfs.SetSettings {
	return rfs.SetSettings{
		Description:             m.Description.ValueString(),
		InitialStackDescription: m.InitialStackDescription.ValueString(),
		AdministrationAgency:    m.AdministrationAgency.ValueString(),
		ManagedAgency:           m.ManagedAgency.ValueString(),
		ParallelOperations:      m.EnableParallelOperations.ValueBool(),
	}
}

func (m *stackSetFactsModel) observeMetadata(set *rfs.StackSet) {
	settings := set.Settings(m.AdministrationAgency.ValueString())
	m.Description = respelt(m.Description, settings.Description)
	m.InitialStackDescription = respelt(m.InitialStackDescription, settings.InitialStackDescription)
	m.PermissionModel = types.StringValue(string(set.PermissionModel))
	m.AdministrationAgency, m.ManagedAgency = stringOrNull(settings.AdministrationAgency), stringOrNull(settings.ManagedAgency)
	m.EnableParallelOperations = types.BoolValue(settings.ParallelOperations)
	m.CreatedAt = timeOrNull(set.CreatedAt)
}

// callIdentity leaves SELF out, since that is the default and a self-managed set takes no identity.
func callIdentity(attribute types.String) rfs.CallIdentity {
	if identity := rfs.CallIdentity(attribute.ValueString()); identity != rfs.AsSelf {
		return identity
	}
	return ""
}

func setRef(name, id, identity types.String) rfs.SetRef {
	return rfs.SetRef{Ref: rfs.Ref{Name: name.ValueString(), ID: id.ValueString()}, Identity: callIdentity(identity)}
}

func (m *stackSetModel) ref() rfs.SetRef { return setRef(m.Name, m.ID, m.CallIdentity) }

func (m *stackSetModel) set(op *operation, ledger *rollout.Ledger) *rollout.Set {
	return &rollout.Set{Client: op.client, Ref: m.ref(), Ledger: ledger}
}

func (m *stackSetModel) location() string { return m.Region.ValueString() + "/" + m.Name.ValueString() }

func (m *stackSetModel) subject() string { return "stack set " + m.Name.String() }

func (m *stackSetModel) content() *contentModel {
	return &contentModel{templateModel: m.templateModel, varsModel: m.varsModel}
}

func (m *stackSetModel) recorded() content.Recorded {
	return content.Recorded{Source: m.content().source()}
}

func (m *stackSetModel) setContent(model *contentModel) {
	m.templateModel, m.varsModel = model.templateModel, model.varsModel
}

type targetModel struct {
	Regions               types.List   `tfsdk:"regions"`
	DomainIDs             types.List   `tfsdk:"domain_ids"`
	DomainIDsURI          types.String `tfsdk:"domain_ids_uri"`
	OrganizationalUnitIDs types.List   `tfsdk:"organizational_unit_ids"`
	DomainIDFilterType    types.String `tfsdk:"domain_id_filter_type"`
}

// targets leaves out those that are unknown as a whole.
func (m *stackSetModel) targets(ctx context.Context, op *operation) map[string]targetModel {
	targets := map[string]targetModel{}
	for name, element := range m.Targets.Elements() {
		if object, ok := element.(types.Object); ok && !object.IsUnknown() && !object.IsNull() {
			var target targetModel
			op.diags.Append(object.As(ctx, &target, basetypes.ObjectAsOptions{})...)
			targets[name] = target
		}
	}
	return targets
}

// overrides returns the variables that target_vars gives a target, as far as their names are known.
func (m *stackSetModel) overrides(target string) template.Values {
	if vars, ok := attributesOf(m.TargetVars)[target]; ok {
		if values := toCty(vars); values.IsKnown() && values.Type().IsObjectType() {
			return values.AsValueMap()
		}
	}
	return nil
}

// givenVars returns the variables that the model shows for the set and for each target, to make a redactor from.
func (m *stackSetModel) givenVars() []rfs.Vars {
	given := []rfs.Vars{{Body: valuesOf(m.Vars).Encode()}, {Body: m.VarsBody.ValueString()}}
	for target := range attributesOf(m.TargetVars) {
		given = append(given, rfs.Vars{Body: m.overrides(target).Encode()})
	}
	return given
}

type preferencesModel struct {
	RegionConcurrencyType      types.String `tfsdk:"region_concurrency_type"`
	RegionOrder                types.List   `tfsdk:"region_order"`
	FailureToleranceCount      types.Int64  `tfsdk:"failure_tolerance_count"`
	FailureTolerancePercentage types.Int64  `tfsdk:"failure_tolerance_percentage"`
	MaxConcurrentCount         types.Int64  `tfsdk:"max_concurrent_count"`
	MaxConcurrentPercentage    types.Int64  `tfsdk:"max_concurrent_percentage"`
	FailureToleranceMode       types.String `tfsdk:"failure_tolerance_mode"`
}

// preferences has the defaults until all of them are known.
func (m *stackSetModel) preferences(ctx context.Context, op *operation) rfs.Preferences {
	var p preferencesModel
	if !m.OperationPreferences.IsNull() && whollyKnown(m.OperationPreferences) {
		op.diags.Append(m.OperationPreferences.As(ctx, &p, basetypes.ObjectAsOptions{})...)
	}
	return rfs.Preferences{
		RegionConcurrency:  p.RegionConcurrencyType.ValueString(),
		RegionOrder:        knownStrings(p.RegionOrder),
		ToleranceCount:     p.FailureToleranceCount.ValueInt64Pointer(),
		TolerancePercent:   p.FailureTolerancePercentage.ValueInt64Pointer(),
		ConcurrencyCount:   p.MaxConcurrentCount.ValueInt64Pointer(),
		ConcurrencyPercent: p.MaxConcurrentPercentage.ValueInt64Pointer(),
		ToleranceMode:      p.FailureToleranceMode.ValueString(),
	}
}

// unverified is shown for an instance that someone else deployed before the set's content last changed.
const unverified = "UNVERIFIED"

func instancesValue(ledger *rollout.Ledger) types.Map {
	elements := map[string]attr.Value{}
	for pair, instance := range ledger.Inventory().Instances {
		switch {
		case instance.Status != rfs.InstanceComplete:
			elements[pair.String()] = types.StringValue(string(instance.Status))
		case instance.Revision.Inherited == "":
			elements[pair.String()] = types.StringValue(unverified)
		default:
			elements[pair.String()] = types.StringValue(instance.Revision.String())
		}
	}
	return types.MapValueMust(types.StringType, elements)
}

// stackSetRecord is the private state of a stack set.
type stackSetRecord struct {
	// Ledger is nil after an import or a move, until the first refresh.
	Ledger         *rollout.Ledger `json:"ledger,omitempty"`
	FailedCreation bool            `json:"failed_creation,omitempty"`

	// Terraform plans a replacement with no prior state but this.
	Subject   string `json:"subject"`
	Protected bool   `json:"protected,omitempty"`
}

func (r *stackSetRecord) save(ctx context.Context, op *operation, state *stackSetModel) {
	r.Subject, r.Protected = state.subject(), state.EnableDeletionProtection.ValueBool()
	op.setPrivate(ctx, recordKey, r)
}

func (r *stackSetRecord) inventory() rollout.Inventory {
	if r.Ledger == nil {
		return rollout.Inventory{}
	}
	return r.Ledger.Inventory()
}
