package acctest

import (
	"cmp"
	"fmt"
	"slices"

	gocmp "github.com/google/go-cmp/cmp"
)

// planOnlyAttributes are those of a stack or a set that describe one plan. The provider clears them as it loads state,
// which is no drift.
var planOnlyAttributes = []string{"changes", "receipt_id", "may_destroy"}

// ExpectQuietRefresh runs a refresh that has to report nothing and leave state as it is, private state included.
//
// Neither the file's bytes nor the exit code of a refresh-only plan can tell that: Terraform 1.11 shuffles
// sensitive_attributes, and takes the new order for a change.
func (w *Workspace) ExpectQuietRefresh() {
	w.t.Helper()
	before := w.Read("terraform.tfstate")
	w.Apply("-refresh-only").Says("No changes")
	if diff := w.refreshDiff(before, w.Read("terraform.tfstate")); diff != "" {
		w.t.Errorf("a refresh rewrote state (-before +after):\n%s", diff)
	}
}

// refreshDiff describes how two state files differ in substance.
func (w *Workspace) refreshDiff(beforeText, afterText string) string {
	w.t.Helper()
	before, after := w.comparableState(beforeText), w.comparableState(afterText)
	oldStacks, newStacks := stackAttributes(before), stackAttributes(after)
	for i := range min(len(oldStacks), len(newStacks)) {
		for _, name := range planOnlyAttributes {
			if value, present := newStacks[i][name]; present && value == nil {
				oldStacks[i][name] = nil
			}
		}
	}
	return gocmp.Diff(before, after)
}

type jsonObject = map[string]any

// comparableState decodes a state file, with its sensitive paths in order and without the serial that counts shuffles.
func (w *Workspace) comparableState(text string) (state jsonObject) {
	w.t.Helper()
	w.decode(text, &state)
	delete(state, "serial")
	for _, resource := range objectsAt(state, "resources") {
		for _, instance := range objectsAt(resource, "instances") {
			paths, _ := instance["sensitive_attributes"].([]any)
			slices.SortFunc(paths, func(a, b any) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		}
	}
	return state
}

func stackAttributes(state jsonObject) (stacks []jsonObject) {
	for _, resource := range objectsAt(state, "resources") {
		isStackOrSet := resource["type"] == "rfs_stack" || resource["type"] == "rfs_stack_set"
		if resource["mode"] != "managed" || !isStackOrSet {
			continue
		}
		for _, instance := range objectsAt(resource, "instances") {
			stacks = append(stacks, instance["attributes"].(jsonObject))
		}
	}
	return stacks
}

func objectsAt(parent jsonObject, key string) (objects []jsonObject) {
	list, _ := parent[key].([]any)
	for _, item := range list {
		objects = append(objects, item.(jsonObject))
	}
	return objects
}
