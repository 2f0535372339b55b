package content

import (
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Reconcile returns the recorded variables as RFS holds them now. What is equal keeps its spelling, and the value of a
// variable that may be sensitive is never taken from RFS: if it differs, it is left out, which a plan shows as well.
func (h Held) Reconcile(recorded Recorded) Source {
	r := reconciliation{Held: h, recorded: recorded, unclaimed: readableValues(h.Vars)}
	source := recorded.Source
	source.Vars, _ = r.claim(source.Vars)
	// ignore_changes hands these back as configuration, where vars, unlike a file, may name only what is declared.
	maps.DeleteFunc(source.Vars, func(name string, _ cty.Value) bool { return !declares(h.Template, name) })
	if values, changed := r.claim(readableValues(rfs.Vars{Body: source.VarsBody})); changed {
		source.VarsBody = values.Encode()
	}
	// The file behind a link is not in state, so the rest may be from there. Each plan compares that file itself.
	if source.VarsURI == "" {
		maps.Copy(source.Vars, r.added())
	}
	source.Encrypted = r.encrypted(source.Encrypted)
	return source
}

// PublicValues returns the variables that the template declares as not sensitive.
func (h Held) PublicValues() template.Values { return h.Reconcile(Recorded{}).Vars }

type reconciliation struct {
	Held

	recorded Recorded
	// unclaimed holds the values in RFS that no recorded input has accounted for yet.
	unclaimed template.Values
}

func (r reconciliation) public(name string) bool {
	return isPublic(r.Template, name) && !r.recorded.wasSecret(name)
}

// masked tells RFS's mask from a value with the same text. After a failure, RFS may have masked by another template.
func (r reconciliation) masked(name string, held cty.Value) bool {
	return isMasked(held) && (!r.public(name) || r.Failed)
}

// claim returns the values of one recorded input as they are now.
func (r reconciliation) claim(values template.Values) (now template.Values, changed bool) {
	now = template.Values{}
	for name, value := range values {
		held, found := r.unclaimed[name]
		delete(r.unclaimed, name)
		looksEqual := found && (r.masked(name, held) || sameValue(r.Template, name, held, value))
		mayBeLeftOut := !found && (!r.public(name) || r.Template.IsDefault(name, value))
		switch {
		case looksEqual, mayBeLeftOut:
			now[name] = value
		case found && r.public(name):
			now[name], changed = held, true
		default:
			changed = true
		}
	}
	return now, changed
}

// added returns the public variables that no recorded input has.
func (r reconciliation) added() template.Values {
	added := template.Values{}
	for name, held := range r.unclaimed {
		if !r.public(name) || r.masked(name, held) {
			continue
		}
		// The console sends every default, which is no change to a stack that was deployed without it.
		if importing := r.recorded.Source.TemplateSHA256 == ""; importing || !r.Template.IsDefault(name, held) {
			added[name] = held
		}
	}
	return added
}

// encrypted keeps the recorded ciphertexts, which RFS may mask, and follows only which public variables there are.
func (r reconciliation) encrypted(recorded map[string]rfs.EncryptedVar) map[string]rfs.EncryptedVar {
	now := map[string]rfs.EncryptedVar{}
	for name, held := range r.Vars.Encrypted {
		if r.public(name) && held.Value != rfs.Masked {
			now[name] = held
		}
	}
	for name, variable := range recorded {
		if _, found := r.Vars.Encrypted[name]; found || !r.public(name) {
			now[name] = variable
		}
	}
	return now
}

// VarsURISHA256 stands for the file behind a link once someone else has deployed, and so equals the hash of no file.
func (h Held) VarsURISHA256() string { return sha256Of("held", h.PublicValues().Encode()) }
