package rollout

import (
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// route returns the fewest operations on one instance after which the set holds its new content, or nil if there is
// no safe way. Each leaves the instance running its old content or its new one, and it changes only once.
//
// The longest route deploys the old template with the instance's old values as the set's, clears its overrides,
// deploys the new template with its new values as the set's, gives it its new overrides, and deploys the set's own.
func (p *planner) route(pair Pair) []Operation {
	spec := p.wanted[pair]
	base := Operation{Rectangle: pair.alone(), Wave: spec.Wave}
	if p.keepsOverrides(pair) || !p.stays(pair) {
		base.Action = rfs.DeploySet
		return []Operation{base}
	}
	s := routeSearch{
		goal:      p.goal.Fingerprint,
		overrides: spec.Overrides,
		old:       p.oldContent(pair),
		next:      p.goal.Fingerprint.with(spec.Overrides.digests),
		base:      base,
	}
	return s.from(position{held: p.have.Fingerprint, overrides: p.overrides(pair)})
}

// routeSearch looks for the route of one instance.
type routeSearch struct {
	goal      Fingerprint
	overrides Overrides // that the instance is to have
	// old and next are the templates and values that it may run. old is nil if it cannot be deployed again.
	old  *Fingerprint
	next Fingerprint
	// base has what all steps share: the instance and its wave.
	base Operation
}

// position is the set and the instance after some steps.
type position struct {
	held      Fingerprint
	overrides Digests
	changed   bool // the instance no longer runs its old content
	steps     []Operation
}

// from searches breadth first.
func (s routeSearch) from(start position) []Operation {
	seen := map[[2]string]bool{start.key(): true}
	for queue := []position{start}; len(queue) > 0; queue = queue[1:] {
		for _, step := range s.acceptedSteps(queue[0]) {
			next, safe := s.take(queue[0], step)
			switch {
			case !safe || seen[next.key()]:
				continue
			case next.held.Equal(s.goal):
				return next.steps
			default:
				seen[next.key()] = true
				queue = append(queue, next)
			}
		}
	}
	return nil
}

func (at position) key() [2]string { return [2]string{at.held.key(), at.overrides.key()} }

// acceptedSteps lists the operations that could help, as far as RFS accepts them.
func (s routeSearch) acceptedSteps(at position) (steps []Operation) {
	deploy := func(interim *Fingerprint) {
		step := s.base
		step.Action, step.Interim = rfs.DeploySet, interim
		if step.deploys(s.goal).takes(at.overrides) {
			steps = append(steps, step)
		}
	}
	update := func(overrides Overrides) {
		step := s.base
		step.Action, step.Overrides = rfs.UpdateInstances, &overrides
		steps = append(steps, step)
	}
	deploy(nil)
	if len(at.held.Vars) > 0 { // A request for overrides must name the set's variables.
		update(s.overrides.within(at.held.Vars))
		update(Overrides{})
	}
	deploy(&s.next)
	if s.old != nil {
		deploy(s.old)
	}
	return steps
}

// take returns the position after a step, and whether the instance then runs what it may.
func (s routeSearch) take(at position, step Operation) (_ position, safe bool) {
	if step.Action == rfs.DeploySet {
		at.held = step.deploys(s.goal)
	}
	at.overrides = step.leaves(at.overrides)
	runs := at.held.with(at.overrides)
	runsOld := s.old != nil && runs.Equal(*s.old)
	step.Restates = runsOld && !at.changed
	at.changed = !step.Restates
	at.steps = append(slices.Clip(at.steps), step)
	return at, step.Restates || runs.Equal(s.next)
}
