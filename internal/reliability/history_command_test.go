package reliability_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/reliability/minitf"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// command is one plan and its apply, with what came of them.
type command struct {
	name     string
	injected injection
	// rival is nil unless a second user applies at the same time.
	rival *rival

	// plan is nil if planning has failed.
	plan      *minitf.Plan
	overtaken bool
	err       error
}

const applyCommand, destroyCommand, unrefreshedCommand = "apply", "destroy", "apply -refresh=false"

// commandUnderFaults runs a command while anything may go wrong, and checks what must hold even so.
func (h *history) commandUnderFaults() {
	w := h.world
	if h.chance(3) {
		h.colleagueAct()() // within the same second as the last apply, unless that was waited out
		time.Sleep(pick(h, time.Microsecond, time.Microsecond, 2*time.Second))
	}
	before, stateBefore := w.Inventory(), maps.Clone(h.State)
	w.ClearRequests()

	c := &command{name: applyCommand, injected: h.randomInjection()}
	if h.chance(4) {
		c.name = pick(h, destroyCommand, destroyCommand, unrefreshedCommand)
	}
	var others sync.WaitGroup
	if h.chance(4) {
		act, delay := h.colleagueAct(), h.moment()
		others.Go(func() { time.Sleep(delay); act() })
	}
	if h.chance(6) {
		c.rival = h.newRival()
		delay := h.moment() / 2
		others.Go(func() { time.Sleep(delay); h.rivalApplies(w.t.Context(), c.rival) })
	}
	h.execute(c)
	others.Wait()

	h.countCommand(c)
	w.expectConsistent(c.err, c.overtaken || c.rival != nil || h.lostLink(c))
	w.expectNone("state has dropped what still exists", h.dropped(stateBefore))
	h.expectTracked(c, before)
	h.expectSoundRuns(c)
}

func (h *history) randomInjection() injection {
	if h.chance(2) {
		return injection{}
	}
	write := pick(h,
		"CreateStack", "DeployStack", "ApplyExecutionPlan", "CreateExecutionPlan", "UpdateStack", "DeleteStack")
	if h.chance(3) {
		return injection{killed, []call{{write, 1}, {"ApplyExecutionPlan", 1}, {"DeleteStack", 1}}}
	}
	at := pick(h, call{nth: 1 + h.random.IntN(25)}, call{write, 1})
	lasting := pick(h, lastingFaults...)
	transient := transientFault(pick(h, rfsmock.FaultKinds()...))
	return injection{pick(h, lasting, transient), []call{at}}
}

func (h *history) execute(c *command) {
	makePlan := map[string]planning{
		applyCommand: h.Plan, destroyCommand: h.PlanDestroy, unrefreshedCommand: h.PlanWithoutRefresh,
	}[c.name]
	whileSaved := h.whileSaved()
	h.tell("%s %+v with %s", c.name, h.config, c.injected)
	_, c.err = c.injected.during(h.world, func(ctx context.Context) (err error) {
		if c.plan, err = makePlan(ctx, parsed(h.config.text())); err != nil {
			return err
		}
		c.overtaken = whileSaved(ctx)
		return h.applySaved(ctx, c.plan)
	})
	h.tell("it ends in: %v", c.err)
}

// lostLink reports whether a link that the plan could read has stopped answering. To the provider that is a change of
// the link, since it must go on with one that only RFS can read.
func (h *history) lostLink(c *command) bool {
	downloads := h.world.Requests("GetObject")
	failed := slices.ContainsFunc(downloads, func(request rfsmock.Request) bool { return request.Fault != "" })
	return failed && !c.injected.transient() && says(c.err, "vars_uri_sha256")
}

// expectTracked checks that some state knows each new stack, or that an error has told of it.
func (h *history) expectTracked(c *command, before map[string]rfsmock.Item) {
	untracked, errs := h.untracked(before), fmt.Sprint(c.err)
	if c.rival != nil {
		alsoTheirs := c.rival.untracked(before)
		untracked = slices.DeleteFunc(untracked, func(path string) bool { return !slices.Contains(alsoTheirs, path) })
		errs += fmt.Sprint(c.rival.err)
	}
	// After a lost reply, a new stack that someone has changed is not taken for ours. The error has its import block.
	advisesImport := c.injected.kind != "" && importAdvice.MatchString(errs)
	told := advisesImport || strings.Contains(errs, mayExist)
	if !told && !errors.Is(c.err, minitf.ErrKilled) {
		h.world.expectNone("something exists outside state", untracked)
	}
}

func (h *history) expectSoundRuns(c *command) {
	w := h.world
	byPlan := map[*minitf.Plan][]rfsmock.Run{}
	for _, run := range w.Runs() {
		if plan := w.planBehind(run); plan != nil {
			byPlan[plan] = append(byPlan[plan], run)
		}
	}
	for _, runs := range byPlan {
		w.expectNone("a stack was deployed twice", deployedMoreOftenThan(1, runs))
	}
	if c.err == nil {
		w.expectNone("a failure was not reported", failuresOf(byPlan[c.plan]))
	}
	h.expectNothingLost()
}

func (h *history) expectNothingLost() {
	w := h.world
	w.expectOnlyShownDeletions()
	for _, run := range w.Runs(rfsmock.Deployment, rfsmock.Deletion) {
		object, planned := objectBehind(run, w.planBehind(run))
		if planned && !object.GetAttr("protected_resources").IsNull() {
			unprotected := func(address string) bool { return !strings.HasSuffix(address, protectedKey) }
			w.expectNone("a protected resource was deleted", slices.DeleteFunc(lostIn(run), unprotected))
		}
	}
}
