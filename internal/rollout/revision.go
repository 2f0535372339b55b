package rollout

import (
	"maps"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Fingerprint identifies the template and the variables of a set.
type Fingerprint struct {
	Template string  `json:"template"`
	Vars     Digests `json:"vars,omitempty"`
	// Unread stands for the links whose content only RFS can read.
	Unread string `json:"unread,omitempty"`
}

// NewFingerprint identifies a template, by its hash, and values for its variables. t is nil for a
// template that could not be read. unread holds the addresses, without signature, of such links.
func NewFingerprint(hash string, t *template.Template, vars template.Values, unread ...string) Fingerprint {
	digests := digestValues(t, vars)
	if t != nil {
		// One tfvars file often serves several templates.
		maps.DeleteFunc(digests, func(name, _ string) bool {
			_, declared := t.Variable(name)
			return !declared
		})
	}
	return Fingerprint{hash, digests, strings.Join(unread, " ")}
}

// Equal reports whether f and other deploy the same.
func (f Fingerprint) Equal(other Fingerprint) bool {
	return f.sameTemplate(other) && maps.Equal(f.Vars, other.Vars)
}

// PassesOn reports whether a link is one whose content only RFS has read.
func (f Fingerprint) PassesOn(link string) bool {
	return slices.Contains(strings.Fields(f.Unread), content.LinkAddress(link))
}

// sameTemplate reports whether f and other differ only in variables that can be sent inline.
func (f Fingerprint) sameTemplate(other Fingerprint) bool {
	return f.Template == other.Template && f.Unread == other.Unread
}

// key is equal for equal fingerprints.
func (f Fingerprint) key() string { return f.Template + "\n" + f.Unread + "\n" + f.Vars.key() }

// takes reports whether RFS would deploy f to an instance with these overrides: f must have each of their variables.
func (f Fingerprint) takes(overrides Digests) bool { return len(overrides.outside(f.Vars)) == 0 }

// with returns f with overrides in the place of its own values.
func (f Fingerprint) with(overrides Digests) Fingerprint {
	vars := Digests{}
	maps.Copy(vars, f.Vars)
	maps.Copy(vars, overrides)
	f.Vars = vars
	return f
}

// revision is what an instance with these overrides runs once f is deployed to it.
func (f Fingerprint) revision(overrides Digests) Revision {
	inherited := maps.Clone(f.Vars)
	maps.DeleteFunc(inherited, func(name, _ string) bool { return overrides.certain(name) })
	return Revision{
		Inherited: digest(f.Template + "\n" + f.Unread + "\n" + inherited.publicKey()),
		Secrets:   inherited.secrets(),
		Overrides: overrides,
	}
}

// Revision identifies what one instance runs.
type Revision struct {
	// Inherited covers the template and those variables of the set that the instance does not
	// override, so that a new value for an overridden one changes nothing. It is empty if unknown.
	Inherited string `json:"inherited,omitempty"`
	// Secrets has the values that Inherited leaves out, because they may be sensitive.
	Secrets   Digests `json:"secrets,omitempty"`
	Overrides Digests `json:"overrides,omitempty"`
}

// String is fit to be shown: it differs between revisions unless they differ only in the values of secrets.
func (r Revision) String() string { return digest(r.Inherited + "\n" + r.Overrides.publicKey()) }

// key is equal for equal revisions.
func (r Revision) key() string {
	return r.Inherited + "\n" + r.Secrets.key() + "\n" + r.Overrides.key()
}

func (r Revision) inDoubt() bool { return r.Inherited == "" || r.Overrides.anyDoubtful() }

func (r Revision) equal(other Revision) bool {
	return r.Inherited == other.Inherited &&
		maps.Equal(r.Secrets, other.Secrets) &&
		maps.Equal(r.Overrides, other.Overrides)
}

// Overrides are the variables in which an instance is to differ from its set.
type Overrides struct {
	values  template.Values
	digests Digests
}

// NewOverrides reads values as variables of t, which is nil if it could not be read. Overrides outlast a template,
// so they are sent as t reads them: a later one may have other defaults for their optional attributes.
func NewOverrides(t *template.Template, values template.Values) Overrides {
	return Overrides{converted(t, values), digestValues(t, values)}
}

// ForecastOverrides takes values that may be unknown, and serves only a Request with a Forecast.
func ForecastOverrides(values template.Values) Overrides { return Overrides{values: values} }

// Values is nil for overrides that are someone else's.
func (o Overrides) Values() template.Values { return o.values }

// within keeps the overrides of the variables in vars.
func (o Overrides) within(vars Digests) Overrides {
	kept := Overrides{maps.Clone(o.values), maps.Clone(o.digests)}
	for _, name := range o.digests.outside(vars) {
		delete(kept.values, name)
		delete(kept.digests, name)
	}
	return kept
}
