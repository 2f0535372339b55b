package rollout

import (
	"maps"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// Ledger remembers what RFS does not: what was deployed to each instance. An entry holds for as
// long as its operation is the latest one on the instance, and RFS says how that operation ended,
// so a ledger that is saved while an operation runs stays true.
type Ledger struct {
	// content is that of the set for as long as deployment is the latest operation to have given the set content.
	content    Fingerprint
	deployment string
	// These two are as in Inventory.
	former            *Fingerprint
	deployedElsewhere bool

	entries    map[Pair]entry
	unfinished unfinished
}

// NewLedger returns the ledger of a set that has just been created with this content.
func NewLedger(content Fingerprint) *Ledger {
	return &Ledger{content: content, entries: map[Pair]entry{}}
}

// Fingerprint identifies the set's template and variables.
func (l *Ledger) Fingerprint() Fingerprint { return l.content }

// Interim reports whether a rollout has stopped while the set had the values of one instance as its variables.
func (l *Ledger) Interim() bool { return l.former != nil }

// Inventory returns the set as it was when the ledger was last brought up to date.
func (l *Ledger) Inventory() Inventory {
	instances := make(map[Pair]Instance, len(l.entries))
	for pair, entry := range l.entries {
		instance := Instance{Status: entry.Status, Revision: entry.revision().at(pair)}
		if running := entry.running(); running != nil {
			instance.Running = new(running.at(pair))
		}
		instances[pair] = instance
	}
	return Inventory{
		Fingerprint: l.content, Former: l.former, DeployedElsewhere: l.deployedElsewhere, Instances: instances,
	}
}

// departsFrom reports whether an instance exists, and may run something else than an earlier ledger says.
func (l *Ledger) departsFrom(earlier *Ledger, pair Pair) bool {
	now, exists := l.entries[pair]
	was, existed := earlier.entries[pair]
	wasBeingDeployed := was.Operation == "" // by someone else, so its plan has had no preview of it
	switch {
	case !exists:
		return false
	case !existed:
		return true
	case was.Operation == now.Operation, wasBeingDeployed:
		return false
	case now.Status != rfs.InstanceComplete:
		return true // It may still have the resources of any operation in between.
	default:
		return now.revision().inDoubt() || !now.revision().equal(was.revision())
	}
}

// knows reports whether an operation is the latest one on any instance.
func (l *Ledger) knows(operation string) bool {
	for _, e := range l.entries {
		if e.Operation == operation {
			return true
		}
	}
	return false
}

// entry is what the ledger knows of one instance.
type entry struct {
	Operation string             `json:"operation,omitempty"`
	Status    rfs.InstanceStatus `json:"status"`
	Revision  Revision           `json:"revision"`
	// Before holds the overrides that the instance keeps if the operation never reaches it.
	Before Digests `json:"before,omitempty"`
	// Restated is what the instance ran before an operation that only deploys that again, until it has succeeded.
	Restated *Revision `json:"restated,omitempty"`
	// NeverSucceeded says that the operation was the instance's creation, so it has no resource of other content.
	NeverSucceeded bool `json:"never_succeeded,omitempty"`
}

func (e entry) with(status rfs.InstanceStatus) entry {
	e.Status = status
	if status.Ran() {
		e.Before = nil
	}
	if status == rfs.InstanceComplete {
		e.Restated, e.NeverSucceeded = nil, false
	}
	return e
}

// running is as in Instance.
func (e entry) running() *Revision {
	if e.Status == rfs.InstanceComplete {
		return &e.Revision
	}
	return e.Restated
}

// entryKey is equal for equal entries.
type entryKey struct {
	operation, status, revision, before, restated string
	neverSucceeded                                bool
}

func (e entry) key() entryKey {
	key := entryKey{
		operation: e.Operation, status: string(e.Status), revision: e.Revision.key(), before: e.Before.key(),
		neverSucceeded: e.NeverSucceeded,
	}
	if e.Restated != nil {
		key.restated = e.Restated.key()
	}
	return key
}

// revision is e.Revision, unless an operation that changes the overrides was cancelled or has not ended. They are then
// in doubt: RFS documents only that it records them after a success or a failure.
func (e entry) revision() Revision {
	if e.Status.Ran() || maps.Equal(e.Before, e.Revision.Overrides) {
		return e.Revision
	}
	return Revision{Overrides: doubt(e.Before, e.Revision.Overrides)}
}

// doubt returns overrides that may cover any of the variables in lists.
func doubt(lists ...Digests) Digests {
	overrides := Digests{}
	for _, list := range lists {
		for name := range list {
			overrides[name] = doubtful
		}
	}
	return overrides
}

// record notes that RFS has accepted op under this id, on the way to the content goal.
func (l *Ledger) record(id string, op Operation, goal Fingerprint) {
	if op.Action == rfs.DeploySet {
		l.former = op.former(l.content, l.former)
		l.content, l.deployment, l.deployedElsewhere = op.deploys(goal), id, false
	}
	for _, pair := range op.Pairs() {
		last := l.entries[pair]
		before := last.revision().Overrides
		next := entry{Operation: id, Status: rfs.InstanceWaiting, Before: before}
		next.Revision = l.content.revision(op.leaves(before))
		if op.Restates {
			next.Restated = last.running()
		}
		l.entries[pair] = next
	}
}
