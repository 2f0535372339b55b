package rollout

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// ErrNoInstance means that a set's content is to change, but RFS takes new content only together
// with an instance to deploy it to.
var ErrNoInstance = errors.New("RFS cannot change the template or the variables of a stack set that has no instance to deploy them to")

// Operation is one call that changes instances.
type Operation struct {
	Action rfs.SetAction
	Rectangle
	// Overrides replace those of the instances. Nil keeps them.
	Overrides *Overrides
	// Preparatory marks a step that only makes RFS record something that a later step needs. That
	// step deals with the same instances again, so it does not matter whether their stacks deploy.
	Preparatory bool
}

// Touched returns the instances that any of the operations acts on.
func Touched(operations []Operation) map[Pair]bool {
	touched := map[Pair]bool{}
	for _, op := range operations {
		for _, pair := range op.Pairs() {
			touched[pair] = true
		}
	}
	return touched
}

// Plan returns the operations that take a set to its goal, in the order to send them. Deletions
// come last, so that a rollout that stops halfway has destroyed nothing.
func Plan(have Inventory, goal Goal) ([]Operation, error) {
	p := planner{
		goal:      goal,
		wanted:    goal.wanted(have.Instances),
		revisions: goal.Revisions(have.Instances),
		content:   have.Fingerprint,
		instances: maps.Clone(have.Instances),
	}
	if !have.Fingerprint.Equal(goal.Fingerprint) {
		if err := p.changeContent(); err != nil {
			return nil, err
		}
	}

	var outdated, different, missing, surplus []Pair
	for _, pair := range sortedPairs(p.wanted) {
		switch instance, exists := p.instances[pair]; {
		case !exists:
			missing = append(missing, pair)
		case instance.Runs(p.revisions[pair]):
		case instance.Status == rfs.InstanceComplete && p.keepsOverrides(pair):
			outdated = append(outdated, pair)
		default:
			different = append(different, pair)
		}
	}
	for _, pair := range sortedPairs(p.instances) {
		if _, ok := p.wanted[pair]; !ok {
			surplus = append(surplus, pair)
		}
	}
	p.add(Operation{Action: rfs.DeploySet}, outdated)
	p.addByOverrides(Operation{Action: rfs.UpdateInstances}, different)
	p.addByOverrides(Operation{Action: rfs.CreateInstances}, missing)
	p.add(Operation{Action: rfs.DeleteInstances}, surplus)
	return p.operations, nil
}

type planner struct {
	goal      Goal
	wanted    map[Pair]Overrides
	revisions map[Pair]Revision

	// The set as it is after the operations so far, if they succeed.
	content   Fingerprint
	instances map[Pair]Instance

	operations []Operation
}

// changeContent gives the set its new template and variables. Instances whose overrides change
// are left out where possible: the update that follows deploys content and overrides together,
// so that they never run a mixture of old and new.
func (p *planner) changeContent() error {
	if len(p.instances) == 0 {
		return ErrNoInstance
	}
	if err := p.checkKeptOverrides(); err != nil {
		return err
	}
	if len(p.goal.Fingerprint.Vars) == 0 {
		// Overrides are cleared by naming the set's variables, so this is the last chance.
		p.clearOverrides(slices.DeleteFunc(sortedPairs(p.instances), func(pair Pair) bool {
			_, stays := p.wanted[pair]
			return !stays
		}))
	}

	deploy := Operation{Action: rfs.DeploySet}
	pairs := slices.DeleteFunc(sortedPairs(p.instances), func(pair Pair) bool {
		return !p.keepsOverrides(pair) || p.instances[pair].Runs(p.revisions[pair])
	})
	if len(pairs) == 0 {
		pairs = []Pair{p.carrier()}
		p.clearOverrides(pairs)
		deploy.Preparatory = !p.keepsOverrides(pairs[0])
	}
	p.add(deploy, pairs)

	p.content = p.goal.Fingerprint
	for _, pair := range pairs {
		p.succeed(pair, p.instances[pair].Revision.Overrides)
	}
	return nil
}

