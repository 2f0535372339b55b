package content

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// holding is what RFS has for one secret.
type holding int

const (
	holdsNothing holding = iota
	// holdsKnown is a value that can be sent again.
	holdsKnown
	// holdsUnchecked is a value that looks real, from an RFS that has not yet been seen to return or to mask one.
	holdsUnchecked
	// holdsDoubtful is a value that RFS may have masked, or that may be from a deployment which did not take.
	holdsDoubtful
)

// heldSecrets is RFS's side of the secrets of one stack.
type heldSecrets struct {
	recorded   Recorded
	vars       rfs.Vars
	values     template.Values
	unreadable bool
	failed     bool
}

func heldSecretsOf(recorded Recorded, held Held) heldSecrets {
	values, err := ParseHeld(held.Vars)
	return heldSecrets{recorded: recorded, vars: held.Vars, values: values, unreadable: err != nil, failed: held.Failed}
}

func (h heldSecrets) holding(name string) holding {
	value, shown := h.values[name]
	_, encrypted := h.vars.Encrypted[name]
	echoed := slices.Contains(h.recorded.EchoedSecrets, name)
	sentNull := slices.Contains(h.recorded.NullSecrets, name)
	revealed := shown && !isMasked(value)
	switch {
	case encrypted, h.unreadable:
		return holdsDoubtful
	case revealed && value.IsNull(), !revealed && sentNull:
		return holdsNothing
	case !shown && (echoed || !h.recorded.wasSecret(name)):
		return holdsNothing // RFS would have shown it.
	case revealed && echoed && !h.failed:
		return holdsKnown
	case revealed && !h.recorded.EchoChecked && !h.failed:
		return holdsUnchecked
	default:
		return holdsDoubtful
	}
}

// secretChoice is what a deployment sends for one secret.
type secretChoice int

const (
	sendGiven secretChoice = iota
	sendHeld
	sendNothing
	// resendGiven stands in for a held value that should stay, and cannot be read.
	resendGiven
	cannotSend
)

// secretFacts are all that choose needs to know of one secret.
type secretFacts struct {
	// named means that it is in vars_wo, and given that it is not null there.
	named, given bool
	// wasSecret means that the last deployment had it in vars_wo.
	wasSecret, newVersion bool
	held                  holding
	// asHeld means that RFS shows the given value.
	asHeld bool
}

// choose is the rule for write-only values: only a new version changes or removes one that is held.
func choose(f secretFacts) secretChoice {
	switch {
	case f.given && (f.newVersion || !f.wasSecret || f.held == holdsNothing):
		return sendGiven
	case !f.named && (f.newVersion || f.held == holdsNothing):
		return sendNothing
	case f.held == holdsNothing:
		return sendGiven
	case f.held == holdsKnown:
		return sendHeld
	case f.given && (f.asHeld || f.held == holdsDoubtful):
		return resendGiven
	default:
		return cannotSend
	}
}

func (c *Content) newSecretsVersion(recorded Recorded) bool {
	return !reflect.DeepEqual(c.Source.SecretsVersion, recorded.Source.SecretsVersion)
}

func (c *Content) secretFacts(name string, held heldSecrets) secretFacts {
	value, named := c.Source.Secrets[name]
	heldValue, shown := held.values[name]
	return secretFacts{
		named: named, given: named && !value.IsNull(), held: held.holding(name),
		asHeld:    named && shown && sameValue(c.Template, name, value, heldValue),
		wasSecret: held.recorded.wasSecret(name), newVersion: c.newSecretsVersion(held.recorded),
	}
}

// ChangesSecrets reports whether there is a new version, or a first value for a secret. Values are never compared.
func (c *Content) ChangesSecrets(recorded Recorded, held rfs.Vars) bool {
	if c.newSecretsVersion(recorded) || !c.HasSecrets() {
		return c.newSecretsVersion(recorded)
	}
	secrets := heldSecretsOf(recorded, Held{Vars: held})
	for name := range c.Source.Secrets {
		if facts := c.secretFacts(name, secrets); facts.given && choose(facts) == sendGiven {
			return true
		}
	}
	return false
}

// Secrets says how the secrets of a deployment were chosen.
type Secrets struct {
	// Kept means that none differs from what the stack is known to run.
	Kept bool
	// Resent names those that are sent as given without a new version, although RFS shows something else.
	Resent []string
}

