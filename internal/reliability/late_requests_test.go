package reliability_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/reliability/minitf"
)

// RFS would refuse a second application of an execution plan, but runs every DeployStack that reaches it.
func TestALateDeploymentDoesNotUndoALaterApply(t *testing.T) {
	t.Parallel()
	network := func(label string) *minitf.Config {
		return parsed(labelledStack("network", fmt.Sprintf("label = %q", label), "preview_changes = false"))
	}
	for name, arrange := range map[string]func(*user){
		"a first deployment":          func(*user) {},
		"an update without a preview": func(u *user) { u.mustApply(network("first")) },
	} {
		for _, fault := range lateFaults {
			inEachReading(t, name+"/"+fault.name, briefRuns, func(w *world) {
				u := w.user()
				arrange(u)
				late := injection{fault, []call{{"DeployStack", 1}}}
				hits, err := late.during(w, func(ctx context.Context) error { return u.apply(ctx, network("late")) })
				if len(hits) == 0 || fault.transient() && err != nil {
					w.t.Fatalf("%d calls were delayed, and the apply ended in: %v", len(hits), err)
				}
				u.untaintAll()
				u.mustApply(network("later"))
				w.awaitQuiet()

				if stack, _ := w.Stack("network"); string(stack.Outputs["label"]) != `"later"` {
					w.t.Errorf("the label is back at %s\n%s", stack.Outputs["label"], transcript(w.Requests()))
				}
				w.expectNone("the next plan is not empty", u.pendingChanges(network("later")))
			})
		}
	}
}
