package provider_test

import (
	"context"
	"fmt"
	"maps"
	"regexp"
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

// TestFaultAtEveryCall plays each lifecycle cleanly, and then again with mishaps at the calls that it made.
func TestFaultAtEveryCall(t *testing.T) {
	t.Parallel()
	total := newTally(t)
	for name, steps := range lifecycles() {
		for turn, reading := range bothReadings {
			t.Run(name+"/"+reading.name, func(t *testing.T) {
				t.Parallel()
				sweep(t, reading.Readings, steps, total, func(clean []rfsmock.Request) []strike { return strikesOn(clean, turn) })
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

// step is one "terraform apply" or "terraform destroy" in a lifecycle.
type step struct {
	name string
	// arrange, if set, is what happens beforehand. It meets no mishap.
	arrange func(*user)
	// config is the text of the configuration, in which ID(address) stands for the id that state has for that address.
	config  string
	destroy bool
	// fails, if set, is part of the error that the step must end in, because a resource inside a stack fails.
	fails string
}

// outcome is what a step did.
type outcome struct {
	requests []rfsmock.Request
	hits     int
	// runs and inventory include what one more apply did, if the step needed that.
	runs      []rfsmock.Run
	inventory map[string]rfsmock.Item
}

// sweep plays the lifecycle in rounds. Each step ends where its clean run did, so one round can strike every step.
func sweep(t *testing.T, readings rfsmock.Readings, steps []step, total *tally, strikesOn func(clean []rfsmock.Request) []strike) {
	config := rfsmock.Config{Readings: readings, DeployDuration: briefRun, DeleteDuration: briefRun}
	clean, strikes := make([]outcome, len(steps)), make([][]strike, len(steps))
	inWorld(t, config, func(w *world) {
		u := w.user()
		for i, step := range steps {
			clean[i] = u.play(step, strike{}, nil)
			strikes[i] = strikesOn(clean[i].requests)
		}
	})
	for round := 0; ; round++ {
		for len(steps) > 0 && len(strikes[len(steps)-1]) <= round {
			steps = steps[:len(steps)-1]
		}
		if len(steps) == 0 {
			return
		}
		playRound := func(w *world) {
			u := w.user()
			for i := 0; i < len(steps) && !w.t.Failed(); i++ {
				if round >= len(strikes[i]) {
					u.pass(steps[i])
				} else if hits := u.play(steps[i], strikes[i][round], &clean[i]).hits; hits > 0 {
					total.faults.Add(int64(hits))
					total.runs.Add(1)
				}
			}
		}
		t.Run(fmt.Sprint("round ", round), func(t *testing.T) { inWorld(t, config, playRound) })
	}
}

var idReference = regexp.MustCompile(`ID\([\w.]+\)`)

// prepare returns the step's configuration.
func (u *user) prepare(step step) string {
	if step.arrange != nil {
		step.arrange(u)
		u.world.quiesce()
	}
	return idReference.ReplaceAllStringFunc(step.config, func(reference string) string {
		return textOf(u.State[reference[len("ID("):len(reference)-1]].Value, "id")
	})
}

func (u *user) run(ctx context.Context, step step, config string) error {
	if step.destroy {
		return u.destroy(ctx, configOf(config))
	}
	return u.apply(ctx, configOf(config))
}

// pass runs a step only to get to the next.
func (u *user) pass(step step) {
	if err := u.run(u.world.t.Context(), step, u.prepare(step)); !step.endsIn(err) {
		u.world.t.Errorf("%s ended in: %v", step.name, err)
	}
	u.untaintAll()
	u.world.quiesce()
}

func (s step) endsIn(err error) bool {
	if s.fails == "" {
		return err == nil
	}
	return err != nil && strings.Contains(err.Error(), s.fails)
}

// play runs a step with a strike, applies once more if that failed, and checks every promise. clean is nil for the clean run.
func (u *user) play(step step, strike strike, clean *outcome) (result outcome) {
	w, config := u.world, u.prepare(step)
	before, stateBefore, runsBefore := w.Inventory(), maps.Clone(u.State), len(w.Runs())
	u.applied = nil
	w.ClearRequests()

	hits, err := strike.during(w, func(ctx context.Context) error { return u.run(ctx, step, config) })
	result = outcome{requests: w.Requests(), hits: hits}
	defer func() {
		if w.t.Failed() {
			w.t.Logf("step %q, with %s, ended in: %v\n%s", step.name, strike, err, transcript(w.Requests()))
		}
	}()
	w.quiesce()
	w.expectNone("state has dropped what still exists", u.dropped(stateBefore))
	if !strings.Contains(fmt.Sprint(err), mayExist) {
		w.expectNone("something exists outside state", u.strays(before))
	}
	if !step.endsIn(err) {
		if strike.passes() || err == nil {
			w.t.Error("the step did not end as it must")
		}
		if err := u.recoverFrom(err, step, config); !step.endsIn(err) {
			w.t.Errorf("one more apply ended in: %v", err)
		}
		w.quiesce()
		w.expectNone("something exists outside state after one more apply", u.strays(before))
	}
	u.untaintAll()

	if step.destroy || config == "" && step.fails == "" {
		w.expectNone("state is not empty", slices.Collect(maps.Keys(u.State)))
	} else if step.fails == "" {
		w.expectNone("the next plan is not empty", u.pendingChanges(configOf(config)))
	}
	result.runs, result.inventory = w.Runs()[runsBefore:], w.Inventory()
	w.expectNone("something was deleted that no plan showed", unshownDeletions(result.runs, u.applied))
	if clean != nil {
		w.expectSame(*clean, result, strike)
	}
	return result
}

// mayExist is how the provider admits that it could not find out whether it has created something.
const mayExist = "may have been created"

var importAdvice = regexp.MustCompile(`(?s)(\S+): Cannot create.*?import \{.*?id = ("[^"]*")`)

// recoverFrom applies once more, and does what the errors tell it to and nothing else.
func (u *user) recoverFrom(failure error, step step, config string) error {
	if strings.Contains(fmt.Sprint(failure), "terraform untaint") {
		u.untaintAll()
	}
	err := u.run(u.world.t.Context(), step, config)
	if advice := importAdvice.FindStringSubmatch(fmt.Sprint(err)); advice != nil && strings.Contains(fmt.Sprint(failure), mayExist) {
		return u.run(u.world.t.Context(), step, fmt.Sprintf("%s\nimport {\n to = %s\n id = %s\n}", config, advice[1], advice[2]))
	}
	return err
}

// expectSame checks that RFS holds what it does after a clean run, and got there by as many deployments.
func (w *world) expectSame(clean, struck outcome, strike strike) {
	facts := func(inventory map[string]rfsmock.Item) map[string]string {
		facts := map[string]string{}
		for path, item := range inventory {
			facts[path] = item.Facts
		}
		return facts
	}
	if diff := cmp.Diff(facts(clean.inventory), facts(struck.inventory)); diff != "" {
		w.t.Errorf("RFS holds something else than after a clean run (-clean +struck):\n%s", diff)
	}
	count := func(runs []rfsmock.Run) int {
		return len(slices.DeleteFunc(slices.Clone(runs), func(run rfsmock.Run) bool {
			// A run that failed unseen is rightly made again by the next apply.
			return run.Kind == rfsmock.Planning || run.Failure != "" && !strike.passes()
		}))
	}
	if got, want := count(struck.runs), count(clean.runs); got != want {
		w.t.Errorf("%d deployments and deletions ran, and %d in a clean run", got, want)
	}
}
