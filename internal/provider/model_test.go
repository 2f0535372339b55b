package provider_test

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

// TestModelOfTwoStacks plays seeded histories of edits, failures, faults, a colleague's changes and a second user's applies.
func TestModelOfTwoStacks(t *testing.T) {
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
				h := &history{user: w.user(), random: rand.New(rand.NewPCG(uint64(seed), 0)), wish: wish{label: "a", service: true}}
				h.play(applies)
			})
		})
	}
}

// wish is a configuration: a network, and perhaps a service that takes its label from the network's outputs.
type wish struct {
	label, description                      string
	otherCIDR, blind, autoRollback, service bool
	secretVersion                           int
}

func (w wish) vars() map[string]string {
	vars := map[string]string{"label": w.label, "cidr": "10.0.0.0/16"}
	if w.otherCIDR {
		vars["cidr"] = "10.1.0.0/16"
	}
	if w.secretVersion > 0 {
		vars["password"] = fmt.Sprint(secretValue, w.secretVersion%2)
	}
	return vars
}

func (w wish) config() string {
	vars := w.vars()
	settings := fmt.Sprintf("description = %q\npreview_changes = %t\nenable_auto_rollback = %t\n", w.description, !w.blind, w.autoRollback)
	if w.secretVersion > 0 {
		settings += fmt.Sprintf("vars_wo = { password = %q }\nvars_wo_version = %d", vars["password"], w.secretVersion)
	}
	config := labelledStack("network", fmt.Sprintf("label = %q, cidr = %q", vars["label"], vars["cidr"]), settings)
	if w.service {
		config += labelledStack("service", "label = rfs_stack.network.outputs.label", "")
	}
	return config
}

// history is one user's story, and what others do to their stacks meanwhile.
type history struct {
	*user
	random *rand.Rand
	wish   wish

	mu    sync.Mutex
	story []string
	// intrusions are the moments at which the colleague started a run.
	intrusions []time.Time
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
		h.troubledApply()
		if !w.t.Failed() && (i == applies || h.chance(3)) {
			h.converge()
		}
	}
}

func (h *history) edit() {
	for range 1 + h.random.IntN(2) {
		pick(h,
			func() { h.wish.label = pick(h, "a", "b") },
			func() { h.wish.label = pick(h, "a", "b", brokenLabel) },
			func() { h.wish.otherCIDR = !h.wish.otherCIDR },
			func() { h.wish.description = pick(h, "", "ours") },
			func() { h.wish.blind = !h.wish.blind },
			func() { h.wish.autoRollback = !h.wish.autoRollback },
			func() { h.wish.service = !h.wish.service },
			func() { h.wish.secretVersion++ },
		)()
	}
	if h.chance(2) {
		h.untaintAll()
	}
}

// intrusion returns something for the colleague to do. RFS may refuse it, as when the stack is busy.
func (h *history) intrusion() func() {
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
			h.intrusions = append(h.intrusions, time.Now())
			h.mu.Unlock()
			h.tell("a colleague %s %s", act, stack)
			_ = acts[act]()
		}
	}
}

// troubledApply applies the wish while anything may go wrong, and checks what must hold even so.
func (h *history) troubledApply() {
	w := h.world
	if h.chance(4) {
		h.intrusion()() // within the same second as the last apply, unless that was waited out
		time.Sleep(pick(h, time.Microsecond, 2*time.Second))
	}
	before, stateBefore, runsBefore := w.Inventory(), maps.Clone(h.State), len(w.Runs())
	h.applied = nil
	w.ClearRequests()

	var others sync.WaitGroup
	var rivalErr error
	disturbed, rival := h.chance(3), h.rival()
	if disturbed {
		intrude, delay := h.intrusion(), h.moment()
		others.Go(func() { time.Sleep(delay); intrude() })
	}
	if rival != nil {
		theirs, delay := h.wish, h.moment()/2
		theirs.label = pick(h, h.wish.label, "theirs")
		_, theirs.service = stateBefore["rfs_stack.service"]
		others.Go(func() {
			time.Sleep(delay)
			h.tell("a second user applies %+v", theirs)
			rivalErr = rival.apply(w.t.Context(), configOf(theirs.config()))
			h.tell("the second user's apply ends in: %v", rivalErr)
		})
	}
	trouble := h.strike()
	h.tell("apply %+v with %s", h.wish, trouble)
	_, err := trouble.during(w, func(ctx context.Context) error { return h.apply(ctx, configOf(h.wish.config())) })
	h.tell("the apply ends in: %v", err)
	others.Wait()

	w.expectNone("state has dropped what still exists", h.dropped(stateBefore))
	plans, users, strays := h.applied, 1, h.strays(before)
	if rival != nil {
		plans, users = slices.Concat(plans, rival.applied), 2
		strays = slices.DeleteFunc(strays, func(path string) bool { return !slices.Contains(rival.strays(before), path) })
	}
	// A new stack that someone changes before it has been recognised is not adopted, and the error has the import block.
	if errs := fmt.Sprint(err, rivalErr); !strings.Contains(errs, mayExist) && (trouble.kind == "" || !importAdvice.MatchString(errs)) {
		w.expectNone("something exists outside state", strays)
	}
	runs := slices.DeleteFunc(w.Runs()[runsBefore:], func(run rfsmock.Run) bool { return slices.Contains(h.intrusions, run.Started) })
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

func (h *history) strike() strike {
	if h.chance(2) {
		return strike{}
	}
	kind := pick(h, rfsmock.FaultKinds()...)
	at := pick(h, call{nth: 1 + h.random.IntN(25)}, call{pick(h, "CreateStack", "DeployStack", "ApplyExecutionPlan", "CreateExecutionPlan", "UpdateStack", "DeleteStack"), 1})
	return strike{pick(h, pick(h, lastingMishaps...), passing(kind)), []call{at}}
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

// converge checks that one apply in peace makes the stacks what the configuration says, and that nothing is left to do.
func (h *history) converge() {
	w := h.world
	w.quiesce()
	w.ClearRequests()
	if h.wish.label == brokenLabel {
		h.wish.label = "a"
	}
	h.untaintAll()
	blocks := []string{h.wish.config()}
	// What is outside state by now is the second user's, or an error has told of it.
	for _, path := range h.strays(nil) {
		name := strings.TrimPrefix(path, "stack/")
		delete(h.State, "rfs_stack."+name)
		if name == "service" && !h.wish.service {
			w.must(w.Colleague().Delete(name))
		} else {
			blocks = append(blocks, importing("rfs_stack."+name, name))
		}
	}
	h.tell("apply %+v in peace", h.wish)
	config := configOf(strings.Join(blocks, ""))
	h.mustApply(config)

	w.expectNone("something exists outside state", h.strays(nil))
	w.expectNone("the next plan is not empty", h.pendingChanges(config))
	network, _ := w.Stack("network")
	if network.Status != "DEPLOYMENT_COMPLETE" || network.Settings.Description != h.wish.description || network.Settings.AutoRollback != h.wish.autoRollback {
		w.t.Errorf("the network is %s, with %+v", network.Status, network.Settings)
	}
	deployed := w.Inventory()["stack/network"].Facts
	for name, value := range h.wish.vars() {
		if !strings.Contains(deployed, fmt.Sprintf("%s:%q", name, value)) {
			w.t.Errorf("the network does not have %s = %q: %s", name, value, deployed)
		}
	}
	if service, exists := w.Stack("service"); exists != h.wish.service || exists && string(service.Outputs["label"]) != fmt.Sprintf("%q", h.wish.label) {
		w.t.Errorf("the service exists: %t, with the outputs %s", exists, service.Outputs)
	}
}
