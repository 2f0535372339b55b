package rollout

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// snapshot is a Deployed as the ledger stores it, without the values of secrets.
type snapshot struct {
	// Template is a hash, and empty for no instance.
	Template string  `json:"template,omitempty"`
	Values   string  `json:"values,omitempty"`
	Secrets  Digests `json:"secrets,omitempty"`
}

func (s snapshot) key() string { return s.Template + "\n" + s.Values + "\n" + s.Secrets.key() }

// unfinished holds the content of the instances that a rollout has left behind, since RFS keeps only the newest.
type unfinished struct {
	// snapshots are all from which an instance may have resources.
	snapshots map[Pair][]snapshot
	// templates are by hash, in the form in which they are sent.
	templates map[string][]byte
}

func (u unfinished) clone() unfinished {
	clone := unfinished{map[Pair][]snapshot{}, map[string][]byte{}}
	maps.Copy(clone.snapshots, u.snapshots)
	maps.Copy(clone.templates, u.templates)
	return clone
}

// expect notes, before a rollout, that each instance may come to run either end of its transition.
// It returns the snapshots that still hold for an instance which the rollout does not reach.
func (u unfinished) expect(transitions []Transition) (unreached map[Pair][]snapshot, err error) {
	unreached = map[Pair][]snapshot{}
	for _, transition := range transitions {
		if transition.Unknown {
			for _, pair := range transition.Pairs {
				delete(u.snapshots, pair)
			}
			continue
		}
		all, err := u.take(append(slices.Clone(transition.Before), transition.After))
		if err != nil {
			return nil, err
		}
		before, goal := all[:len(all)-1], all[len(all)-1]
		if isRetry := slices.ContainsFunc(before, func(s snapshot) bool { return s.key() == goal.key() }); isRetry {
			all = before
		}
		for _, pair := range transition.Pairs {
			u.snapshots[pair], unreached[pair] = all, before
		}
	}
	return unreached, nil
}

// pruneSnapshots keeps, after a rollout, what its outcome has left possible. earlier are the entries from before it.
func (l *Ledger) pruneSnapshots(earlier map[Pair]entry, unreached map[Pair][]snapshot, goals map[Pair]Revision) {
	have := l.Inventory()
	for pair := range l.unfinished.snapshots {
		instance, exists := have.Instances[pair]
		before, planned := unreached[pair]
		switch {
		case !exists, instance.Runs(goals[pair]):
			delete(l.unfinished.snapshots, pair)
		case planned && l.entries[pair].Operation == earlier[pair].Operation:
			l.unfinished.snapshots[pair] = before
		}
	}
}

// take keeps the templates of these contents.
func (u unfinished) take(contents []Deployed) ([]snapshot, error) {
	snapshots := make([]snapshot, len(contents))
	for i, deployed := range contents {
		if deployed.Template == nil {
			continue
		}
		hash := deployed.Template.SHA256()
		if u.templates[hash] == nil {
			data, err := encodeTemplate(deployed.Template)
			if err != nil {
				return nil, err
			}
			u.templates[hash] = data
		}
		public, secrets := maps.Clone(deployed.Values), Digests{}
		for name := range deployed.Values {
			if deployed.secrets[name] != "" || isSensitiveInAny(contents, name) {
				secrets[name] = cmp.Or(deployed.secrets[name], doubtful)
				delete(public, name)
			}
		}
		snapshots[i] = snapshot{hash, public.Encode(), secrets}
	}
	return snapshots, nil
}

// isSensitiveInAny covers the old value of a variable that a rollout makes sensitive.
func isSensitiveInAny(contents []Deployed, name string) bool {
	return slices.ContainsFunc(contents, func(deployed Deployed) bool {
		if deployed.Template == nil {
			return false
		}
		variable, _ := deployed.Template.Variable(name)
		return variable.Sensitive
	})
}

func encodeTemplate(t *template.Template) ([]byte, error) {
	if text, isOneFile := t.Text(); isOneFile {
		return []byte(text), nil
	}
	return t.Zip()
}

// restore leaves a secret unknown unless the pool has it.
func (u unfinished) restore(s snapshot, pool valuePool) (Deployed, error) {
	if s.Template == "" {
		return Deployed{}, nil
	}
	t, err := template.Decode("the template of an unfinished rollout", u.templates[s.Template])
	if err != nil {
		return Deployed{}, err
	}
	values, err := template.ParseValues("the variables of an unfinished rollout", []byte(s.Values))
	if err != nil {
		return Deployed{}, err
	}
	values = converted(t, values)
	for name, sum := range s.Secrets {
		values[name] = cty.DynamicVal
		if value, found := pool[[2]string{name, sum}]; found {
			values[name] = value
		}
	}
	return Deployed{Template: t, Values: values, secrets: s.Secrets}, nil
}

func snapshotsKey(snapshots []snapshot) (key string) {
	for _, s := range snapshots {
		key += digest(s.key())
	}
	return key
}

type storedUnfinished struct {
	Groups    []storedSnapshots `json:"groups"`
	Templates map[string][]byte `json:"templates"`
}

type storedSnapshots struct {
	Snapshots []snapshot `json:"snapshots"`
	Instances []string   `json:"instances"`
}

// IsZero leaves a finished rollout out of the stored ledger.
func (u unfinished) IsZero() bool { return len(u.snapshots) == 0 }

// MarshalJSON drops the templates that no instance needs any longer.
func (u unfinished) MarshalJSON() ([]byte, error) {
	stored := storedUnfinished{Templates: map[string][]byte{}}
	for _, group := range grouped(u.snapshots, snapshotsKey) {
		stored.Groups = append(stored.Groups, storedSnapshots{group.value, group.instances})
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
	*u = unfinished{map[Pair][]snapshot{}, stored.Templates}
	for _, group := range stored.Groups {
		for _, address := range group.Instances {
			u.snapshots[ParsePair(address)] = group.Snapshots
		}
	}
	return nil
}
