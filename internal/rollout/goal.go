package rollout

import (
	"maps"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// Instance is a stack instance as it exists.
type Instance struct {
	Status rfs.InstanceStatus
	// Revision is what the latest operation on the instance deployed, or tried to.
	Revision Revision
	// Running is what its resources run. It is nil if that is in doubt, as after a change that failed.
	Running *Revision
}

// Runs reports whether the instance has been deployed with this revision, and with success.
func (i Instance) Runs(revision Revision) bool {
	return i.Status == rfs.InstanceComplete && i.Revision.equal(revision)
}

// Inventory is a set as it exists.
type Inventory struct {
	Fingerprint Fingerprint
	// Former is the set's last own content, while it holds interim content. Otherwise it is nil.
	Former *Fingerprint
	// DeployedElsewhere says that someone else has replaced the content that was known.
	DeployedElsewhere bool
	Instances         map[Pair]Instance
}

// Succeeded counts the instances whose latest operation succeeded.
func (i Inventory) Succeeded() (count int) {
	for _, instance := range i.Instances {
		if instance.Status == rfs.InstanceComplete {
			count++
		}
	}
	return count
}

// Unverified returns the instances that have succeeded, but whose content or overrides are in doubt.
func (i Inventory) Unverified() (pairs []Pair) {
	for _, pair := range sortedPairs(i.Instances) {
		if running := i.Instances[pair].Running; running != nil && running.inDoubt() {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// Holding returns those of the pairs at which there is an instance, in order.
func (i Inventory) Holding(pairs map[Pair]bool) []Pair {
	return slices.DeleteFunc(sortedPairs(pairs), func(pair Pair) bool {
		_, exists := i.Instances[pair]
		return !exists
	})
}

// Without leaves out the instances at these pairs.
func (i Inventory) Without(pairs map[Pair]bool) Inventory {
	i.Instances = without(i.Instances, pairs)
	return i
}

// Spec is an instance as it is wanted.
type Spec struct {
	Overrides Overrides
	Wave      int64
}

// Goal is a set as it is wanted.
type Goal struct {
	Fingerprint Fingerprint
	// Pinned says that the content is fixed by its hash, as it is under ignore_changes.
	Pinned    bool
	Instances map[Pair]Spec
	// Unmanaged says that someone else decides which instances exist and what they override.
	// Instances is then ignored, and those that exist are only kept up to date.
	Unmanaged bool
	// Abandoned instances are not created, deployed or deleted.
	Abandoned map[Pair]bool
	// RegionOrder lists the regions that come first.
	RegionOrder []string
}

// wanted returns the instances that the goal asks of a set.
func (g Goal) wanted(have Inventory) map[Pair]Spec {
	wanted := g.Instances
	if g.Unmanaged {
		wanted = make(map[Pair]Spec, len(have.Instances))
		for pair, instance := range have.Instances {
			wanted[pair] = Spec{Overrides: Overrides{digests: instance.Revision.Overrides}}
		}
	}
	return without(wanted, g.Abandoned)
}

// Revisions returns what each instance runs once the goal is reached. Abandoned ones are left out.
func (g Goal) Revisions(have Inventory) map[Pair]Revision {
	wanted := g.wanted(have)
	revisions := make(map[Pair]Revision, len(wanted))
	byOverrides := map[string]Revision{}
	for pair, spec := range wanted {
		key := spec.Overrides.digests.key()
		if _, ok := byOverrides[key]; !ok {
			byOverrides[key] = g.Fingerprint.revision(spec.Overrides.digests)
		}
		revisions[pair] = byOverrides[key]
	}
	for _, pair := range g.LeftBehind(have) {
		revisions[pair] = have.Instances[pair].Revision
	}
	return revisions
}

// LeftBehind returns the instances that someone else's rollout has not reached, if the goal only accepts its content.
// Finishing that rollout would take what may be an experiment to every account.
func (g Goal) LeftBehind(have Inventory) (pairs []Pair) {
	acceptsTheirs := g.Pinned && have.DeployedElsewhere && have.Fingerprint.Equal(g.Fingerprint)
	if !acceptsTheirs {
		return nil
	}
	wanted := g.wanted(have)
	for _, pair := range sortedPairs(wanted) {
		instance, overrides := have.Instances[pair], wanted[pair].Overrides.digests
		undisturbed := instance.Status == rfs.InstanceComplete && maps.Equal(instance.Revision.Overrides, overrides)
		if undisturbed && !instance.Runs(g.Fingerprint.revision(overrides)) {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// DroppedOverrides returns, by variable, the instances that stop overriding it and inherit the set's value.
func (g Goal) DroppedOverrides(have Inventory) map[string][]Pair {
	dropped, wanted := map[string][]Pair{}, g.wanted(have)
	for _, pair := range sortedPairs(wanted) {
		overrides := have.Instances[pair].Revision.Overrides
		for _, name := range overrides.outside(wanted[pair].Overrides.digests) {
			if overrides.certain(name) && g.Fingerprint.Vars.certain(name) {
				dropped[name] = append(dropped[name], pair)
			}
		}
	}
	return dropped
}

func without[V any](entries map[Pair]V, pairs map[Pair]bool) map[Pair]V {
	kept := maps.Clone(entries)
	maps.DeleteFunc(kept, func(pair Pair, _ V) bool { return pairs[pair] })
	return kept
}
