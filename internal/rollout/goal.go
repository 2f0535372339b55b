package rollout

import "github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"

// Instance is a stack instance as it exists.
type Instance struct {
	Status rfs.InstanceStatus
	// Revision is what the latest operation on the instance deployed, or tried to.
	Revision Revision
}

// Runs reports whether the instance has been deployed with this revision, and with success.
func (i Instance) Runs(revision Revision) bool {
	return i.Status == rfs.InstanceComplete && i.Revision.equal(revision)
}

// Inventory is a set as it exists.
type Inventory struct {
	Fingerprint Fingerprint
	Instances   map[Pair]Instance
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

// Goal is a set as it is wanted.
type Goal struct {
	Fingerprint Fingerprint
	Instances   map[Pair]Overrides
	// Unmanaged says that someone else decides which instances exist and what they override.
	// Instances is then ignored, and those that exist are only kept up to date.
	Unmanaged bool
	// RegionOrder lists the regions that come first.
	RegionOrder []string
}

// wanted returns the instances that the goal asks of a set that has these.
func (g Goal) wanted(existing map[Pair]Instance) map[Pair]Overrides {
	if !g.Unmanaged {
		return g.Instances
	}
	wanted := make(map[Pair]Overrides, len(existing))
	for pair, instance := range existing {
		wanted[pair] = Overrides{digests: instance.Revision.Overrides}
	}
	return wanted
}

// Revisions returns what each instance runs once the goal is reached.
func (g Goal) Revisions(existing map[Pair]Instance) map[Pair]Revision {
	wanted := g.wanted(existing)
	revisions := make(map[Pair]Revision, len(wanted))
	byOverrides := map[string]Revision{}
	for pair, overrides := range wanted {
		key := overrides.digests.key()
		if _, ok := byOverrides[key]; !ok {
			byOverrides[key] = g.Fingerprint.revision(overrides.digests)
		}
		revisions[pair] = byOverrides[key]
	}
	return revisions
}
