package rollout

import (
	"context"
	"maps"
	"strings"
)

// A foreign secret is a sensitive value that RFS has shown and the configuration has not given, as after an import.
// State must tell nothing of it, not even a digest. So the ledger has foreignMark in place of one, followed by the id
// of the operation that set the value.
const foreignMark = secretMark + "@"

func isForeign(sum string) bool { return strings.HasPrefix(sum, foreignMark) }

// markForeign makes digests that were read from RFS fit for the ledger: it replaces that of each secret which differs
// from the one in known. operation is the one that set the values.
func (d Digests) markForeign(known Digests, operation string) Digests {
	marked := maps.Clone(d)
	for name, sum := range d.secrets() {
		if sum != known[name] {
			marked[name] = foreignMark + operation
		}
	}
	return marked
}

// anyForeign reports whether any of the variables has a foreign secret.
func (d Digests) anyForeign() bool { return d.anyForeignAmong(d) }

// anyForeignAmong is anyForeign for the variables that are named in given.
func (d Digests) anyForeignAmong(given Digests) bool {
	for name := range given {
		if isForeign(d[name]) {
			return true
		}
	}
	return false
}

// at makes the marks of an instance's foreign overrides its own. One operation may stand behind the different secrets
// of many instances, which must not compare equal.
func (r Revision) at(pair Pair) Revision {
	if !r.Overrides.anyForeign() {
		return r
	}
	r.Overrides = maps.Clone(r.Overrides)
	for name, sum := range r.Overrides {
		if isForeign(sum) {
			r.Overrides[name] = sum + " at " + pair.String()
		}
	}
	return r
}

// withForeignOverrides returns the instances that override a variable with a foreign secret, or may do so.
func (l *Ledger) withForeignOverrides() map[Pair]bool {
	pairs, secrets := map[Pair]bool{}, l.content.Vars.secrets()
	for pair, e := range l.entries {
		for name, sum := range e.Revision.Overrides {
			mayBeForeign := sum == doubtful && secrets.certain(name)
			if isForeign(sum) || mayBeForeign {
				pairs[pair] = true
			}
		}
	}
	return pairs
}

// recognize gives a foreign secret its digest if RFS holds the given value. It does so only where d has the same mark
// as marks, which stand for the held values: another mark is that of an older value.
func (d Digests) recognize(marks, held, given Digests) Digests {
	recognized := maps.Clone(d)
	for name, sum := range d {
		marked := isForeign(sum) && sum == marks[name]
		heldAsGiven := held.certain(name) && held[name] == given[name]
		if marked && heldAsGiven {
			recognized[name] = given[name]
		}
	}
	return recognized
}

// Recognize records the foreign secrets that equal those of a request, so that giving an imported set its secrets
// deploys nothing. It reads RFS only if the request gives a value for a foreign secret.
func (s *Set) Recognize(ctx context.Context, request Request) error {
	ledger, given := s.Ledger, request.Goal(s.Ledger.content).Fingerprint.Vars
	var overriding []Pair
	for pair, spec := range request.Instances {
		if ledger.entries[pair].Revision.Overrides.anyForeignAmong(spec.Overrides.digests) {
			overriding = append(overriding, pair)
		}
	}
	if len(overriding) == 0 && !ledger.content.Vars.anyForeignAmong(given) {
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
