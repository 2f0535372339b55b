package content

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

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
		hasValue := facts.given || facts.held != holdsNothing
		isNew := facts.named && !facts.wasSecret && recorded.Digest != ""
		if hasValue {
			choices[choice]++
			outcome.Kept = outcome.Kept && choice == sendHeld
		} else if isNew && isRequired(c.Template, name) {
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
		faults.add(InputSecrets, errVersionWithoutSecret)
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

// secretsAtStake names the secrets in vars_wo, and the earlier ones that the template takes from no other input.
func (c *Content) secretsAtStake(recorded Recorded) []string {
	names := sortedNames(c.Source.Secrets)
	for _, name := range recorded.SecretNames {
		if !c.gives(name) && declares(c.Template, name) {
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

var errVersionWithoutSecret = errors.New("vars_wo_version has changed, but this run gives no secret, " +
	"so the new version would stand for the old values. Give the new value")

func errSecretNeeded(name string, given bool) error {
	if given {
		return fmt.Errorf("RFS shows another value for %q than this run gives, and vars_wo_version has not changed. "+
			"Give the value that the stack holds, or change the version to deploy this one", name)
	}
	return fmt.Errorf("the stack holds a value for %q that cannot be read back from RFS with certainty, and this run "+
		"gives none, so a deployment would drop it. Give the value in vars_wo. "+
		"To drop it on purpose, take it out of vars_wo and change vars_wo_version", name)
}
