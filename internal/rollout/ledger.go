package rollout

import (
	"encoding/json"
	"maps"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// Ledger remembers what RFS does not: what was deployed to each instance. An entry holds for as
// long as its operation is the latest one on the instance, and RFS says how that operation ended,
// so a ledger that is saved while an operation runs stays true.
type Ledger struct {
	// content is that of the set, until an operation later than deployment deploys it.
	content    Fingerprint
	deployment string
	// These two are as in Inventory.
	former            *Fingerprint
	deployedElsewhere bool
	entries           map[Pair]entry
	unfinished        unfinished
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
	return Inventory{l.content, l.former, l.deployedElsewhere, instances}
}

type entry struct {
	Operation string             `json:"operation,omitempty"`
	Status    rfs.InstanceStatus `json:"status"`
	Revision  Revision           `json:"revision"`
	// Before holds the overrides that the instance keeps if the operation never reaches it.
	Before Digests `json:"before,omitempty"`
	// Restated is what the instance ran before an operation that only deploys that again, until it has succeeded.
	Restated *Revision `json:"restated,omitempty"`
}

func (e entry) with(status rfs.InstanceStatus) entry {
	if e.Status = status; status.Ran() {
		e.Before = nil
	}
	if status == rfs.InstanceComplete {
		e.Restated = nil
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

// key is equal for equal entries.
func (e entry) key() [5]string {
	key := [5]string{e.Operation, string(e.Status), e.Revision.key(), e.Before.key()}
	if e.Restated != nil {
		key[4] = e.Restated.key()
	}
	return key
}

// revision allows for an operation that was cancelled or has not ended. RFS documents that
// overrides are recorded after a success or a failure, and no more.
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

// storedLedger lists equal entries once, since most instances share theirs with many others.
type storedLedger struct {
	Fingerprint       Fingerprint   `json:"content"`
	Deployment        string        `json:"deployment,omitempty"`
	Former            *Fingerprint  `json:"former,omitempty"`
	DeployedElsewhere bool          `json:"deployed_elsewhere,omitempty"`
	Groups            []storedGroup `json:"groups,omitempty"`
	Unfinished        unfinished    `json:"unfinished,omitzero"`
}

type storedGroup struct {
	entry
	Instances []string `json:"instances"`
}

// MarshalJSON gives equal bytes for equal ledgers.
func (l *Ledger) MarshalJSON() ([]byte, error) {
	stored := storedLedger{
		Fingerprint: l.content, Deployment: l.deployment, Former: l.former, DeployedElsewhere: l.deployedElsewhere,
		Unfinished: l.unfinished,
	}
	for _, group := range grouped(l.entries, entry.key) {
		stored.Groups = append(stored.Groups, storedGroup{group.value, group.instances})
	}
	return json.Marshal(stored)
}

type group[V any] struct {
	value     V
	instances []string
}

// grouped lists the instances that have values with equal keys, in order.
func grouped[V any, K comparable](values map[Pair]V, keyOf func(V) K) (groups []group[V]) {
	index := map[K]int{}
	for _, pair := range sortedPairs(values) {
		key := keyOf(values[pair])
		if _, ok := index[key]; !ok {
			index[key] = len(groups)
			groups = append(groups, group[V]{value: values[pair]})
		}
		group := &groups[index[key]]
		group.instances = append(group.instances, pair.String())
	}
	return groups
}

// UnmarshalJSON is the inverse of MarshalJSON.
func (l *Ledger) UnmarshalJSON(data []byte) error {
	var stored storedLedger
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	*l = Ledger{stored.Fingerprint, stored.Deployment, stored.Former, stored.DeployedElsewhere,
		map[Pair]entry{}, stored.Unfinished}
	for _, group := range stored.Groups {
		for _, address := range group.Instances {
			l.entries[ParsePair(address)] = group.entry
		}
	}
	return nil
}
