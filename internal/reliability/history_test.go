package reliability_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// TestRandomHistories plays seeded histories of edits, failures, faults, a colleague's changes and a second user's applies.
func TestRandomHistories(t *testing.T) {
	t.Parallel()
	seeds, applies := 8, 10
	if soaking {
		seeds, applies = 200, 25
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			config := rfsmock.Config{Readings: bothReadings[seed%2].Readings, DeployDuration: briefRun, DeleteDuration: briefRun}
			inWorld(t, config, func(w *world) {
				h := &history{user: w.user(), random: rand.New(rand.NewPCG(uint64(seed), 0)), config: stacksConfig{label: "a", service: true}}
				h.play(applies)
			})
		})
	}
}

// history is one user's story, and what others do to their stacks meanwhile.
type history struct {
	*user
	random *rand.Rand
	config stacksConfig

	mu    sync.Mutex
	story []string
	// colleagueRuns are the moments at which the colleague started a run.
	colleagueRuns []time.Time
}

func (h *history) tell(format string, arguments ...any) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.story = append(h.story, time.Now().Format("15:04:05.000 ")+fmt.Sprintf(format, arguments...))
}

func (h *history) chance(oneIn int) bool { return h.random.IntN(oneIn) == 0 }

func pick[T any](h *history, choices ...T) T { return choices[h.random.IntN(len(choices))] }

// moment falls within an apply or just after it, and never on the same instant as one of its requests.
func (h *history) moment() time.Duration {
	return time.Duration(h.random.IntN(2000))*time.Millisecond + time.Duration(1+h.random.IntN(999))
}

func (h *history) play(applies int) {
	w := h.world
	defer func() {
		if w.t.Failed() {
			w.t.Logf("%s\n\nThe latest requests:\n%s", strings.Join(h.story, "\n"), transcript(w.Requests()))
		}
	}()
	failingNetworks(h.user)
	for i := 1; i <= applies && !w.t.Failed(); i++ {
		h.edit()
		h.applyUnderFaults()
		if !w.t.Failed() && (i == applies || h.chance(3)) {
			h.converge()
		}
	}
}

func (h *history) edit() {
	for range 1 + h.random.IntN(2) {
		pick(h,
			func() { h.config.label = pick(h, "a", "b") },
			func() { h.config.label = pick(h, "a", "b", brokenLabel) },
			func() { h.config.otherCIDR = !h.config.otherCIDR },
			func() { h.config.description = pick(h, "", "ours") },
			func() { h.config.noPreview = !h.config.noPreview },
			func() { h.config.autoRollback = !h.config.autoRollback },
			func() { h.config.service = !h.config.service },
			func() { h.config.secretVersion++ },
		)()
	}
	if h.chance(2) {
		h.untaintAll()
	}
}

// colleagueAct returns something for the colleague to do. RFS may refuse it, as when the stack is busy.
func (h *history) colleagueAct() func() {
	stack, colleague := pick(h, "network", "network", "service"), h.world.Colleague()
	theirs := rfsmock.Content{Template: labelTemplate, VarsBody: `label = "theirs"`}
	acts := map[string]func() error{
		"deploys": func() error { return colleague.StartDeploy(stack, theirs) },
		"describes": func() error {
			return colleague.UpdateSettings(stack, func(s *rfsmock.Settings) { s.Description = "theirs" })
		},
		"deletes": func() error { return colleague.Delete(stack) },
	}
	act := pick(h, "deploys", "deploys", "deploys", "describes", "describes", "deletes")
	return func() {
		if _, exists := colleague.Stack(stack); exists {
			h.mu.Lock()
			h.colleagueRuns = append(h.colleagueRuns, time.Now())
			h.mu.Unlock()
			h.tell("a colleague %s %s", act, stack)
			_ = acts[act]()
		}
	}
}

