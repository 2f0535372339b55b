package standin

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// deployed is the private state of every resource but one that was just imported.
var deployed = []byte("{}")

func (b *Bridge) codecOf(typeName string) *codec {
	return &codec{of: b.schemas.Resources[typeName].Type()}
}

// complete gives a resource its id, and values for all that the cloud would compute.
func (b *Bridge) complete(typeName, id string, resource cty.Value) cty.Value {
	in := completer{inventor: inventor{typeName: typeName, id: id, listLength: 1}}
	return in.resource(b.schemas.Resources[typeName].Block, b.usage.Resources[typeName], resource)
}

// ReadResource finds a resource as it was left, unless it has drifted.
func (b *Bridge) ReadResource(
	_ context.Context, req *tfprotov6.ReadResourceRequest,
) (*tfprotov6.ReadResourceResponse, error) {
	wire := b.codecOf(req.TypeName)
	recorded := wire.decode(req.CurrentState)
	if diags := b.failure(OpRead, req.TypeName, recorded); diags != nil {
		return &tfprotov6.ReadResourceResponse{Diagnostics: diags}, wire.err
	}
	found := recorded
	for _, drift := range b.rules.Drift {
		if !drift.selects(req.TypeName, recorded) {
			continue
		}
		if drift.Vanished {
			return &tfprotov6.ReadResourceResponse{NewState: wire.encode(cty.NullVal(wire.of))}, wire.err
		}
		var err error
		if found, err = drift.applyTyped(found); err != nil {
			summary := fmt.Sprintf("The drift of %s does not fit its schema: %v", req.TypeName, err)
			return &tfprotov6.ReadResourceResponse{Diagnostics: errorDiagnostics(summary)}, wire.err
		}
	}
	return &tfprotov6.ReadResourceResponse{NewState: wire.encode(found), Private: req.Private}, wire.err
}

// applyTyped returns a resource with the drifted values over its own.
func (d Drift) applyTyped(resource cty.Value) (cty.Value, error) {
	set, err := d.apply(nil)
	if err != nil {
		return cty.NilVal, err
	}
	attributes := resource.AsValueMap()
	for name, value := range attributesOf(set) {
		old, exists := attributes[name]
		if !exists && d.Type == "" {
			continue // the rule is meant for other types
		}
		if !exists {
			return cty.NilVal, fmt.Errorf("there is no attribute %q", name)
		}
		if attributes[name], err = convert.Convert(value, old.Type()); err != nil {
			return cty.NilVal, fmt.Errorf("%s: %w", name, err)
		}
	}
	return cty.ObjectVal(attributes), nil
}

// PlanResourceChange asks the binary, and adds what the rules say.
func (b *Bridge) PlanResourceChange(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	wire := b.codecOf(req.TypeName)
	prior := wire.decode(req.PriorState)
	// Nothing is known of a resource that was just imported, so it is taken to be as the template would create it.
	imported := !prior.IsNull() && len(req.PriorPrivate) == 0 && !wire.decode(req.Config).IsNull()
	asked := *req
	if imported {
		asked.PriorState, asked.ProposedNewState = wire.encode(cty.NullVal(wire.of)), req.Config
	}
	resp, err := b.binary.Plan(ctx, instanceOf(ctx).settings, &asked)
	if err != nil || resp.Diagnostics != nil {
		return resp, err
	}
	planned := wire.decode(resp.PlannedState)
	if planned.IsNull() {
		return resp, wire.err
	}
	resp.PlannedPrivate, resp.Diagnostics = deployed, b.failure(OpPlan, req.TypeName, planned)
	if imported {
		resp.PlannedState, resp.RequiresReplace = wire.encode(adopt(planned, wire.decode(req.Config), prior)), nil
		return resp, wire.err
	}
	for name, old := range attributesOf(prior) {
		if b.rules.namesForReplacement(req.TypeName, prior, name) && !planned.GetAttr(name).RawEquals(old) {
			resp.RequiresReplace = append(resp.RequiresReplace, tftypes.NewAttributePath().WithAttributeName(name))
		}
	}
	return resp, wire.err
}

