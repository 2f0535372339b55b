package reliability_test

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/reliability/minitf"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// unshownDeletions lists what the given runs deleted from stacks, and the plans did not show.
func unshownDeletions(runs []rfsmock.Run, plans []*minitf.Plan) (deleted []string) {
	for _, run := range runs {
		if strings.HasPrefix(run.Stack, "StackSet-") {
			continue // It is an instance, which the inventory covers.
		}
		if run.Kind == rfsmock.Deletion && !anyChange(plans, run.Stack, deletesStack) {
			deleted = append(deleted, run.Stack)
		}
		for _, resource := range run.Deleted {
			if run.Kind != rfsmock.Deletion && !anyChange(plans, run.Stack, func(change minitf.Change) bool { return mayDelete(change, resource) }) {
				deleted = append(deleted, run.Stack+": "+resource)
			}
		}
	}
	return deleted
}

// anyChange reports whether a change to the named stack, or to one of its execution plans, satisfies shows.
func anyChange(plans []*minitf.Plan, stack string, shows func(minitf.Change) bool) bool {
	concerns := func(object cty.Value) bool {
		return !object.IsNull() && slices.ContainsFunc([]string{"name", "stack_name"}, func(name string) bool {
			return object.Type().HasAttribute(name) && textOf(object, name) == stack
		})
	}
	return slices.ContainsFunc(plans, func(plan *minitf.Plan) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(plan.Changes)), func(change minitf.Change) bool {
			return (concerns(change.Before) || concerns(change.After)) && shows(change)
		})
	})
}

func deletesStack(change minitf.Change) bool {
	return change.Action == minitf.Delete || change.Action == minitf.Replace
}

// mayDelete reports whether a change lists the deletion of a resource inside the stack, or admits that it cannot list any.
func mayDelete(change minitf.Change, resource string) bool {
	if change.After.IsNull() {
		return false
	}
	inside := change.After.GetAttr("changes")
	return !inside.IsKnown() || !inside.IsNull() && slices.ContainsFunc(inside.AsValueSlice(), func(item cty.Value) bool {
		return textOf(item, "address") == resource && (textOf(item, "action") == "delete" || textOf(item, "action") == "replace")
	})
}
