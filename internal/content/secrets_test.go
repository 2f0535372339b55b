package content

import "testing"

func TestWhatADeploymentSendsForASecret(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		facts secretFacts
		want  secretChoice
	}{
		"another value": {
			secretFacts{named: true, given: true, wasSecret: true, held: holdsKnown}, sendHeld,
		},
		"another value and version": {
			secretFacts{named: true, given: true, wasSecret: true, newVersion: true, held: holdsKnown}, sendGiven,
		},
		"a null": {secretFacts{named: true, wasSecret: true, held: holdsKnown}, sendHeld},
		"a null and another version": {
			secretFacts{named: true, wasSecret: true, newVersion: true, held: holdsKnown}, sendHeld,
		},
		"a null that stays":                {secretFacts{named: true, wasSecret: true}, sendGiven},
		"a first value":                    {secretFacts{named: true, given: true, wasSecret: true}, sendGiven},
		"a variable that becomes a secret": {secretFacts{named: true, given: true, held: holdsDoubtful}, sendGiven},
		"a name that leaves":               {secretFacts{wasSecret: true, held: holdsKnown}, sendHeld},
		"a name that leaves with a version": {
			secretFacts{wasSecret: true, newVersion: true, held: holdsKnown}, sendNothing,
		},
		"masked, and given": {
			secretFacts{named: true, given: true, wasSecret: true, held: holdsDoubtful}, resendGiven,
		},
		"unchecked, and the same": {
			secretFacts{named: true, given: true, wasSecret: true, held: holdsUnchecked, asHeld: true}, resendGiven,
		},
		"unchecked, and another": {
			secretFacts{named: true, given: true, wasSecret: true, held: holdsUnchecked}, cannotSend,
		},
		"masked, and null": {
			secretFacts{named: true, wasSecret: true, newVersion: true, held: holdsDoubtful}, cannotSend,
		},
		"masked, and left out": {secretFacts{wasSecret: true, held: holdsDoubtful}, cannotSend},
	} {
		if got := choose(test.facts); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}