// applyUnderFaults applies the configuration while anything may go wrong, and checks what must hold even so.
func (h *history) applyUnderFaults() {
	w := h.world
	if h.chance(4) {
		h.colleagueAct()() // within the same second as the last apply, unless that was waited out
		time.Sleep(pick(h, time.Microsecond, 2*time.Second))
	}
	before, stateBefore, runsBefore := w.Inventory(), maps.Clone(h.State), len(w.Runs())
	h.applied = nil
	w.ClearRequests()

	var others sync.WaitGroup
	var rivalErr error
	disturbed, rival := h.chance(3), h.rival()
	if disturbed {
		act, delay := h.colleagueAct(), h.moment()
		others.Go(func() { time.Sleep(delay); act() })
	}
	if rival != nil {
		theirs, delay := h.config, h.moment()/2
		theirs.label = pick(h, h.config.label, "theirs")
		_, theirs.service = stateBefore["rfs_stack.service"]
		others.Go(func() {
			time.Sleep(delay)
			h.tell("a second user applies %+v", theirs)
			rivalErr = rival.apply(w.t.Context(), parsed(theirs.text()))
			h.tell("the second user's apply ends in: %v", rivalErr)
		})
	}
	injected := h.randomInjection()
	h.tell("apply %+v with %s", h.config, injected)
	_, err := injected.during(w, func(ctx context.Context) error { return h.apply(ctx, parsed(h.config.text())) })
	h.tell("the apply ends in: %v", err)
	others.Wait()

	w.expectNone("state has dropped what still exists", h.dropped(stateBefore))
	plans, users, untracked := h.applied, 1, h.untracked(before)
	if rival != nil {
		plans, users = slices.Concat(plans, rival.applied), 2
		untracked = slices.DeleteFunc(untracked, func(path string) bool { return !slices.Contains(rival.untracked(before), path) })
	}
	// A new stack that someone changes before it has been recognised is not adopted, and the error has the import block.
	if errs := fmt.Sprint(err, rivalErr); !strings.Contains(errs, mayExist) && (injected.kind == "" || !importAdvice.MatchString(errs)) {
		w.expectNone("something exists outside state", untracked)
	}
	runs := slices.DeleteFunc(w.Runs()[runsBefore:], func(run rfsmock.Run) bool { return slices.Contains(h.colleagueRuns, run.Started) })
	w.expectNone("a stack was deployed twice", deployedMoreOftenThan(users, runs))
	if rival == nil && err == nil {
		w.expectNone("a failure was not reported", failuresOf(runs))
	}
	// A failed deployment may have been rolled back, which no plan shows.
	runs = slices.DeleteFunc(runs, func(run rfsmock.Run) bool { return run.Kind == rfsmock.Deployment && run.Failure != "" })
	w.expectNone("something was deleted that no plan showed", unshownDeletions(runs, plans))
}

// rival now and then returns a second user, who starts from a copy of the state, as if nothing locked it.
func (h *history) rival() *user {
	if !h.chance(4) {
		return nil
	}
	rival := h.world.user()
	rival.State = maps.Clone(h.State)
	return rival
}

func (h *history) randomInjection() injection {
	if h.chance(2) {
		return injection{}
	}
	kind := pick(h, rfsmock.FaultKinds()...)
	at := pick(h, call{nth: 1 + h.random.IntN(25)}, call{pick(h, "CreateStack", "DeployStack", "ApplyExecutionPlan", "CreateExecutionPlan", "UpdateStack", "DeleteStack"), 1})
	return injection{pick(h, pick(h, lastingFaults...), transientFault(kind)), []call{at}}
}

// converge checks that one apply in peace makes the stacks what the configuration says, and that nothing is left to do.
func (h *history) converge() {
	w := h.world
	w.awaitQuiet()
	w.ClearRequests()
	if h.config.label == brokenLabel {
		h.config.label = "a"
	}
	h.untaintAll()
	blocks := []string{h.config.text()}
	// What is outside state by now is the second user's, or an error has told of it.
	for _, path := range h.untracked(nil) {
		name := strings.TrimPrefix(path, "stack/")
		delete(h.State, "rfs_stack."+name)
		if name == "service" && !h.config.service {
			w.must(w.Colleague().Delete(name))
		} else {
			blocks = append(blocks, importing("rfs_stack."+name, name))
		}
	}
	h.tell("apply %+v in peace", h.config)
	config := parsed(strings.Join(blocks, ""))
	h.mustApply(config)

	w.expectNone("something exists outside state", h.untracked(nil))
	w.expectNone("the next plan is not empty", h.pendingChanges(config))
	network, _ := w.Stack("network")
	if network.Status != "DEPLOYMENT_COMPLETE" || network.Settings.Description != h.config.description || network.Settings.AutoRollback != h.config.autoRollback {
		w.t.Errorf("the network is %s, with %+v", network.Status, network.Settings)
	}
	deployed := w.Inventory()["stack/network"].Facts
	for name, value := range h.config.vars() {
		if !strings.Contains(deployed, fmt.Sprintf("%s:%q", name, value)) {
			w.t.Errorf("the network does not have %s = %q: %s", name, value, deployed)
		}
	}
	if service, exists := w.Stack("service"); exists != h.config.service || exists && string(service.Outputs["label"]) != fmt.Sprintf("%q", h.config.label) {
		w.t.Errorf("the service exists: %t, with the outputs %s", exists, service.Outputs)
	}
}
