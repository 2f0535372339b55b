package rollout

import (
	"context"
	"maps"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// watch checks the promises of a rollout against the mock, after each operation of one apply.
type watch struct {
	*world
	goal    config
	failing []string
	// interrupt is called with the last of operationsLeft, if that is set.
	interrupt      context.CancelFunc
	operationsLeft int

	start, last map[string]rfsmock.StackInstance
}

func newWatch(w *world, goal config, interrupt context.CancelFunc) *watch {
	start := w.mock.StackInstances(setName)
	return &watch{world: w, goal: goal, interrupt: interrupt, start: start, last: start}
}

func (w *world) beforeEachOperation(callback func()) {
	for _, call := range writeCalls {
		w.mock.Inject(rfsmock.Fault{Operation: call, Count: rfsmock.Always, Callback: callback})
	}
}

// beforeOperation sees the outcome of the operation before, since they go one at a time. A nil watch sees nothing.
func (w *watch) beforeOperation() {
	if w == nil {
		return
	}
	w.check()
	w.operationsLeft--
	if w.operationsLeft == 0 {
		w.interrupt()
	}
}

func (w *watch) check() {
	now := w.mock.StackInstances(setName)
	for address, instance := range now {
		changed := running(instance) != running(w.last[address])
		if changed && !w.runsNew(address, instance) {
			w.Errorf("%s went from\n%s\nto a mixture:\n%s", address, running(w.last[address]), running(instance))
		}
		if _, stays := w.goal.instances[address]; stays && instance.Deployments != w.last[address].Deployments {
			w.checkTurn(address, changed, now)
		}
	}
	w.last = now
}

// runsNew lets an instance that is about to be deleted have the values of any that is wanted.
func (w *watch) runsNew(address string, instance rfsmock.StackInstance) bool {
	matches := func(overrides string) bool { return running(instance) == w.goal.runs(overrides) }
	if overrides, stays := w.goal.instances[address]; stays {
		return matches(overrides)
	}
	return len(w.goal.instances) == 0 || slices.ContainsFunc(slices.Collect(maps.Values(w.goal.instances)), matches)
}

// checkTurn is for an instance that the last operation has deployed.
func (w *watch) checkTurn(address string, changed bool, now map[string]rfsmock.StackInstance) {
	wave, order := w.goal.waves[address], w.goal.preferences.RegionOrder
	for other := range w.goal.instances {
		if now[other].Status == string(rfs.InstanceComplete) && w.runsNew(other, now[other]) {
			continue
		}
		if w.goal.waves[other] < wave {
			w.Errorf("%s of wave %d was deployed before %s had succeeded", address, wave, other)
		}
		_, existed := w.start[other]
		_, isUpdate := w.start[address]
		inEarlierRegion := w.goal.waves[other] == wave &&
			rank(ParsePair(other).Region, order) < rank(ParsePair(address).Region, order)
		mayNeedCarrier := isUpdate && !existed
		mayWait := slices.Contains(w.failing, other) || mayNeedCarrier
		if changed && inEarlierRegion && !mayWait {
			w.Errorf("%s was changed before %s, against the order %v", address, other, order)
		}
	}
}
