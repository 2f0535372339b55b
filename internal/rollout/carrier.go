package rollout

import (
	"cmp"
	"maps"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// carryContent makes sure that the set holds its new content before any instance is updated or created. RFS takes
// content only by deploying an instance with the overrides that it has. Unless the rollout starts with instances that
// need just that, one instance, the carrier, takes the content in.
func (p *planner) carryContent() error {
	if !p.newContent || p.startsWithDeployment() {
		return nil
	}
	candidates := p.candidates()
	if len(candidates) == 0 {
		return p.noCarrier()
	}
	var shortest []Operation
	for _, pair := range candidates {
		route := p.route(pair)
		isShorter := shortest == nil || len(route) < len(shortest)
		if route != nil && isShorter {
			shortest = route
		}
		if len(shortest) == 1 {
			break
		}
	}
	if shortest == nil {
		return p.noRoute(candidates[0], nil)
	}
	p.prepare(shortest...)
	return nil
}

// startsWithDeployment reports whether an instance whose turn is first needs the new content and nothing else.
func (p *planner) startsWithDeployment() bool {
	unfinished := p.unfinished()
	return slices.ContainsFunc(unfinished, func(pair Pair) bool {
		return p.compareTurns(pair, unfinished[0]) == 0 && p.keepsOverrides(pair)
	})
}

// candidates returns the instances that may be deployed first, the most suitable first.
func (p *planner) candidates() []Pair {
	existing := sortedPairs(p.have.Instances)
	if allAreLeaving := !slices.ContainsFunc(existing, p.stays); allAreLeaving {
		return slices.DeleteFunc(existing, func(pair Pair) bool { return !p.mayCarryBeforeDeletion(pair) })
	}
	mustWait := p.mustWait()
	candidates := slices.DeleteFunc(existing, func(pair Pair) bool { return !p.stays(pair) || mustWait(pair) })
	drawback := func(pair Pair) int {
		switch status := p.have.Instances[pair].Status; {
		case status == rfs.InstanceInoperable:
			return 3
		case p.finished(pair):
			return 2 // nothing about it changes
		case !status.Ran():
			return 1 // its overrides may be in doubt
		default:
			return 0
		}
	}
	slices.SortStableFunc(candidates, func(a, b Pair) int {
		return cmp.Or(drawback(a)-drawback(b), p.compareTurns(a, b))
	})
	return candidates
}

// mustWait returns a test for the instances whose turn comes after that of an unfinished one.
// A carrier may go ahead of the creations in its own wave, since those need the content.
func (p *planner) mustWait() func(Pair) bool {
	unfinished := p.unfinished()
	firstExisting := slices.IndexFunc(unfinished, p.exists)
	return func(pair Pair) bool {
		overtakes := firstExisting >= 0 && p.compareTurns(pair, unfinished[firstExisting]) > 0
		return overtakes || p.inLaterWave(pair, unfinished)
	}
}

func (p *planner) inLaterWave(pair Pair, unfinished []Pair) bool {
	return len(unfinished) > 0 && p.wanted[pair].Wave > p.wanted[unfinished[0]].Wave
}

// mayCarryBeforeDeletion reports whether an instance that is not wanted can take the new content with its overrides:
// a wanted one has the same, none is wanted, or it changes nothing.
func (p *planner) mayCarryBeforeDeletion(pair Pair) bool {
	overrides := p.overrides(pair)
	for _, spec := range p.wanted {
		if maps.Equal(spec.Overrides.digests, overrides) {
			return true
		}
	}
	old := p.oldContent(pair)
	unchanged := old != nil && old.Equal(p.goal.Fingerprint.with(overrides))
	noneWanted := len(p.wanted) == 0
	return p.goal.Fingerprint.takes(overrides) && (noneWanted || unchanged)
}

// oldContent returns the template and the values that an instance runs, or nil if they cannot be deployed again.
func (p *planner) oldContent(pair Pair) *Fingerprint {
	running := p.have.Instances[pair].Running
	if running == nil || !p.have.Fingerprint.takes(running.Overrides) {
		return nil
	}
	for _, base := range []*Fingerprint{&p.have.Fingerprint, p.have.Former} {
		if base == nil || !base.sameTemplate(p.have.Fingerprint) {
			continue // RFS has no other template than the set's.
		}
		sendable := base.Unread == "" || base.sameTemplate(p.goal.Fingerprint)
		if sendable && base.revision(running.Overrides).equal(*running) {
			return new(base.with(running.Overrides))
		}
	}
	return nil
}