// adopt keeps the imported values of the attributes that are left to the cloud.
func adopt(planned, arguments, imported cty.Value) cty.Value {
	attributes := planned.AsValueMap()
	for name, value := range attributes {
		if !value.IsKnown() && arguments.GetAttr(name).IsNull() {
			attributes[name] = imported.GetAttr(name)
		}
	}
	return cty.ObjectVal(attributes)
}

// ApplyResourceChange creates, updates or deletes a resource.
func (b *Bridge) ApplyResourceChange(
	_ context.Context, req *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	wire := b.codecOf(req.TypeName)
	prior, planned := wire.decode(req.PriorState), wire.decode(req.PlannedState)
	resp := &tfprotov6.ApplyResourceChangeResponse{
		NewState: req.PlannedState, Private: deployed, UnsafeToUseLegacyTypeSystem: true,
	}
	planned = keepArguments(planned, wire.decode(req.Config))
	switch {
	case planned.IsNull():
		resp.Diagnostics = b.failure(OpDelete, req.TypeName, prior)
	case prior.IsNull():
		resp.NewState = wire.encode(b.complete(req.TypeName, b.newID(req.TypeName, req.PlannedState.MsgPack), planned))
		resp.Diagnostics = b.failure(OpCreate, req.TypeName, planned)
	default:
		resp.NewState = wire.encode(b.complete(req.TypeName, idOf(prior), planned))
		resp.Diagnostics = b.failure(OpUpdate, req.TypeName, planned)
	}
	if resp.Diagnostics != nil {
		resp.NewState = req.PriorState
	}
	return resp, wire.err
}

// keepArguments puts back the arguments that are set to "" or []. The SDK plans to compute them, and would then plan
// to empty whatever was invented.
func keepArguments(planned, arguments cty.Value) cty.Value {
	kept, _ := cty.Transform(planned, func(path cty.Path, part cty.Value) (cty.Value, error) { // it never fails
		mayBeBlocks := part.Type().IsCollectionType() && part.Type().ElementType().IsObjectType()
		if part.IsKnown() || mayBeBlocks {
			return part, nil
		}
		if given, err := path.Apply(arguments); err == nil && !given.IsNull() {
			return given, nil
		}
		return part, nil
	})
	return kept
}

// ImportResourceState finds a resource under any id. A rule that makes it vanish fails the import.
func (b *Bridge) ImportResourceState(
	_ context.Context, req *tfprotov6.ImportResourceStateRequest,
) (*tfprotov6.ImportResourceStateResponse, error) {
	wire := b.codecOf(req.TypeName)
	state := wire.encode(b.complete(req.TypeName, req.ID, b.schemas.Resources[req.TypeName].Empty()))
	return &tfprotov6.ImportResourceStateResponse{
		ImportedResources: []*tfprotov6.ImportedResource{{TypeName: req.TypeName, State: state}},
	}, wire.err
}

// ReadDataSource gives the same answer to the same question, in every stack.
func (b *Bridge) ReadDataSource(
	_ context.Context, req *tfprotov6.ReadDataSourceRequest,
) (*tfprotov6.ReadDataSourceResponse, error) {
	schema, shape := b.schemas.DataSources[req.TypeName], b.usage.DataSources[req.TypeName]
	wire := &codec{of: schema.Type()}
	query := wire.decode(req.Config)
	id := dataSourceID(req.TypeName, shape, query, req.Config.MsgPack)
	in := inventor{typeName: req.TypeName, id: id, listLength: foundByDataSource}
	found := completer{inventor: in, query: attributesOf(query)}.resource(schema.Block, shape, query)
	return &tfprotov6.ReadDataSourceResponse{
		State: wire.encode(found), Diagnostics: b.failure(OpRead, req.TypeName, found),
	}, wire.err
}
