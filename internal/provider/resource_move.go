package provider

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// officialState is a resource, or one of its blocks, in the state of the official provider.
// That provider stores "", [] and null for the same thing, so all three read as null here.
type officialState map[string]any

func (s officialState) text(name string) types.String {
	text, _ := s[name].(string)
	return stringOrNull(text)
}

func (s officialState) flag(name string) types.Bool {
	flag, _ := s[name].(bool)
	return types.BoolValue(flag)
}

func (s officialState) blocks(name string) []officialState {
	items, _ := s[name].([]any)
	var blocks []officialState
	for _, item := range items {
		if block, ok := item.(map[string]any); ok {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// block returns a block that occurs at most once. One that is absent reads as empty.
func (s officialState) block(name string) officialState {
	if blocks := s.blocks(name); len(blocks) > 0 {
		return blocks[0]
	}
	block, _ := s[name].(map[string]any)
	return block
}

// timeouts returns the timeouts block, with the type of blank.
func (s officialState) timeouts(blank timeouts.Value) timeouts.Value {
	old := s.block("timeouts")
	if old == nil {
		return blank
	}
	attributeTypes := blank.AttributeTypes(context.Background())
	values := map[string]attr.Value{}
	for name := range attributeTypes {
		values[name] = old.text(name)
	}
	return timeouts.Value{Object: types.ObjectValueMust(attributeTypes, values)}
}

// MoveState works offline, because Terraform calls it before the provider is configured.
func (r *managedResource[M]) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: r.moveOfficialState}}
}

func (r *managedResource[M]) moveOfficialState(
	ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse,
) {
	move, ok := r.moves[req.SourceTypeName]
	// Only the type's name is checked: mirrors give the official provider other addresses, and OpenTofu sends none.
	if !ok || req.SourceRawState == nil {
		return
	}
	summary := "Cannot move " + req.SourceTypeName + " to " + typePrefix + r.name
	var old officialState
	if err := json.Unmarshal(req.SourceRawState.JSON, &old); err != nil {
		report(&resp.Diagnostics, summary, err)
		return
	}
	model := decode[M](ctx, blankState(ctx, resp.TargetState, nil, &resp.Diagnostics), &resp.Diagnostics)
	objectOf(model).Region = old.text("region")
	move(old, model)
	resp.TargetState.Raw = encode(ctx, model, resp.TargetState.Schema.Type(), &resp.Diagnostics)
}
