package reliability_test

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/reliability/minitf"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// event is a kind of thing that the histories must have been through.
type event string

const (
	savedPlan        event = "a saved plan is applied later"
	stalePlan        event = "a plan is applied after a colleague's run"
	changedLink      event = "a plan is applied after the file behind vars_uri has changed"
	anotherPlan      event = "a plan is applied after another has been made"
	unrefreshedPlan  event = "a plan without a refresh is applied"
	unknownInputs    event = "an update with unknown inputs is applied"
	busyPlan         event = "a plan of a busy stack is applied"
	killedApply      event = "an apply is killed"
	linkedVars       event = "a stack with vars_uri is updated"
	newSecret        event = "a stack gets a new vars_wo_version"
	movedResources   event = "a stack gets a template that moves resources"
	deletedKey       event = "a deployment deletes one key of a for_each"
	replacedResource event = "a deployment replaces a resource"
	renamedStack     event = "a stack is deleted for a new name"
	renamedResource  event = "a stack is deleted for a new address"
	destroyedStack   event = "a stack is destroyed"
	unshownRefused   event = "an apply stops short of what its plan did not show"
	protectedRefused event = "protected_resources stops a command"

	// finishedHistory tells a whole run from one of a few seeds.
	finishedHistory event = "a history ends"
)

var requiredEvents = []event{
	savedPlan, stalePlan, changedLink, anotherPlan, unrefreshedPlan, unknownInputs, busyPlan, killedApply, linkedVars,
	newSecret, movedResources, deletedKey, replacedResource, renamedStack, renamedResource, destroyedStack,
	unshownRefused, protectedRefused,
}

// census counts what did happen in the histories, so that they cannot pass because nothing does.
type census struct {
	mu     sync.Mutex
	counts map[event]int
}

func newCensus(t *testing.T, histories int) *census {
	c := &census{counts: map[event]int{}}
	t.Cleanup(func() {
		whole := c.counts[finishedHistory] == histories
		for _, required := range requiredEvents {
			t.Logf("%4d times %s", c.counts[required], required)
			if whole && c.counts[required] == 0 {
				t.Errorf("it never happens that %s", required)
			}
		}
	})
	return c
}

func (c *census) count(e event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts[e]++
}

func (c *census) countIf(e event, happened bool) {
	if happened {
		c.count(e)
	}
}

func (h *history) countCommand(c *command) {
	h.seen.countIf(protectedRefused, says(c.err, stoppedByProtection))
	if c.plan == nil {
		return
	}
	isBusy := func(warning minitf.Warning) bool { return strings.Contains(warning.Summary, "is busy") }
	h.seen.countIf(busyPlan, slices.ContainsFunc(c.plan.Warnings, isBusy))
	h.seen.countIf(killedApply, errors.Is(c.err, minitf.ErrKilled))
	h.seen.countIf(unrefreshedPlan, c.name == unrefreshedCommand && len(c.plan.Changes) > 0)
	h.seen.countIf(unshownRefused, says(c.err, stoppedByGate))
	h.seen.countIf(destroyedStack, c.name == destroyCommand && c.err == nil && len(c.plan.Changes) > 0)
	for _, change := range c.plan.Changes {
		h.seen.countIf(unknownInputs, change.Action == minitf.Update && !change.After.GetAttr("vars").IsWhollyKnown())
	}
}

// countRuns counts what RFS has done for the plans that did not waive their preview.
func (h *history) countRuns() {
	for _, run := range h.world.Runs(rfsmock.Deployment, rfsmock.Deletion) {
		plan := h.world.planBehind(run)
		object, planned := objectBehind(run, plan)
		if !planned || waivesPreview(object) {
			continue
		}
		for _, change := range plan.Changes {
			h.countChange(run, change, object)
		}
		for _, address := range lostIn(run) {
			replaced := slices.Contains(run.Created, address)
			h.seen.countIf(replacedResource, replaced)
			h.seen.countIf(deletedKey, run.Kind == rfsmock.Deployment && !replaced && strings.HasSuffix(address, "]"))
		}
	}
	h.seen.count(finishedHistory)
}

// countChange looks at one change of the plan behind a run. object is the run's stack in that plan.
func (h *history) countChange(run rfsmock.Run, change minitf.Change, object cty.Value) {
	differs := func(name string) bool {
		return !change.Before.GetAttr(name).RawEquals(change.After.GetAttr(name))
	}
	switch deletes := run.Kind == rfsmock.Deletion; {
	case deletes && change.Action == minitf.Replace && change.Before.RawEquals(object):
		h.seen.countIf(renamedStack, differs("name"))
	case deletes && change.Action == minitf.Create:
		h.seen.countIf(renamedResource, stackNameOf(change.After) == run.Stack)
	case !deletes && change.Action == minitf.Update && stackNameOf(change.After) == run.Stack:
		h.seen.countIf(linkedVars, textOf(change.After, "vars_uri") != "")
		h.seen.countIf(newSecret, differs("vars_wo_version"))
		h.seen.countIf(movedResources, differs("template_body") && run.Stack != "service")
	}
}
