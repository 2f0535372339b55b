package content

import (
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
	// holdsDoubtful is a value that RFS may have masked, or that may be from a deployment which failed.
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
		named:      named,
		given:      named && !value.IsNull(),
		wasSecret:  held.recorded.wasSecret(name),
		newVersion: c.newSecretsVersion(held.recorded),
		held:       held.holding(name),
		asHeld:     named && shown && sameValue(c.Template, name, value, heldValue),
	}
}

// changesSecrets reports whether there is a new version, or a first value for a secret. Values are never compared.
func (c *Content) changesSecrets(recorded Recorded, held rfs.Vars) bool {
	if c.newSecretsVersion(recorded) {
		return true
	}
	if !c.HasSecrets() {
		return false
	}
	secrets := heldSecretsOf(recorded, Held{Vars: held})
	for name := range c.Source.Secrets {
		if facts := c.secretFacts(name, secrets); facts.given && choose(facts) == sendGiven {
			return true
		}
	}
	return false
}
