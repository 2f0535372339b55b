package rollout

import (
	"maps"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// clearLastOverrides is for a set that is to have no variables. Overrides are cleared by naming the set's variables,
// so all must go beforehand, while each group of like instances has its own old values as the set's.
func (p *planner) clearLastOverrides() error {
	if len(p.goal.Fingerprint.Vars) > 0 || p.goal.Unmanaged {
		return nil
	}
	unfinished := p.unfinished()
	groups := map[string][]Pair{} // by the key of their old content
	for _, pair := range sortedPairs(p.wanted) {
		if len(p.overrides(pair)) == 0 {
			continue
		}
		switch old := p.oldContent(pair); {
		case old == nil, p.inLaterWave(pair, unfinished):
			return p.cannotClear(pair)
		case old.Equal(p.have.Fingerprint):
			groups[""] = append(groups[""], pair) // The set has their values already, so they go first.
		case p.overrides(pair).anyDoubtful():
			return p.cannotClear(pair)
		default:
			groups[old.key()] = append(groups[old.key()], pair)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		p.clearOverrides(groups[key])
	}
	return nil
}

// clearOverrides is for instances of one wave that run the same content.
func (p *planner) clearOverrides(pairs []Pair) {
	first := pairs[0]
	wave := p.wanted[first].Wave
	if old := p.oldContent(first); !old.Equal(p.have.Fingerprint) {
		p.prepare(Operation{Action: rfs.DeploySet, Rectangle: first.alone(), Wave: wave, Interim: old, Restates: true})
	}
	update := Operation{Action: rfs.UpdateInstances, Wave: wave, Overrides: &Overrides{}, Restates: true}
	p.prepare(schedule(pairs, p.goal.RegionOrder, always(update))...)
}
