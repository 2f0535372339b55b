package reliability_test

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// outcome is what a step did.
type outcome struct {
	requests []rfsmock.Request
	hits     []call
	// runs and inventory include what one more apply did, if the step needed that.
	runs      []rfsmock.Run
	inventory map[string]rfsmock.Item
}

// play runs a step with an injection, applies once more if that failed, and checks every promise.
// clean is nil while the step is played for the first time, with no fault.
func (u *user) play(step step, injection injection, clean *outcome) (result outcome) {
	w, config := u.world, u.prepare(step)
	before, stateBefore, runsBefore := w.Inventory(), maps.Clone(u.State), len(w.Runs())
	w.ClearRequests()

	hits, err := injection.during(w, func(ctx context.Context) error { return u.run(ctx, step, config) })
	result = outcome{requests: w.Requests(), hits: hits}
	defer func() {
		if w.t.Failed() {
			w.t.Logf("step %q, with %s, ended in: %v\n%s", step.name, injection, err, transcript(w.Requests()))
		}
	}()
	w.awaitQuiet()
	w.expectNone("state has dropped what still exists", u.dropped(stateBefore))
	if !says(err, mayExist) {
		w.expectNone("something exists outside state", u.untracked(before))
	}
	if !step.endsIn(err) {
		mustOutlastFault := injection.transient() && !stoppedForLackOfAStamp(err)
		if mustOutlastFault || err == nil {
			w.t.Error("the step did not end as it must")
		}
		if err := u.recoverFrom(err, step, config); !step.endsIn(err) {
			w.t.Errorf("one more apply ended in: %v", err)
		}
		w.awaitQuiet()
		w.expectNone("something exists outside state after one more apply", u.untracked(before))
	}
	u.untaintAll()

	succeeds := step.fails == ""
	switch {
	case step.destroy, succeeds && config == "":
		w.expectNone("state is not empty", slices.Collect(maps.Keys(u.State)))
	case succeeds:
		w.expectNone("the next plan is not empty", u.pendingChanges(parsed(config)))
	}
	if injection.kind == rfsmock.LandsLate {
		w.deleteLatePreviews(clean.inventory)
	}
	result.runs, result.inventory = w.Runs()[runsBefore:], w.Inventory()
	w.expectOnlyShownDeletions()
	if clean != nil {
		w.expectSame(*clean, result, injection.fault)
	}
	return result
}

// stoppedForLackOfAStamp excuses a command whose lost reply leaves no sign of whose secret RFS has masked.
// That takes a run of the tests without stamps.
func stoppedForLackOfAStamp(err error) bool {
	named := acctest.Readings()
	return (named.CommentsDropped || named.CommentsRefused) && says(err, cannotTell)
}

// deleteLatePreviews deletes the previews that a clean step does not leave. A provider cannot tidy what lands after it
// has gone.
func (w *world) deleteLatePreviews(clean map[string]rfsmock.Item) {
	for path := range w.Inventory() {
		if _, expected := clean[path]; isPreview(path) && !expected {
			stack, plan, _ := strings.Cut(strings.TrimPrefix(path, "stack/"), "/plan/")
			w.must(w.Colleague().DeletePlan(stack, plan))
		}
	}
}

// expectSame checks that RFS holds what it does after a clean step, and got there by as many deployments.
func (w *world) expectSame(clean, faulted outcome, fault fault) {
	facts := func(inventory map[string]rfsmock.Item) map[string]string {
		facts := map[string]string{}
		for path, item := range inventory {
			facts[path] = item.Facts
		}
		return facts
	}
	if diff := cmp.Diff(facts(clean.inventory), facts(faulted.inventory)); diff != "" {
		w.t.Errorf("RFS holds something else than after a clean step (-clean +faulted):\n%s", diff)
	}
	count := func(runs []rfsmock.Run) int {
		return len(slices.DeleteFunc(slices.Clone(runs), func(run rfsmock.Run) bool {
			// A run that failed unseen is rightly made again by the next apply.
			mayBeRepeated := run.Failure != "" && !fault.transient()
			return run.Kind == rfsmock.Planning || mayBeRepeated
		}))
	}
	if got, want := count(faulted.runs), count(clean.runs); got != want {
		w.t.Errorf("%d deployments and deletions ran, and %d in a clean step", got, want)
	}
}
