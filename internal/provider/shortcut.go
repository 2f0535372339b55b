package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/defaults"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
)

// shortcuts hands an unchanged stack back as the bytes that came in. The framework's passes over each value cost
// several times what the provider's own work does. Whatever has a diagnostic or a change goes the long way.
type shortcuts struct {
	server

	schema  schema.Schema
	decoder stackDecoder
	// flagDefaults holds the defaults of the schema, which the framework would put into a plan.
	flagDefaults map[string]types.Bool
	// validShapes holds those of the configurations in which the framework has found nothing wrong.
	validShapes syncMap[shape, bool]
}

func withShortcuts(ctx context.Context, long server) *shortcuts {
	var declared resource.SchemaResponse
	stackResource.resource().Schema(ctx, resource.SchemaRequest{}, &declared)
	objectType, _ := declared.Schema.Type().(attr.TypeWithAttributeTypes)
	return &shortcuts{
		server:       long,
		schema:       declared.Schema,
		decoder:      stackDecoder{types: objectType.AttributeTypes()},
		flagDefaults: flagDefaults(ctx, declared.Schema),
	}
}

func flagDefaults(ctx context.Context, of schema.Schema) map[string]types.Bool {
	values := map[string]types.Bool{}
	for name, attribute := range of.Attributes {
		if flag, isFlag := attribute.(schema.BoolAttribute); isFlag && flag.Default != nil {
			var planned defaults.BoolResponse
			flag.Default.DefaultBool(ctx, defaults.BoolRequest{}, &planned)
			values[name] = planned.PlanValue
		}
	}
	return values
}

func isStack(typeName string) bool { return typeName == typePrefix+stackResource.name }

// UpgradeResourceState passes on state that has the present schema. Terraform reads it as JSON too.
func (s *shortcuts) UpgradeResourceState(
	ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	if isStack(req.TypeName) && req.Version == s.schema.Version && req.RawState != nil {
		if state, attributes := withoutLastApply(req.RawState.JSON); s.declaresAll(attributes) {
			return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &tfprotov6.DynamicValue{JSON: state}}, nil
		}
	}
	return s.server.UpgradeResourceState(ctx, req)
}

func (s *shortcuts) declaresAll(attributes map[string]json.RawMessage) bool {
	for name := range attributes {
		if s.decoder.types[name] == nil {
			return false
		}
	}
	return len(attributes) > 0
}

// ReadResource answers from a listing, where that shows the stack unchanged.
func (s *shortcuts) ReadResource(
	ctx context.Context, req *tfprotov6.ReadResourceRequest,
) (*tfprotov6.ReadResourceResponse, error) {
	if isStack(req.TypeName) && s.isListedUnchanged(ctx, req) {
		return &tfprotov6.ReadResourceResponse{
			NewState: req.CurrentState, Private: req.Private, NewIdentity: req.CurrentIdentity,
		}, nil
	}
	return s.server.ReadResource(ctx, req)
}

func (s *shortcuts) isListedUnchanged(ctx context.Context, req *tfprotov6.ReadResourceRequest) bool {
	t := s.try(req.Private)
	state := s.decoder.model(ctx, splitStack(req.CurrentState))
	return state != nil && t.isUneventful() && refreshFromListing(ctx, t.begin(state.Region), state)
}

// PlanResourceChange runs the plan of a stack whose configuration is in state, and keeps it if it does nothing at all.
func (s *shortcuts) PlanResourceChange(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	if isStack(req.TypeName) && sameBytes(req.PriorState, req.ProposedNewState) && s.plansNothing(ctx, req) {
		return &tfprotov6.PlanResourceChangeResponse{
			PlannedState: req.PriorState, PlannedPrivate: req.PriorPrivate, PlannedIdentity: req.PriorIdentity,
		}, nil
	}
	return s.server.PlanResourceChange(ctx, req)
}

func sameBytes(a, b *tfprotov6.DynamicValue) bool {
	return a != nil && b != nil && len(a.MsgPack) > 0 && bytes.Equal(a.MsgPack, b.MsgPack)
}

func (s *shortcuts) plansNothing(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) bool {
	t := s.try(req.PriorPrivate)
	config, state := splitStack(req.Config), splitStack(req.PriorState)
	step := &change[stackModel]{config: s.decoder.model(ctx, config), prior: s.decoder.model(ctx, state)}
	if step.config == nil || step.prior == nil || !t.isUneventful() || !s.hasDefaults(ctx, config, state) {
		return false
	}
	step.planned = new(*step.prior)

	ctx, cancel := cloud.DryRun(ctx)
	defer cancel()
	stacks := managedResource[stackModel]{stackResource, t.connection}
	// The undecoded objects only name the stack in messages and show a change of identity, and here neither counts.
	blank := tfsdk.State{Raw: tftypes.NewValue(tftypes.Object{}, nil)}
	stacks.planChange(ctx, step, blank, blank, &t.diags, &t.private)
	wantedRequest := ctx.Err() != nil
	return !wantedRequest && t.isUneventful() && !step.replacing() && reflect.DeepEqual(step.planned, step.prior)
}

// hasDefaults reports whether state has the default of each flag that the configuration leaves out.
func (s *shortcuts) hasDefaults(ctx context.Context, config, state encodedStack) bool {
	for name, wanted := range s.flagDefaults {
		if isConfigured := len(config[name]) > 0; isConfigured {
			continue
		}
		if stored, err := s.decoder.attribute(ctx, name, state[name]); err != nil || !stored.Equal(wanted) {
			return false
		}
	}
	return true
}

// trial collects what a step would have to tell Terraform.
type trial struct {
	connection
	diags   diag.Diagnostics
	private watchedPrivate
}

func (s *shortcuts) try(private []byte) *trial {
	t := &trial{connection: connection{s.provider.account.Load()}}
	if len(private) > 0 {
		report(&t.diags, "Cannot read private state", json.Unmarshal(private, &t.private.values))
	}
	return t
}

func (t *trial) begin(region types.String) *operation {
	return t.connection.begin(region, &t.diags, &t.private)
}

func (t *trial) isUneventful() bool { return len(t.diags) == 0 && !t.private.written }

// watchedPrivate reads private state as the framework stores it, and only notes a write.
type watchedPrivate struct {
	values  map[string][]byte
	written bool
}

func (p *watchedPrivate) GetKey(_ context.Context, key string) ([]byte, diag.Diagnostics) {
	return p.values[key], nil
}

func (p *watchedPrivate) SetKey(context.Context, string, []byte) diag.Diagnostics {
	p.written = true
	return nil
}
