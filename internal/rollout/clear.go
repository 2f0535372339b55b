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
	groups, contents := map[string][]Pair{}, map[string]*Fingerprint{}
	for _, pair := range sortedPairs(p.wanted) {
		if len(p.overrides(pair)) == 0 {
			continue
		}
		old := p.oldContent(pair)
		if old == nil || p.inLaterWave(pair, unfinished) {
			return p.cannotClear(pair)
		}
		key := old.key()
		if old.Equal(p.have.Fingerprint) {
			key = "" // The set has their values already, so they go first.
		} else if p.overrides(pair).anyDoubtful() {
			return p.cannotClear(pair)
		}
		groups[key], contents[key] = append(groups[key], pair), old
	}

	for _, key := range slices.Sorted(maps.Keys(groups)) {
		pairs := groups[key]
		restate := Operation{Action: rfs.DeploySet, Wave: p.wanted[pairs[0]].Wave, Interim: contents[key], Restates: true}
		if key != "" {
			restate.Rectangle = Rectangle{[]string{pairs[0].Region}, []string{pairs[0].Account}}
			p.prepare(restate)
		}
		drop := Operation{Action: rfs.UpdateInstances, Wave: restate.Wave, Overrides: &Overrides{}, Restates: true}
		p.prepare(schedule(pairs, p.goal.RegionOrder, always(drop))...)
	}
	return nil
}
