package content

import (
	"maps"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Record is what private state keeps of content that was sent.
type Record struct {
	Digest      string   `json:"digest,omitempty"`
	SecretNames []string `json:"secret_names,omitempty"`
	// NullSecrets were sent without a value.
	NullSecrets []string `json:"null_secrets,omitempty"`
	// EchoedSecrets are those that RFS has been seen to return as they were sent. It may mask the others in any way.
	EchoedSecrets []string `json:"echoed_secrets,omitempty"`
	// EchoChecked means that a deployment has shown which secrets RFS returns.
	EchoChecked bool `json:"echo_checked,omitempty"`
}

// Record returns the record of the content once it is sent, in place of an earlier one.
func (c *Content) Record(earlier Record) Record {
	record := Record{Digest: c.Digest(), SecretNames: sortedNames(c.Source.Secrets), EchoChecked: earlier.EchoChecked}
	for _, name := range record.SecretNames {
		if c.Source.Secrets[name].IsNull() {
			record.NullSecrets = append(record.NullSecrets, name)
		}
		if slices.Contains(earlier.EchoedSecrets, name) {
			record.EchoedSecrets = append(record.EchoedSecrets, name)
		}
	}
	return record
}

// Echoed names the secrets that RFS has returned as the content gives them.
func (c *Content) Echoed(returned rfs.Vars) (names []string) {
	if !c.HasSecrets() {
		return nil
	}
	values := readableValues(returned)
	for _, name := range sortedNames(c.Source.Secrets) {
		value, found := values[name]
		revealed := found && !value.IsNull() && !isMasked(value)
		if revealed && sameValue(c.Template, name, value, c.Source.Secrets[name]) {
			names = append(names, name)
		}
	}
	return names
}

// Recorded is what state says was deployed. Its Source has no Secrets: only their names are recorded.
type Recorded struct {
	Record

	Source Source
}

// Values returns the variables whose values state shows.
func (r Recorded) Values() template.Values {
	values := readableValues(rfs.Vars{Body: r.Source.VarsBody})
	maps.Copy(values, r.Source.Vars)
	return values
}

func (r Recorded) wasSecret(name string) bool { return slices.Contains(r.SecretNames, name) }

// Agreeing returns those of the named variables that have one value in both.
func Agreeing(names []string, a, b rfs.Vars) []string {
	first, second := readableValues(a), readableValues(b)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		value, found := first[name]
		other, alsoFound := second[name]
		return !found || !alsoFound || !value.RawEquals(other)
	})
}
