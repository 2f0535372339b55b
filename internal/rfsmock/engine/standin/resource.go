package standin

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/config"
)

// UpgradeResourceState has nothing to do, since the state was written from [Provider.Attributes].
func (*Provider) UpgradeResourceState(
	_ context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &tfprotov6.DynamicValue{JSON: req.RawState.JSON}}, nil
}

// ReadResource finds a resource as it was left, unless it has drifted.
func (p *Provider) ReadResource(
	_ context.Context, req *tfprotov6.ReadResourceRequest,
) (*tfprotov6.ReadResourceResponse, error) {
	wire := codecFor(p.usage.Resources[req.TypeName])
	recorded := wire.decode(req.CurrentState)
	if diags := p.failure(OpRead, req.TypeName, recorded); diags != nil {
		return &tfprotov6.ReadResourceResponse{Diagnostics: diags}, wire.err
	}
	resp := &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, Private: req.Private}
	for _, drift := range p.rules.Drift {
		if !drift.selects(req.TypeName, recorded) {
			continue
		}
		if drift.Vanished {
			return &tfprotov6.ReadResourceResponse{NewState: wire.encode(cty.NullVal(recorded.Type()))}, wire.err
		}
		arguments, err := drift.apply(resp.Private)
		if err != nil {
			return nil, err
		}
		resp.NewState = wire.encode(p.resource(req.TypeName, idOf(recorded), arguments))
		resp.Private = wire.encodeArguments(arguments)
	}
	p.setPrivate(req.TypeName, recorded, resp.Private)
	return resp, wire.err
}

// PlanResourceChange plans the configured arguments. It departs from the configuration where a value is read from
// inside an argument, which Terraform allows under the legacy type system that the real providers use too.
func (p *Provider) PlanResourceChange(
	_ context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	wire := codecFor(p.usage.Resources[req.TypeName])
	prior, arguments := wire.decode(req.PriorState), wire.decode(req.Config)
	if arguments.IsNull() {
		return &tfprotov6.PlanResourceChangeResponse{PlannedState: req.ProposedNewState}, wire.err
	}
	planned := p.resource(req.TypeName, idOf(prior), arguments)
	resp := &tfprotov6.PlanResourceChangeResponse{
		PlannedState:                wire.encode(planned),
		PlannedPrivate:              wire.encodeArguments(arguments),
		Diagnostics:                 p.failure(OpPlan, req.TypeName, planned),
		UnsafeToUseLegacyTypeSystem: true,
	}
	// Nothing is known of a resource that was just imported, so it is taken to be as the template says.
	if imported := len(req.PriorPrivate) == 0; imported || prior.IsNull() {
		return resp, wire.err
	}
	for _, name := range slices.Sorted(maps.Keys(wire.shape.Fields)) {
		changed := !planned.GetAttr(name).RawEquals(prior.GetAttr(name))
		if changed && p.rules.forcesReplacement(req.TypeName, prior, name) {
			resp.RequiresReplace = append(resp.RequiresReplace, tftypes.NewAttributePath().WithAttributeName(name))
		}
	}
	return resp, wire.err
}

// ApplyResourceChange creates, updates or deletes a resource.
func (p *Provider) ApplyResourceChange(
	_ context.Context, req *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	wire := codecFor(p.usage.Resources[req.TypeName])
	prior, planned := wire.decode(req.PriorState), wire.decode(req.PlannedState)
	resp := &tfprotov6.ApplyResourceChangeResponse{
		NewState: req.PlannedState, Private: req.PlannedPrivate, UnsafeToUseLegacyTypeSystem: true,
	}
	switch {
	case planned.IsNull():
		resp.Diagnostics = p.failure(OpDelete, req.TypeName, prior)
	case prior.IsNull():
		arguments, err := decodeArguments(req.PlannedPrivate)
		if err != nil {
			return nil, err
		}
		resp.NewState = wire.encode(p.resource(req.TypeName, p.newID(req.TypeName, req.PlannedPrivate), arguments))
		resp.Diagnostics = p.failure(OpCreate, req.TypeName, planned)
	default:
		resp.Diagnostics = p.failure(OpUpdate, req.TypeName, planned)
	}
	if resp.Diagnostics != nil {
		resp.NewState, resp.Private = req.PriorState, p.getPrivate(req.TypeName, prior)
	}
	return resp, wire.err
}

// ImportResourceState finds a resource under any id. A rule that makes it vanish fails the import.
func (p *Provider) ImportResourceState(
	_ context.Context, req *tfprotov6.ImportResourceStateRequest,
) (*tfprotov6.ImportResourceStateResponse, error) {
	wire := codecFor(p.usage.Resources[req.TypeName])
	state := wire.encode(p.resource(req.TypeName, req.ID, cty.EmptyObjectVal))
	return &tfprotov6.ImportResourceStateResponse{
		ImportedResources: []*tfprotov6.ImportedResource{{TypeName: req.TypeName, State: state}},
	}, wire.err
}

// MoveResourceState refuses, as a provider does that knows of no related types.
func (*Provider) MoveResourceState(
	context.Context, *tfprotov6.MoveResourceStateRequest,
) (*tfprotov6.MoveResourceStateResponse, error) {
	return &tfprotov6.MoveResourceStateResponse{
		Diagnostics: errorDiagnostics("A resource cannot move to another type"),
	}, nil
}

// ReadDataSource gives the same answer to the same question, in every stack.
func (p *Provider) ReadDataSource(
	_ context.Context, req *tfprotov6.ReadDataSourceRequest,
) (*tfprotov6.ReadDataSourceResponse, error) {
	wire := codecFor(p.usage.DataSources[req.TypeName])
	arguments := wire.decode(req.Config)
	id := dataSourceID(req.TypeName, wire.shape, arguments, wire.encodeArguments(arguments))
	found := inventor{typeName: req.TypeName, id: id, listLength: foundByDataSource}.resource(wire.shape, arguments)
	return &tfprotov6.ReadDataSourceResponse{
		State: wire.encode(found), Diagnostics: p.failure(OpRead, req.TypeName, found),
	}, wire.err
}

// dataSourceID returns the id that a query asks for, or else one that is derived from its encoding.
func dataSourceID(typeName string, shape *config.Shape, query cty.Value, encoded []byte) string {
	return cmp.Or(idOf(query), idFor(shape, stableUUID(typeName, string(encoded))))
}

func (p *Provider) failure(op Operation, typeName string, resource cty.Value) []*tfprotov6.Diagnostic {
	for _, rule := range p.rules.Fail {
		if rule.On == op && rule.selects(typeName, resource) {
			return errorDiagnostics(rule.Message)
		}
	}
	return nil
}

func errorDiagnostics(summary string) []*tfprotov6.Diagnostic {
	return []*tfprotov6.Diagnostic{{Severity: tfprotov6.DiagnosticSeverityError, Summary: summary}}
}

// idOf returns the id of a resource, or "" if it has none yet.
func idOf(resource cty.Value) string {
	id, ok := attributesOf(resource)["id"]
	if !ok || id.IsNull() || !id.IsKnown() || id.Type() != cty.String {
		return ""
	}
	return id.AsString()
}
