package rollout

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// ErrNoInstance means that a set's content is to change, but RFS takes new content only together
// with an instance to deploy it to.
var ErrNoInstance = errors.New("RFS cannot change the template or the variables of a stack set " +
	"that has no instance to deploy them to")

// Plan returns the operations that take a set to its goal, in the order to send them. After each, every instance runs
// its old template with its old values or its new template with its new values. If no order does that, the error is
// an *UnsafeError. Deletions come last, so that a rollout that stops halfway has destroyed nothing.
func Plan(have Inventory, goal Goal) ([]Operation, error) {
	p := planner{
		goal:       goal,
		wanted:     goal.wanted(have),
		revisions:  goal.Revisions(have),
		have:       have.Without(goal.Abandoned),
		newContent: !have.Fingerprint.Equal(goal.Fingerprint),
	}
	if p.newContent && len(have.Instances) == 0 {
		return nil, ErrNoInstance
	}
	if err := p.checkOverrides(); err != nil {
		return nil, err
	}
	if err := p.clearLastOverrides(); err != nil {
		return nil, err
	}
	if err := p.carryContent(); err != nil {
		return nil, err
	}
	p.addWaves()
	return append(p.operations, Deletions(have, goal)...), nil
}

type planner struct {
	goal       Goal
	wanted     map[Pair]Spec
	revisions  map[Pair]Revision
	newContent bool

	// have is the set as it is after the preparatory operations so far, if they succeed.
	have       Inventory
	operations []Operation
}

// checkOverrides refuses to lose an override that the configuration may not know of.
func (p *planner) checkOverrides() error {
	if p.goal.Unmanaged {
		return p.checkKeptOverrides()
	}
	dropped := p.goal.DroppedOverrides(p.have)
	for _, name := range slices.Sorted(maps.Keys(dropped)) {
		foreign := slices.DeleteFunc(dropped[name], func(pair Pair) bool { return !isForeign(p.overrides(pair)[name]) })
		if len(foreign) > 0 {
			return fmt.Errorf("the rollout would overwrite an override of the sensitive variable %q, "+
				"which no plan can show, in %s:\n\n%s\n\nGive that value in target_vars. To drop the override "+
				"on purpose, give the set's own value there for one apply", name, count(len(foreign)), List(foreign))
		}
	}
	return nil
}

// checkKeptOverrides is for a set whose overrides are someone else's to decide.
func (p *planner) checkKeptOverrides() error {
	if !p.newContent {
		return nil
	}
	if p.have.Former != nil {
		return errors.New("the last rollout stopped while it was changing overrides, so they cannot be kept as " +
			"they are; finish it with targets and target_vars first")
	}
	for _, pair := range sortedPairs(p.have.Instances) {
		overrides := p.overrides(pair)
		for _, name := range overrides.outside(p.goal.Fingerprint.Vars) {
			if overrides.certain(name) {
				return fmt.Errorf("the instance %s overrides the variable %q, which the set would no longer have; "+
					"first apply a configuration whose targets select it, and whose target_vars lack that variable",
					pair, name)
			}
		}
	}
	return nil
}

// addWaves brings every instance to its goal. Those whose overrides change get them together with the content.
func (p *planner) addWaves() {
	byWave := map[int64][]Pair{}
	for _, pair := range p.unfinished() {
		wave := p.wanted[pair].Wave
		byWave[wave] = append(byWave[wave], pair)
	}
	for _, wave := range slices.Sorted(maps.Keys(byWave)) {
		p.operations = append(p.operations, schedule(byWave[wave], p.goal.RegionOrder, p.finishing)...)
	}
}

// finishing returns the operation that an unfinished instance needs.
func (p *planner) finishing(pair Pair) Operation {
	spec := p.wanted[pair]
	op := Operation{Action: rfs.UpdateInstances, Wave: spec.Wave}
	instance, exists := p.have.Instances[pair]
	// While the set keeps its content, an update is enough to retry an instance that has not succeeded.
	needsContent := p.newContent || instance.Status == rfs.InstanceComplete
	switch {
	case !exists:
		op.Action = rfs.CreateInstances
	case p.keepsOverrides(pair) && needsContent:
		op.Action = rfs.DeploySet
	}
	if op.Action != rfs.DeploySet && !p.goal.Unmanaged {
		op.Overrides = &spec.Overrides
	}
	return op
}

// Deletions returns the operations that end a plan, which depend on no value. They count as part of the last wave,
// so that a failure in an earlier one spares them.
func Deletions(have Inventory, goal Goal) []Operation {
	surplus := without(have.Instances, goal.Abandoned)
	for pair := range goal.wanted(have) {
		delete(surplus, pair)
	}
	deletion := Operation{Action: rfs.DeleteInstances}
	for _, spec := range goal.Instances {
		deletion.Wave = max(deletion.Wave, spec.Wave)
	}
	return schedule(sortedPairs(surplus), goal.RegionOrder, always(deletion))
}

// prepare adds preparatory operations, and takes them to succeed.
func (p *planner) prepare(operations ...Operation) {
	for _, op := range operations {
		op.Preparatory = true
		p.operations = append(p.operations, op)
		if op.Action == rfs.DeploySet {
			p.have.Former = op.former(p.have.Fingerprint, p.have.Former)
			p.have.Fingerprint = op.deploys(p.goal.Fingerprint)
		}
		for _, pair := range op.Pairs() {
			revision := p.have.Fingerprint.revision(op.leaves(p.overrides(pair)))
			p.have.Instances[pair] = Instance{Status: rfs.InstanceComplete, Revision: revision, Running: &revision}
		}
	}
}

// unfinished returns the wanted instances that are missing or do not run their goal, in the order of their turns.
func (p *planner) unfinished() []Pair {
	pairs := slices.DeleteFunc(sortedPairs(p.wanted), p.finished)
	slices.SortStableFunc(pairs, p.compareTurns)
	return pairs
}

// compareTurns orders instances by wave, and then by region. Those that compare equal may go in any order.
func (p *planner) compareTurns(a, b Pair) int {
	order := p.goal.RegionOrder
	byWave := cmp.Compare(p.wanted[a].Wave, p.wanted[b].Wave)
	byRegion := cmp.Compare(rank(a.Region, order), rank(b.Region, order))
	return cmp.Or(byWave, byRegion)
}

func (p *planner) finished(pair Pair) bool { return p.have.Instances[pair].Runs(p.revisions[pair]) }

func (p *planner) exists(pair Pair) bool {
	_, exists := p.have.Instances[pair]
	return exists
}

func (p *planner) stays(pair Pair) bool {
	_, wanted := p.wanted[pair]
	return wanted
}

func (p *planner) overrides(pair Pair) Digests { return p.have.Instances[pair].Revision.Overrides }

func (p *planner) keepsOverrides(pair Pair) bool {
	return p.exists(pair) && p.stays(pair) && maps.Equal(p.wanted[pair].Overrides.digests, p.overrides(pair))
}