// OnTopOf returns the content as it is deployed on top of what is held, of which only Vars and Failed are needed.
// Its secrets are those that choose picks. It refuses to lose a sensitive value that no plan could show going.
func (c *Content) OnTopOf(recorded Recorded, held Held) (*Content, Secrets, error) {
	next := *c
	next.Source.Secrets, next.inputOf = template.Values{}, maps.Clone(c.inputOf)
	secrets, outcome := heldSecretsOf(recorded, held), Secrets{Kept: true}
	var faults InputErrors
	choices := map[secretChoice]int{}
	for _, name := range c.secretsAtStake(recorded) {
		given, heldValue := c.Source.Secrets[name], secrets.values[name]
		facts := c.secretFacts(name, secrets)
		choice := choose(facts)
		outcome.Kept = outcome.Kept && (choice == sendHeld || !facts.given && facts.held == holdsNothing)
		if facts.given || facts.held != holdsNothing {
			choices[choice]++
		} else if facts.named && recorded.Digest != "" && !facts.wasSecret && isRequired(c.Template, name) {
			faults.add(InputSecrets, fmt.Errorf("the variable %q is new and has no default, "+
				"and this run gives null for it", name))
		}
		switch choice {
		case sendNothing:
			continue
		case sendHeld:
			given = heldValue
		case resendGiven:
			if !facts.asHeld {
				outcome.Resent = append(outcome.Resent, name)
			}
		case cannotSend:
			faults.add(InputSecrets, errSecretNeeded(name, facts.given))
			continue
		}
		next.Source.Secrets[name], next.inputOf[name] = given, InputSecrets
		faults.add(InputSecrets, next.checkVariable(name))
	}
	if onlyKeeps := len(choices) == 1 && choices[sendHeld] > 0; onlyKeeps && c.newSecretsVersion(recorded) {
		faults.add(InputSecrets, errIdleVersion)
	}
	if dropped := next.Dropped(recorded, held.Vars); dropped != "" {
		faults.add(InputSecrets, fmt.Errorf("the stack holds a value for the sensitive variable %s, "+
			"which this deployment would drop without the plan showing it. "+
			"Give the value in vars_wo or encrypted_vars. To drop it on purpose, set it to null in vars", dropped))
	}
	return &next, outcome, faults.orNil()
}

// OverwrittenSecrets names the secrets for which RFS shows another value than the content gives.
func (c *Content) OverwrittenSecrets(held rfs.Vars) []string {
	values := readableValues(held)
	return slices.DeleteFunc(sortedNames(c.Source.Secrets), func(name string) bool {
		value, shown := values[name]
		return !shown || value.IsNull() || sameValue(c.Template, name, value, c.Source.Secrets[name])
	})
}

// secretsAtStake names the secrets that are given, and the earlier ones that the template still takes from nowhere
// else.
func (c *Content) secretsAtStake(recorded Recorded) []string {
	names := sortedNames(c.Source.Secrets)
	for _, name := range recorded.SecretNames {
		if _, given := c.inputOf[name]; !given && declares(c.Template, name) {
			names = append(names, name)
		}
	}
	return names
}

// CheckSucceeds refuses to replace a stack that holds a secret with one that would get null for it.
func (c *Content) CheckSucceeds(replaced Record) error {
	var faults InputErrors
	for _, name := range replaced.SecretNames {
		value, named := c.Source.Secrets[name]
		if named && value.IsNull() && !slices.Contains(replaced.NullSecrets, name) {
			faults.add(InputSecrets, fmt.Errorf("a new stack cannot take over the value of %q, "+
				"and this run gives none; give it", name))
		}
	}
	return faults.orNil()
}

func isRequired(declarations *template.Template, name string) bool {
	if declarations == nil {
		return false
	}
	variable, _ := declarations.Variable(name)
	return variable.Required
}

var errIdleVersion = errors.New("vars_wo_version has changed, but this run gives no secret, so the new version would " +
	"stand for the old values. Give the new value")

func errSecretNeeded(name string, given bool) error {
	if given {
		return fmt.Errorf("RFS shows another value for %q than this run gives, and vars_wo_version has not changed. "+
			"Give the value that the stack holds, or change the version to deploy this one", name)
	}
	return fmt.Errorf("the stack holds a value for %q that cannot be read back from RFS with certainty, and this run "+
		"gives none, so a deployment would drop it. Give the value in vars_wo. "+
		"To drop it on purpose, take it out of vars_wo and change vars_wo_version", name)
}