// checkKeptOverrides refuses to drop a variable that someone else's override depends on.
func (p *planner) checkKeptOverrides() error {
	if !p.goal.Unmanaged {
		return nil
	}
	for _, pair := range sortedPairs(p.instances) {
		overrides := p.instances[pair].Revision.Overrides
		for _, name := range overrides.outside(p.goal.Fingerprint.Vars) {
			if overrides.certain(name) {
				return fmt.Errorf("the instance %s overrides the variable %q, which the set would no longer have; clear that override first", pair, name)
			}
		}
	}
	return nil
}

// carrier picks the instance that takes new content into the set when none needs just that.
func (p *planner) carrier() Pair {
	harm := func(pair Pair) int {
		_, stays := p.wanted[pair]
		switch {
		case p.instances[pair].Status == rfs.InstanceInoperable:
			return 4
		case !stays:
			return 0
		case p.keepsOverrides(pair):
			return 3 // deployed although nothing about it changes
		case p.losesVariable(pair):
			return 2 // deployed twice on the way
		default:
			return 1 // deployed once on the way, with its old overrides
		}
	}
	return slices.MinFunc(sortedPairs(p.instances), func(a, b Pair) int { return harm(a) - harm(b) })
}

// clearOverrides removes from these instances the overrides of variables that are about to go,
// since RFS refuses to deploy the set to them otherwise.
func (p *planner) clearOverrides(pairs []Pair) {
	if p.goal.Unmanaged || len(p.content.Vars) == 0 {
		return
	}
	pairs = slices.DeleteFunc(slices.Clone(pairs), func(pair Pair) bool { return !p.losesVariable(pair) })
	p.addByOverrides(Operation{Action: rfs.UpdateInstances, Preparatory: true}, pairs)
	for _, pair := range pairs {
		p.succeed(pair, p.wanted[pair].within(p.content.Vars).digests)
	}
}

func (p *planner) succeed(pair Pair, overrides Digests) {
	p.instances[pair] = Instance{Status: rfs.InstanceComplete, Revision: p.content.revision(overrides)}
}

func (p *planner) keepsOverrides(pair Pair) bool {
	overrides, stays := p.wanted[pair]
	return stays && maps.Equal(overrides.digests, p.instances[pair].Revision.Overrides)
}

func (p *planner) losesVariable(pair Pair) bool {
	return len(p.instances[pair].Revision.Overrides.outside(p.goal.Fingerprint.Vars)) > 0
}

// addByOverrides adds operations that give each of the sorted pairs its wanted overrides, as far
// as the set has those variables by then. One call gives the same ones to all its instances.
func (p *planner) addByOverrides(op Operation, pairs []Pair) {
	if p.goal.Unmanaged {
		p.add(op, pairs)
		return
	}
	groups := map[string][]Pair{}
	for _, pair := range pairs {
		key := p.wanted[pair].within(p.content.Vars).digests.key()
		groups[key] = append(groups[key], pair)
	}
	start := len(p.operations)
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		op.Overrides = new(p.wanted[groups[key][0]].within(p.content.Vars))
		p.add(op, groups[key])
	}
	p.sortFrom(start)
}

// add adds one operation like op for each rectangle of the sorted pairs.
func (p *planner) add(op Operation, pairs []Pair) {
	start := len(p.operations)
	for _, rectangle := range cover(pairs) {
		op.Rectangle = Rectangle{inOrder(rectangle.Regions, p.goal.RegionOrder), rectangle.Accounts}
		p.operations = append(p.operations, op)
	}
	p.sortFrom(start)
}

// sortFrom orders the last operations by their first region.
func (p *planner) sortFrom(start int) {
	slices.SortStableFunc(p.operations[start:], func(a, b Operation) int {
		return rank(a.Regions[0], p.goal.RegionOrder) - rank(b.Regions[0], p.goal.RegionOrder)
	})
}
