package deploy

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Recorded is what state says was deployed.
type Recorded struct {
	// Source has no Secrets: only their names are recorded.
	Source         Source
	SecretNames    []string
	TemplateSHA256 string
	// Digest is that of the content, if it was deployed from here.
	Digest string
}

// Values returns the variables whose values state shows.
func (r Recorded) Values() template.Values {
	values := parseLeniently(r.Source.VarsBody)
	maps.Copy(values, r.Source.Vars)
	return values
}

// SameTemplate reports whether the content has the recorded template. A link that was not read is judged by its address.
func (c *Content) SameTemplate(recorded Recorded) bool {
	if c.Template == nil {
		return LinkAddress(c.Source.TemplateURI) == LinkAddress(recorded.Source.TemplateURI)
	}
	return c.Template.SHA256() == recorded.TemplateSHA256
}

// SameVariables reports whether RFS holds the content's variables already, however they are spelt.
// What RFS does not reveal is judged by the record. The values of secrets are never compared.
func (c *Content) SameVariables(recorded Recorded, held rfs.Vars) bool {
	if !slices.Equal(c.SecretNames(), recorded.SecretNames) || !c.sameEncrypted(recorded, held) {
		return false
	}
	if c.Source.VarsURI != "" && !c.varsURIRead {
		if LinkAddress(c.Source.VarsURI) != LinkAddress(recorded.Source.VarsURI) {
			return false
		}
		held.URIContent = ""
	}
	have, shown, asRecorded := heldValues(held), recorded.Values(), c.Digest() == recorded.Digest
	for name, wanted := range c.Values {
		value, found := have[name]
		if !declares(c.Template, name) {
			continue
		}
		if !isPublic(c.Template, name) && (!found || isMasked(value)) {
			if asRecorded {
				continue
			}
			value, found = shown[name]
		}
		if !c.amountsTo(name, value, found, wanted) {
			return false
		}
	}
	return !c.dropsVariable(have, shown)
}

// amountsTo reports whether a variable that has the given value, or its default if it has none, is as wanted.
func (c *Content) amountsTo(name string, value cty.Value, found bool, wanted cty.Value) bool {
	if found {
		return sameValue(c.Template, name, value, wanted)
	}
	return c.Template != nil && c.Template.IsDefault(name, wanted)
}

// dropsVariable reports whether the content leaves out a variable that matters and that state can show.
func (c *Content) dropsVariable(have, shown template.Values) bool {
	candidates := maps.Clone(shown)
	for name, value := range have {
		// What state does not show may be from a link that cannot be read now.
		if _, visible := shown[name]; visible || isPublic(c.Template, name) && c.allVariablesNamed() {
			candidates[name] = value
		}
	}
	for name, value := range candidates {
		if _, given := c.inputOf[name]; !given && declares(c.Template, name) && !c.amountsTo(name, cty.NilVal, false, value) {
			return true
		}
	}
	return false
}

func (c *Content) sameEncrypted(recorded Recorded, held rfs.Vars) bool {
	for name, wanted := range c.Source.Encrypted {
		if wanted != recorded.Source.Encrypted[name] && wanted != held.Encrypted[name] {
			return false
		}
	}
	for name := range recorded.Source.Encrypted {
		if _, kept := c.Source.Encrypted[name]; !kept {
			return false
		}
	}
	return true
}

// CheckNothingDropped refuses to deploy a stack without the variables that Dropped names.
func (c *Content) CheckNothingDropped(recorded Recorded, held rfs.Vars, release bool) error {
	dropped := c.Dropped(recorded, held, release)
	if dropped == "" {
		return nil
	}
	return InputErrors{{Input: InputSecrets, Err: fmt.Errorf(
		"the stack holds a value for the sensitive variable %s, which this deployment would drop without the plan showing it. "+
			"Give the value in vars_wo or encrypted_vars. To drop it on purpose, set it to null in vars_wo and change vars_wo_version", dropped)}}
}

// Dropped names, for a message, the sensitive variables that RFS holds, the content lacks, and no plan could show going.
// With release, the user is known to let go of the secrets that are no longer given.
func (c *Content) Dropped(recorded Recorded, held rfs.Vars, release bool) string {
	have, shown := heldValues(held), recorded.Values()
	var dropped []string
	for _, name := range c.sensitiveNames(recorded, held) {
		value, inClear := have[name]
		_, encrypted := held.Encrypted[name]
		wasSecret := slices.Contains(recorded.SecretNames, name)
		matters := inClear && !value.IsNull() && !c.amountsTo(name, cty.NilVal, false, value) || !inClear && (encrypted || wasSecret)

		// A null secret is most often a variable that this run was not given.
		secret, isSecret := c.Source.Secrets[name]
		_, given := c.inputOf[name]
		given = given && (!isSecret || !secret.IsNull())

		_, inValues := shown[name]
		_, inEncrypted := recorded.Source.Encrypted[name]
		noticed := inValues || inEncrypted || release && (wasSecret || isSecret)
		if matters && !given && !noticed {
			dropped = append(dropped, strconv.Quote(name))
		}
	}
	return strings.Join(dropped, ", ")
}

// sensitiveNames lists the sensitive or encrypted variables that the content can be seen to give or leave out.
// With a link that was not read, that is only those that came from secrets before.
func (c *Content) sensitiveNames(recorded Recorded, held rfs.Vars) (names []string) {
	if c.Template == nil || !c.allVariablesNamed() {
		return recorded.SecretNames
	}
	for _, variable := range c.Template.Variables() {
		if _, encrypted := held.Encrypted[variable.Name]; encrypted || variable.Sensitive {
			names = append(names, variable.Name)
		}
	}
	return names
}
