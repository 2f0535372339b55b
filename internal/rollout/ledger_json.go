package rollout

import "encoding/json"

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
		Fingerprint:       l.content,
		Deployment:        l.deployment,
		Former:            l.former,
		DeployedElsewhere: l.deployedElsewhere,
		Unfinished:        l.unfinished,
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
	*l = Ledger{
		content:           stored.Fingerprint,
		deployment:        stored.Deployment,
		former:            stored.Former,
		deployedElsewhere: stored.DeployedElsewhere,
		entries:           map[Pair]entry{},
		unfinished:        stored.Unfinished,
	}
	for _, group := range stored.Groups {
		for _, address := range group.Instances {
			l.entries[ParsePair(address)] = group.entry
		}
	}
	return nil
}

type storedUnfinished struct {
	Groups    []storedContents  `json:"groups"`
	Templates map[string][]byte `json:"templates"`
}

type storedContents struct {
	Contents  []savedContent `json:"snapshots"`
	Instances []string       `json:"instances"`
}

// IsZero leaves a finished rollout out of the stored ledger.
func (u unfinished) IsZero() bool { return len(u.contents) == 0 }

// MarshalJSON drops the templates that no instance needs any longer.
func (u unfinished) MarshalJSON() ([]byte, error) {
	stored := storedUnfinished{Templates: map[string][]byte{}}
	for _, group := range grouped(u.contents, savedKey) {
		stored.Groups = append(stored.Groups, storedContents{group.value, group.instances})
		for _, s := range group.value {
			if s.Template != "" {
				stored.Templates[s.Template] = u.templates[s.Template]
			}
		}
	}
	return json.Marshal(stored)
}

// UnmarshalJSON is the inverse of MarshalJSON.
func (u *unfinished) UnmarshalJSON(data []byte) error {
	var stored storedUnfinished
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	*u = unfinished{map[Pair][]savedContent{}, stored.Templates}
	for _, group := range stored.Groups {
		for _, address := range group.Instances {
			u.contents[ParsePair(address)] = group.Contents
		}
	}
	return nil
}
