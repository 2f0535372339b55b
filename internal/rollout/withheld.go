package rollout

import (
	"context"
	"maps"
	"strings"
)

// withhold makes digests that were read from RFS fit for a ledger, which tells nothing of a secret
// that its owner did not give. known holds the digests so far, and operation is the one that set these.
func (d Digests) withhold(known Digests, operation string) Digests {
	kept := maps.Clone(d)
	for name, sum := range d.secrets() {
		if sum != known[name] {
			kept[name] = withheldMark + operation
		}
	}
	return kept
}

func isWithheld(sum string) bool { return strings.HasPrefix(sum, withheldMark) }

// at tells the withheld overrides of one instance from other values that the same operation has marked.
func (r Revision) at(pair Pair) Revision {
	if r.Overrides.withholdsAny(r.Overrides) {
		r.Overrides = maps.Clone(r.Overrides)
		for name, sum := range r.Overrides {
			if isWithheld(sum) {
				r.Overrides[name] = sum + " at " + pair.String()
			}
		}
	}
	return r
}

// withholdsAny reports whether the value of one of the given variables is withheld.
func (d Digests) withholdsAny(given Digests) bool {
	for name := range given {
		if isWithheld(d[name]) {
			return true
		}
	}
	return false
}

// withUnseenSecrets returns the instances that may override a sensitive variable with a value that only RFS has.
func (l *Ledger) withUnseenSecrets() map[Pair]bool {
	pairs, secrets := map[Pair]bool{}, l.content.Vars.secrets()
	for pair, e := range l.entries {
		for name, sum := range e.Revision.Overrides {
			if isWithheld(sum) || sum == doubtful && secrets.certain(name) {
				pairs[pair] = true
			}
		}
	}
	return pairs
}

// recognize returns d with each secret that RFS holds as given, where d has the mark that marks has.
func (d Digests) recognize(marks, held, given Digests) Digests {
	recognized := maps.Clone(d)
	for name, sum := range d {
		marked := isWithheld(sum) && sum == marks[name]
		heldAsGiven := held.certain(name) && held[name] == given[name]
		if marked && heldAsGiven {
			recognized[name] = given[name]
		}
	}
	return recognized
}

// Recognize compares the secrets that the ledger withholds with those of a request, and records the
// ones that are equal, so that giving an adopted set its secrets deploys nothing. It reads RFS only if there are any.
func (s *Set) Recognize(ctx context.Context, request Request) error {
	ledger, given := s.Ledger, request.Goal(s.Ledger.content).Fingerprint.Vars
	var overriding []Pair
	for pair, spec := range request.Instances {
		if ledger.entries[pair].Revision.Overrides.withholdsAny(spec.Overrides.digests) {
			overriding = append(overriding, pair)
		}
	}
	if len(overriding) == 0 && !ledger.content.Vars.withholdsAny(given) {
		return nil
	}

	held, err := s.readContent(ctx)
	if err != nil {
		return err
	}
	overrides, err := s.readOverrides(ctx, overriding)
	if err != nil {
		return err
	}
	if err := s.checkNotRedeployed(ctx); err != nil {
		return err
	}

	marks := ledger.content.Vars
	ledger.content.Vars = marks.recognize(marks, held.Vars, given)
	for pair, e := range ledger.entries {
		e.Revision.Secrets = e.Revision.Secrets.recognize(marks, held.Vars, given)
		ledger.entries[pair] = e
	}
	for i, pair := range overriding {
		e := ledger.entries[pair]
		marked, wanted := e.Revision.Overrides, request.Instances[pair].Overrides.digests
		e.Revision.Overrides = marked.recognize(marked, overrides[i], wanted)
		ledger.entries[pair] = e
	}
	return nil
}
