package reliability_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// briefRun lasts long enough to be seen in progress once.
const briefRun = 200 * time.Millisecond

// TestFaultAtEveryCall plays each lifecycle cleanly, and then again with faults at the calls that it made.
func TestFaultAtEveryCall(t *testing.T) {
	t.Parallel()
	total := newTally(t)
	for name, steps := range lifecycles() {
		for turn, reading := range bothReadings {
			t.Run(name+"/"+reading.name, func(t *testing.T) {
				t.Parallel()
				sweep(t, reading.Readings, steps, total, func(clean []rfsmock.Request) []injection { return injectionsFor(clean, turn) })
			})
		}
	}
}

type tally struct{ faults, runs atomic.Int64 }

func newTally(t *testing.T) *tally {
	total := &tally{}
	t.Cleanup(func() { t.Logf("%d faults in %d runs", total.faults.Load(), total.runs.Load()) })
	return total
}

// outcome is what a step did.
type outcome struct {
	requests []rfsmock.Request
	hits     int
	// runs and inventory include what one more apply did, if the step needed that.
	runs      []rfsmock.Run
	inventory map[string]rfsmock.Item
}

// sweep plays the lifecycle in rounds. Each step ends where its clean run did, so one round can inject into every step.
func sweep(t *testing.T, readings rfsmock.Readings, steps []step, total *tally, injectionsFor func(clean []rfsmock.Request) []injection) {
	config := rfsmock.Config{Readings: readings, DeployDuration: briefRun, DeleteDuration: briefRun}
	clean, injections := make([]outcome, len(steps)), make([][]injection, len(steps))
	inWorld(t, config, func(w *world) {
		u := w.user()
		for i, step := range steps {
			clean[i] = u.play(step, injection{}, nil)
			injections[i] = injectionsFor(clean[i].requests)
		}
	})
	for round := 0; ; round++ {
		for len(steps) > 0 && len(injections[len(steps)-1]) <= round {
			steps = steps[:len(steps)-1]
		}
		if len(steps) == 0 {
			return
		}
		playRound := func(w *world) {
			u := w.user()
			for i := 0; i < len(steps) && !w.t.Failed(); i++ {
				if round >= len(injections[i]) {
					u.runCleanly(steps[i])
				} else if hits := u.play(steps[i], injections[i][round], &clean[i]).hits; hits > 0 {
					total.faults.Add(int64(hits))
					total.runs.Add(1)
				}
			}
		}
		t.Run(fmt.Sprint("round ", round), func(t *testing.T) { inWorld(t, config, playRound) })
	}
}

// play runs a step with an injection, applies once more if that failed, and checks every promise. clean is nil for the clean run.
func (u *user) play(step step, injection injection, clean *outcome) (result outcome) {
	w, config := u.world, u.prepare(step)
	before, stateBefore, runsBefore := w.Inventory(), maps.Clone(u.State), len(w.Runs())
	u.applied = nil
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
	if !strings.Contains(fmt.Sprint(err), mayExist) {
		w.expectNone("something exists outside state", u.untracked(before))
	}
	if !step.endsIn(err) {
		if injection.transient() || err == nil {
			w.t.Error("the step did not end as it must")
		}
		if err := u.recoverFrom(err, step, config); !step.endsIn(err) {
			w.t.Errorf("one more apply ended in: %v", err)
		}
		w.awaitQuiet()
		w.expectNone("something exists outside state after one more apply", u.untracked(before))
	}
	u.untaintAll()

	if step.destroy || config == "" && step.fails == "" {
		w.expectNone("state is not empty", slices.Collect(maps.Keys(u.State)))
	} else if step.fails == "" {
		w.expectNone("the next plan is not empty", u.pendingChanges(parsed(config)))
	}
	result.runs, result.inventory = w.Runs()[runsBefore:], w.Inventory()
	w.expectNone("something was deleted that no plan showed", unshownDeletions(result.runs, u.applied))
	if clean != nil {
		w.expectSame(*clean, result, injection)
	}
	return result
}

// expectSame checks that RFS holds what it does after a clean run, and got there by as many deployments.
func (w *world) expectSame(clean, faulted outcome, injection injection) {
	facts := func(inventory map[string]rfsmock.Item) map[string]string {
		facts := map[string]string{}
		for path, item := range inventory {
			facts[path] = item.Facts
		}
		return facts
	}
	if diff := cmp.Diff(facts(clean.inventory), facts(faulted.inventory)); diff != "" {
		w.t.Errorf("RFS holds something else than after a clean run (-clean +faulted):\n%s", diff)
	}
	count := func(runs []rfsmock.Run) int {
		return len(slices.DeleteFunc(slices.Clone(runs), func(run rfsmock.Run) bool {
			// A run that failed unseen is rightly made again by the next apply.
			return run.Kind == rfsmock.Planning || run.Failure != "" && !injection.transient()
		}))
	}
	if got, want := count(faulted.runs), count(clean.runs); got != want {
		w.t.Errorf("%d deployments and deletions ran, and %d in a clean run", got, want)
	}
}
