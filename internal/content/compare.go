package content

import (
	"maps"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// SameTemplate reports whether the content has the recorded template. A link that was not read is judged by its
// address.
func (c *Content) SameTemplate(recorded Recorded) bool {
	switch {
	case c.Template != nil:
		return c.Template.SHA256() == recorded.Source.TemplateSHA256
	case c.Source.TemplateSHA256 != "":
		return c.Source.TemplateSHA256 == recorded.Source.TemplateSHA256
	default:
		return LinkAddress(c.Source.TemplateURI) == LinkAddress(recorded.Source.TemplateURI)
	}
}

// SpeltAs reports whether state alone shows that the content's variables are the recorded ones.
// A link may lead to anything, and RFS may have lost a secret, so content with either is never spelt alike.
func (c *Content) SpeltAs(recorded Recorded) bool {
	ours, theirs := c.Source, recorded.Source
	return ours.VarsURI == "" && theirs.VarsURI == "" && ours.VarsBody == theirs.VarsBody &&
		maps.Equal(ours.Encrypted, theirs.Encrypted) && maps.EqualFunc(ours.Vars, theirs.Vars, cty.Value.RawEquals) &&
		!c.HasSecrets() && !c.newSecretsVersion(recorded)
}

// SameVariables reports whether RFS holds the content's variables already, however they are spelt.
// What RFS does not reveal is judged by the record.
func (c *Content) SameVariables(recorded Recorded, held rfs.Vars) bool {
	if c.ChangesSecrets(recorded, held) || !c.sameEncrypted(recorded, held) {
		return false
	}
	if c.hasUnreadVars() {
		if LinkAddress(c.Source.VarsURI) != LinkAddress(recorded.Source.VarsURI) {
			return false
		}
		held.URIContent = ""
	}
	have, shown, asRecorded := readableValues(held), recorded.Values(), c.Digest() == recorded.Digest
	for name, wanted := range c.Values {
		value, found := have[name]
		if !declares(c.Template, name) {
			continue
		}
		if hidden := !isPublic(c.Template, name) && (!found || isMasked(value)); hidden {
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

// ShownBy reports whether RFS shows all of the content, secrets included, and nothing else. Unlike SameVariables it
// takes nothing on trust, so it is false if a link was not read or a value is masked.
func (c *Content) ShownBy(held Held) bool {
	have, err := ParseHeld(held.Vars)
	if err != nil || c.Template == nil || c.hasUnreadVars() {
		return false
	}
	for _, values := range []template.Values{c.Values, c.Source.Secrets} {
		for name, wanted := range values {
			value, found := have[name]
			if declares(c.Template, name) && !c.amountsTo(name, value, found, wanted) {
				return false
			}
		}
	}
	sameTemplate := c.Template.SHA256() == held.TemplateSHA256
	sameEncrypted := maps.Equal(c.Source.Encrypted, held.Vars.Encrypted)
	return sameTemplate && sameEncrypted && !c.dropsVariable(have, have)
}

// amountsTo reports whether a variable that has the given value, or its default if it has none, is as wanted.
func (c *Content) amountsTo(name string, value cty.Value, found bool, wanted cty.Value) bool {
	if found {
		return sameValue(c.Template, name, value, wanted)
	}
	return isDefault(c.Template, name, wanted)
}

// dropsVariable reports whether the content leaves out a variable that matters and that state can show.
func (c *Content) dropsVariable(have, shown template.Values) bool {
	candidates := maps.Clone(shown)
	for name, value := range have {
		// What state does not show may be from a link that cannot be read now.
		if _, visible := shown[name]; visible || isPublic(c.Template, name) && c.AllVariablesNamed() {
			candidates[name] = value
		}
	}
	for name, value := range candidates {
		if _, given := c.inputOf[name]; !given && declares(c.Template, name) && !isDefault(c.Template, name, value) {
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

// Dropped names, for a message, the sensitive variables that RFS holds, the content lacks, and no plan could show
// going. With a link that was not read, nothing can be said.
func (c *Content) Dropped(recorded Recorded, held rfs.Vars) string {
	if c.Template == nil || !c.AllVariablesNamed() {
		return ""
	}
	have, shown := readableValues(held), recorded.Values()
	var dropped []string
	for _, variable := range c.Template.Variables() {
		name := variable.Name
		value, inClear := have[name]
		_, encrypted := held.Encrypted[name]
		matters := encrypted || variable.Sensitive && inClear && !value.IsNull() && !isDefault(c.Template, name, value)

		_, given := c.inputOf[name]
		_, inValues := shown[name]
		_, inEncrypted := recorded.Source.Encrypted[name]
		accountedFor := given || inValues || inEncrypted || recorded.wasSecret(name)
		if matters && !accountedFor {
			dropped = append(dropped, strconv.Quote(name))
		}
	}
	return strings.Join(dropped, ", ")
}
