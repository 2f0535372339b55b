package reliability_test

import (
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/reliability/minitf"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// idsIn maps the id of each object in a state to its address.
func idsIn(state minitf.State) map[string]string {
	addresses := map[string]string{}
	for address, object := range state {
		addresses[textOf(object.Value, "id")] = address
	}
	return addresses
}

func textOf(object cty.Value, attribute string) string {
	if value := object.GetAttr(attribute); value.IsKnown() && !value.IsNull() {
		return value.AsString()
	}
	return ""
}

func isPreview(path string) bool { return strings.Contains(path, "/plan/tf-preview-") }

// untracked lists the objects that have come to exist since before, and that state does not know.
func (u *user) untracked(before map[string]rfsmock.Item) (paths []string) {
	known := idsIn(u.State)
	for path, item := range u.world.Inventory() {
		isNew := item.ID != "" && item.ID != before[path].ID
		if isNew && known[item.ID] == "" && !isPreview(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// dropped lists the objects that an earlier state knew and that still exist, but that state has forgotten.
func (u *user) dropped(earlier minitf.State) (paths []string) {
	knew, knows := idsIn(earlier), idsIn(u.State)
	for path, item := range u.world.Inventory() {
		if item.ID != "" && knew[item.ID] != "" && knows[item.ID] == "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// pendingChanges lists what the next plan would change, or else its error.
func (u *user) pendingChanges(config *minitf.Config) (changes []string) {
	plan, err := u.Plan(u.world.t.Context(), config)
	if err != nil {
		return []string{err.Error()}
	}
	for address, change := range plan.Changes {
		changes = append(changes, string(change.Action)+" "+address)
		if change.Action == minitf.Update {
			for name, after := range change.After.AsValueMap() {
				if before := change.Before.GetAttr(name); !before.RawEquals(after) {
					changes = append(changes, fmt.Sprintf("%s: %#v => %#v", name, before, after))
				}
			}
		}
	}
	return changes
}

func deployedMoreOftenThan(limit int, runs []rfsmock.Run) (stacks []string) {
	count := map[string]int{}
	for _, run := range runs {
		if run.Kind == rfsmock.Deployment {
			if count[run.Stack]++; count[run.Stack] > limit {
				stacks = append(stacks, run.Stack)
			}
		}
	}
	return stacks
}

func failuresOf(runs []rfsmock.Run) (failures []string) {
	for _, run := range runs {
		if run.Kind != rfsmock.Planning && (run.Failure != "" || run.Ended.IsZero()) {
			failures = append(failures, fmt.Sprintf("%+v", run))
		}
	}
	return failures
}
