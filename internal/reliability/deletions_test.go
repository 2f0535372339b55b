package reliability_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/reliability/minitf"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// expectOnlyShownDeletions checks each run that a provider has started against the very plan that it was applying.
func (w *world) expectOnlyShownDeletions() {
	w.t.Helper()
	var unshown []string
	for _, run := range w.Runs(rfsmock.Deployment, rfsmock.Rollback, rfsmock.Deletion) {
		// Any other is a colleague's, or that of a stack set's instance, which the inventory covers.
		if byProvider := run.RequestID != ""; byProvider {
			unshown = append(unshown, unshownDeletions(run, w.planBehind(run))...)
		}
	}
	w.expectNone("something was deleted that its plan did not show", unshown)
}

// planBehind is nil for a run that no apply has started.
func (w *world) planBehind(run rfsmock.Run) *minitf.Plan {
	stored, _ := w.appliedBy.Load(run.RequestID)
	plan, _ := stored.(*minitf.Plan)
	return plan
}

func unshownDeletions(run rfsmock.Run, plan *minitf.Plan) (unshown []string) {
	object, planned := objectBehind(run, plan)
	switch {
	case !planned:
		return []string{fmt.Sprintf("a %s of %s that no plan has", run.Kind, run.Stack)}
	case waivesPreview(object):
		return nil
	}
	forecast := destroyedInWarning(plan, fmt.Sprintf("Forecast for stack %q", run.Stack))
	shown := append(destroyedInChanges(object), forecast...)
	if run.Kind == rfsmock.Deletion {
		shown = destroyedInWarning(plan, fmt.Sprintf("stack %q deletes", run.Stack))
	}
	for _, address := range lostIn(run) {
		if !slices.Contains(shown, address) {
			evidence := fmt.Sprintf("%s, in a %s of %s whose plan named %q", address, run.Kind, run.Stack, shown)
			unshown = append(unshown, evidence)
		}
	}
	return unshown
}

// lostIn lists what a run has deleted or replaced, other than what it made itself and rolled back.
func lostIn(run rfsmock.Run) []string {
	lost := slices.Clone(run.Deleted[:len(run.Deleted)-len(run.DeletedInRollback)])
	for _, address := range run.DeletedInRollback {
		if !slices.Contains(run.Created, address) {
			lost = append(lost, address)
		}
	}
	return lost
}

// objectBehind returns what a plan shows of the stack that a run deletes, or of the stack or execution plan that it
// deploys.
func objectBehind(run rfsmock.Run, plan *minitf.Plan) (_ cty.Value, planned bool) {
	if plan == nil {
		return cty.NilVal, false
	}
	for _, change := range plan.Changes {
		object, fits := change.After, true
		if run.Kind == rfsmock.Deletion {
			object = change.Before
			fits = change.Action == minitf.Delete || change.Action == minitf.Replace
		}
		if fits && !object.IsNull() && stackNameOf(object) == run.Stack {
			return object, true
		}
	}
	return cty.NilVal, false
}

func stackNameOf(object cty.Value) string {
	if object.Type().HasAttribute("stack_name") {
		return textOf(object, "stack_name")
	}
	return textOf(object, "name")
}

func waivesPreview(object cty.Value) bool {
	return object.Type().HasAttribute("preview_changes") && object.GetAttr("preview_changes").RawEquals(cty.False)
}

// destroyedInChanges is empty if changes is unknown, since that shows nothing.
func destroyedInChanges(object cty.Value) (addresses []string) {
	changes := object.GetAttr("changes")
	if !changes.IsKnown() || changes.IsNull() {
		return nil
	}
	for _, change := range changes.AsValueSlice() {
		if action := textOf(change, "action"); action == "delete" || action == "replace" {
			addresses = append(addresses, textOf(change, "address"))
		}
	}
	return addresses
}

func destroyedInWarning(plan *minitf.Plan, summary string) (addresses []string) {
	for _, warning := range plan.Warnings {
		if !strings.Contains(warning.Summary, summary) {
			continue
		}
		for line := range strings.Lines(warning.Detail) {
			if words := strings.Fields(line); len(words) > 1 && (words[0] == "-" || words[0] == "-/+") {
				addresses = append(addresses, words[1])
			}
		}
	}
	return addresses
}
