package rollout

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// RollOut is Apply that redeploys no instance without a preview. It also leaves in the ledger what the next preview
// has to start from, should the rollout stop. operations are those of the plan.
func (s *Set) RollOut(ctx context.Context, request Request, operations []Operation) error {
	// What has become known since the plan was not shown by it.
	if err := stopAt(request.Refused); err != nil {
		return err
	}
	transitions, err := s.Transitions(ctx, request, operations)
	if err != nil {
		return err
	}
	if err := stopAt(s.Refused(request, transitions, operations)); err != nil {
		return err
	}
	s.Ledger.unfinished = s.Ledger.unfinished.clone()
	unreached, err := s.Ledger.unfinished.expect(transitions)
	if err != nil {
		return err
	}
	have, earlier := s.Ledger.Inventory(), maps.Clone(s.Ledger.entries)
	goals := request.Goal(have.Fingerprint).Revisions(have)
	err = s.Apply(ctx, request)
	s.Ledger.pruneUnfinished(earlier, unreached, goals)
	return err
}

// Remember saves what instances still run after a refresh has found other content in the set, as state is about to
// forget it too. former is what the set had, and templateBody and values are what state has of that.
func (s *Set) Remember(ctx context.Context, former Fingerprint, templateBody string, values []template.Values) error {
	t, hash := s.Template, s.Ledger.content.Template
	if hash != former.Template {
		t, hash = template.DecodeHeld("the stack set's former template", []byte(templateBody))
	}
	if t == nil || hash != former.Template {
		return nil
	}
	known := s.requestedContent(Request{})
	known.addVersion(former, t)
	for _, given := range values {
		known.pool.addHeld(t, given, nil)
	}
	for pair, instance := range s.Ledger.Inventory().Instances {
		running, err := known.find(ctx, pair, instance.Running)
		if err == nil && running.Template != nil {
			s.Ledger.unfinished.contents[pair], err = s.Ledger.unfinished.save([]Deployed{running})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// savedContent is a Deployed as the ledger stores it, without the values of secrets.
type savedContent struct {
	// Template is a hash, and empty for no instance.
	Template string  `json:"template,omitempty"`
	Values   string  `json:"values,omitempty"`
	Secrets  Digests `json:"secrets,omitempty"`
}

func (s savedContent) key() string { return s.Template + "\n" + s.Values + "\n" + s.Secrets.key() }

// unfinished holds the content of the instances that a rollout has not finished, since RFS keeps only the newest.
type unfinished struct {
	// contents are all those from which an instance may have resources.
	contents map[Pair][]savedContent
	// templates are by hash, in the form in which they are sent.
	templates map[string][]byte
}

func (u unfinished) clone() unfinished {
	clone := unfinished{map[Pair][]savedContent{}, map[string][]byte{}}
	maps.Copy(clone.contents, u.contents)
	maps.Copy(clone.templates, u.templates)
	return clone
}

// expect notes, before a rollout, that each instance may come to run either end of its transition.
// It returns the contents that still hold for an instance which the rollout does not reach.
func (u unfinished) expect(transitions []Transition) (unreached map[Pair][]savedContent, err error) {
	unreached = map[Pair][]savedContent{}
	for _, transition := range transitions {
		if transition.Unknown {
			for _, pair := range transition.Pairs {
				u.contents[pair], unreached[pair] = nil, u.contents[pair]
			}
			continue
		}
		all, err := u.save(append(slices.Clone(transition.Before), transition.After))
		if err != nil {
			return nil, err
		}
		before, goal := all[:len(all)-1], all[len(all)-1]
		isRetry := slices.ContainsFunc(before, func(s savedContent) bool { return s.key() == goal.key() })
		if isRetry {
			all = before
		}
		for _, pair := range transition.Pairs {
			u.contents[pair], unreached[pair] = all, before
		}
	}
	return unreached, nil
}

// pruneUnfinished keeps, after a rollout, what its outcome has left possible. earlier are the entries from before it.
func (l *Ledger) pruneUnfinished(earlier map[Pair]entry, unreached map[Pair][]savedContent, goals map[Pair]Revision) {
	have := l.Inventory()
	for pair := range l.unfinished.contents {
		instance, exists := have.Instances[pair]
		before, planned := unreached[pair]
		noNewOperation := l.entries[pair].Operation == earlier[pair].Operation
		switch {
		case !exists, instance.Runs(goals[pair]):
			delete(l.unfinished.contents, pair)
		case planned && noNewOperation:
			l.unfinished.contents[pair] = before
		}
	}
	maps.DeleteFunc(l.unfinished.contents, func(_ Pair, saved []savedContent) bool { return len(saved) == 0 })
}

// save returns contents in the form that the ledger stores, and keeps their templates.
func (u unfinished) save(contents []Deployed) ([]savedContent, error) {
	saved := make([]savedContent, len(contents))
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
		saved[i] = savedContent{hash, public.Encode(), secrets}
	}
	return saved, nil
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
func (u unfinished) restore(s savedContent, pool valuePool) (Deployed, error) {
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
		if value, found := pool[valueKey{name, sum}]; found {
			values[name] = value
		}
	}
	return Deployed{Template: t, Values: values, secrets: s.Secrets}, nil
}

func savedKey(contents []savedContent) (key string) {
	for _, s := range contents {
		key += digest(s.key())
	}
	return key
}
