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
	entries    map[Pair]entry
}

// NewLedger returns the ledger of a set that has just been created with this content.
func NewLedger(content Fingerprint) *Ledger {
	return &Ledger{content: content, entries: map[Pair]entry{}}
}

// Fingerprint identifies the set's template and variables.
func (l *Ledger) Fingerprint() Fingerprint { return l.content }

// Inventory returns the set as it was when the ledger was last brought up to date.
func (l *Ledger) Inventory() Inventory {
	instances := make(map[Pair]Instance, len(l.entries))
	for pair, entry := range l.entries {
		instances[pair] = Instance{Status: entry.Status, Revision: entry.revision()}
	}
	return Inventory{l.content, instances}
}

type entry struct {
	Operation string             `json:"operation,omitempty"`
	Status    rfs.InstanceStatus `json:"status"`
	Revision  Revision           `json:"revision"`
	// Before holds the overrides that the instance keeps if the operation never reaches it.
	Before Digests `json:"before,omitempty"`
}

func (e entry) with(status rfs.InstanceStatus) entry {
	if e.Status = status; status.Ran() {
		e.Before = nil
	}
	return e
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

// record notes that RFS has accepted op under this id. content is what a deployment carries.
func (l *Ledger) record(id string, op Operation, content Fingerprint) {
	if op.Action == rfs.DeploySet {
		l.content, l.deployment = content, id
	}
	for _, pair := range op.Pairs() {
		before := l.entries[pair].revision().Overrides
		overrides := before
		if op.Overrides != nil {
			overrides = op.Overrides.digests
		}
		l.entries[pair] = entry{id, rfs.InstanceWaiting, l.content.revision(overrides), before}
	}
}

// storedLedger lists equal entries once, since most instances share theirs with many others.
type storedLedger struct {
	Fingerprint Fingerprint   `json:"content"`
	Deployment  string        `json:"deployment,omitempty"`
	Groups      []storedGroup `json:"groups,omitempty"`
}

type storedGroup struct {
	entry
	Instances []string `json:"instances"`
}

// MarshalJSON gives equal bytes for equal ledgers.
func (l *Ledger) MarshalJSON() ([]byte, error) {
	stored := storedLedger{Fingerprint: l.content, Deployment: l.deployment}
	index := map[[6]string]int{}
	for _, pair := range sortedPairs(l.entries) {
		e := l.entries[pair]
		key := [6]string{e.Operation, string(e.Status), e.Revision.Inherited, e.Revision.Secrets.key(), e.Revision.Overrides.key(), e.Before.key()}
		if _, ok := index[key]; !ok {
			index[key] = len(stored.Groups)
			stored.Groups = append(stored.Groups, storedGroup{entry: e})
		}
		group := &stored.Groups[index[key]]
		group.Instances = append(group.Instances, pair.String())
	}
	return json.Marshal(stored)
}

// UnmarshalJSON is the inverse of MarshalJSON.
func (l *Ledger) UnmarshalJSON(data []byte) error {
	var stored storedLedger
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	*l = Ledger{stored.Fingerprint, stored.Deployment, map[Pair]entry{}}
	for _, group := range stored.Groups {
		for _, address := range group.Instances {
			l.entries[ParsePair(address)] = group.entry
		}
	}
	return nil
}
