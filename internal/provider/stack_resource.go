package provider

import (
	"context"
	"iter"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

var stackResource = &resourceType[stackModel]{
	name: "stack", noun: "stack",
	schema:   stackSchema,
	identity: []string{"name"},
	validate: validateStack,
	plan:     planStack,
	create:   createStack,
	read:     readStack,
	update:   updateStack,
	delete:   deleteStack,
	moves: map[string]func(officialState, *stackModel){
		"huaweicloud_rfs_stack": moveStack,
		"huaweicloud_rf_stack":  moveStack,
	},
	list: listStacks,
}

var stackTaint = taint{name: "stack", noun: "stack"}

func validateStack(ctx context.Context, op *operation, config *stackModel) error {
	return config.validate(ctx, op)
}

func moveStack(old officialState, state *stackModel) {
	state.ID, state.Name, state.Description = old.text("id"), old.text("name"), old.text("description")
	state.RetainAllResources = old.flag("retain_all_resources")
	state.Timeouts = old.timeouts(state.Timeouts)
	state.moveContent(old)
}

func listStacks(ctx context.Context, op *operation, _ *stackModel) iter.Seq2[string, error] {
	return namesOf(op.client.Stacks(ctx), func(stack rfs.StackSummary) string { return stack.Name })
}
