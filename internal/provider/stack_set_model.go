package provider

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-log/tflog"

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
	VarsURISHA256            types.String  `tfsdk:"vars_uri_sha256"`
	AbandonedInstances       types.List    `tfsdk:"abandoned_instances"`
	Targets                  types.Map     `tfsdk:"targets"`
	TargetVars               types.Dynamic `tfsdk:"target_vars"`
	OperationPreferences     types.Object  `tfsdk:"operation_preferences"`
	PreviewChanges           types.Bool    `tfsdk:"preview_changes"`
	PreviewValues            types.Bool    `tfsdk:"preview_values"`
	ProtectedResources       types.Set     `tfsdk:"protected_resources"`
	Changes                  types.List    `tfsdk:"changes"`
	MayDestroy               types.Bool    `tfsdk:"may_destroy"`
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
	m.Description = refreshedString(m.Description, settings.Description)
	m.InitialStackDescription = refreshedString(m.InitialStackDescription, settings.InitialStackDescription)
	m.PermissionModel = types.StringValue(string(set.PermissionModel))
	m.AdministrationAgency = stringOrNull(settings.AdministrationAgency)
	m.ManagedAgency = stringOrNull(settings.ManagedAgency)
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

// set returns the means to change the set. Its instances are polled for only if there is a log to show them in.
func (m *stackSetModel) set(ctx context.Context, op *operation, ledger *rollout.Ledger) *rollout.Set {
	set := &rollout.Set{Client: op.client, Ref: m.ref(), Ledger: ledger}
	if logWanted() {
		set.Progress = func(message string) { tflog.Info(ctx, message, map[string]any{"stack_set": set.Ref.Name}) }
	}
	return set
}

func (m *stackSetModel) abandoned() map[rollout.Pair]bool {
	return pairsOf(knownStrings(m.AbandonedInstances))
}

func pairsOf(addresses []string) map[rollout.Pair]bool {
	pairs := map[rollout.Pair]bool{}
	for _, address := range addresses {
		pairs[rollout.ParsePair(address)] = true
	}
	return pairs
}

func (m *stackSetModel) location() string {
	return locationOf(m.Region.ValueString(), m.Name.ValueString())
}

func (m *stackSetModel) subject() string { return "stack set " + m.Name.String() }

func (m *stackSetModel) content() *contentModel {
	return &contentModel{templateModel: m.templateModel, varsModel: m.varsModel}
}

func (m *stackSetModel) contentKnown() bool {
	return m.content().contentKnown() && !m.VarsURISHA256.IsUnknown()
}

func (m *stackSetModel) source() content.Source {
	source := m.content().source()
	source.VarsURISHA256 = m.VarsURISHA256.ValueString()
	return source
}

func (m *stackSetModel) recorded() content.Recorded { return content.Recorded{Source: m.source()} }

func (m *stackSetModel) setContent(model *contentModel) {
	m.templateModel, m.varsModel = model.templateModel, model.varsModel
}

type targetModel struct {
	Regions               types.List   `tfsdk:"regions"`
	DomainIDs             types.List   `tfsdk:"domain_ids"`
	DomainIDsURI          types.String `tfsdk:"domain_ids_uri"`
	OrganizationalUnitIDs types.List   `tfsdk:"organizational_unit_ids"`
	DomainIDFilterType    types.String `tfsdk:"domain_id_filter_type"`
	Wave                  types.Int64  `tfsdk:"wave"`
}

// target leaves out the overrides.
func (t targetModel) target() rollout.Target {
	return rollout.Target{
		Regions:     knownStrings(t.Regions),
		Accounts:    knownStrings(t.DomainIDs),
		AccountsURI: t.DomainIDsURI.ValueString(),
		Units:       knownStrings(t.OrganizationalUnitIDs),
		Filter:      rfs.AccountFilter(t.DomainIDFilterType.ValueString()),
		Spec:        rollout.Spec{Wave: t.Wave.ValueInt64()},
	}
}

// targets leaves out those that are unknown as a whole.
func (m *stackSetModel) targets(ctx context.Context, op *operation) map[string]targetModel {
	targets := map[string]targetModel{}
	for name, element := range m.Targets.Elements() {
		if object, ok := element.(types.Object); ok && isSet(object) {
			var target targetModel
			op.diags.Append(object.As(ctx, &target, basetypes.ObjectAsOptions{})...)
			targets[name] = target
		}
	}
	return targets
}

// overrides returns the variables that target_vars gives each target, as far as their names are known.
func (m *stackSetModel) overrides() map[string]template.Values {
	overrides := map[string]template.Values{}
	for target, vars := range attributesOf(m.TargetVars) {
		if values := toCty(vars); values.IsKnown() && values.Type().IsObjectType() {
			overrides[target] = values.AsValueMap()
		}
	}
	return overrides
}

// givenValues returns the variables that the model shows for the set and for each target.
func (m *stackSetModel) givenValues() []template.Values {
	return slices.AppendSeq([]template.Values{m.recorded().Values()}, maps.Values(m.overrides()))
}

// givenVars is givenValues for a redactor.
func (m *stackSetModel) givenVars() (given []rfs.Vars) {
	for _, values := range m.givenValues() {
		given = append(given, rfs.Vars{Body: values.Encode()})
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

const (
	// unverified is shown for an instance that someone else deployed before the set was last deployed.
	unverified = "UNVERIFIED"
	abandoned  = "ABANDONED"
)

func shownRevision(revision rollout.Revision) string {
	if revision.Inherited == "" {
		return unverified
	}
	return revision.String()
}

func (m *stackSetModel) shownInstances(ledger *rollout.Ledger) types.Map {
	elements, isAbandoned := map[string]attr.Value{}, m.abandoned()
	for pair, instance := range ledger.Inventory().Instances {
		switch {
		case isAbandoned[pair]:
			elements[pair.String()] = types.StringValue(abandoned)
		case instance.Status != rfs.InstanceComplete:
			elements[pair.String()] = types.StringValue(string(instance.Status))
		default:
			elements[pair.String()] = types.StringValue(shownRevision(instance.Revision))
		}
	}
	return types.MapValueMust(types.StringType, elements)
}
