package content

import (
	"maps"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// SameTemplate reports whether the content has the recorded template. An unread link is judged by its address.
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
	hasLink := ours.VarsURI != "" || theirs.VarsURI != ""
	if hasLink || c.HasSecrets() || c.newSecretsVersion(recorded) {
		return false
	}
	sameVars := maps.EqualFunc(ours.Vars, theirs.Vars, cty.Value.RawEquals)
	return sameVars && ours.VarsBody == theirs.VarsBody && maps.Equal(ours.Encrypted, theirs.Encrypted)
}

// SameVariables reports whether RFS holds the content's variables already, however they are spelt.
// What RFS does not reveal is judged by the record.
func (c *Content) SameVariables(recorded Recorded, held rfs.Vars) bool {
	if c.changesSecrets(recorded, held) || !c.sameEncrypted(recorded, held) {
		return false
	}
	if c.hasUnreadVars() {
		if LinkAddress(c.Source.VarsURI) != LinkAddress(recorded.Source.VarsURI) {
			return false
		}
		held.URIContent = ""
	}
	inRFS, inState := readableValues(held), recorded.Values()
	asRecorded := c.Digest() == recorded.Digest
	for name, wanted := range c.Values {
		if !declares(c.Template, name) {
			continue
		}
		value, found := inRFS[name]
		if hidden := !isPublic(c.Template, name) && (!found || isMasked(value)); hidden {
			if asRecorded {
				continue
			}
			value, found = inState[name]
		}
		if !c.amountsTo(name, value, found, wanted) {
			return false
		}
	}
	return !c.dropsVariable(inRFS, inState)
}

// ShownBy reports whether RFS shows all of the content, secrets included, and nothing else. Unlike SameVariables it
// takes nothing on trust, so it is false if a link was not read or a value is masked.
func (c *Content) ShownBy(held Held) bool {
	inRFS, err := ParseHeld(held.Vars)
	if err != nil || c.Template == nil || c.hasUnreadVars() {
		return false
	}
	for _, values := range []template.Values{c.Values, c.Source.Secrets} {
		for name, wanted := range values {
			value, found := inRFS[name]
			if declares(c.Template, name) && !c.amountsTo(name, value, found, wanted) {
				return false
			}
		}
	}
	sameTemplate := c.Template.SHA256() == held.TemplateSHA256
	sameEncrypted := maps.Equal(c.Source.Encrypted, held.Vars.Encrypted)
	return sameTemplate && sameEncrypted && !c.dropsVariable(inRFS, inRFS)
}

// amountsTo reports whether a variable that has the given value, or its default if it has none, is as wanted.
func (c *Content) amountsTo(name string, value cty.Value, found bool, wanted cty.Value) bool {
	if found {
		return sameValue(c.Template, name, value, wanted)
	}
	return isDefault(c.Template, name, wanted)
}

// dropsVariable reports whether the content leaves out a variable that matters and that state can show.
func (c *Content) dropsVariable(inRFS, inState template.Values) bool {
	candidates := maps.Clone(inState)
	for name, value := range inRFS {
		// What state does not show may be from a link that cannot be read now.
		_, isRecorded := inState[name]
		wouldBeRecorded := isPublic(c.Template, name) && c.AllVariablesNamed()
		if isRecorded || wouldBeRecorded {
			candidates[name] = value
		}
	}
	for name, value := range candidates {
		if !c.gives(name) && declares(c.Template, name) && !isDefault(c.Template, name, value) {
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
	inRFS, inState := readableValues(held), recorded.Values()
	var dropped []string
	for _, variable := range c.Template.Variables() {
		name := variable.Name
		value, inClear := inRFS[name]
		_, encrypted := held.Encrypted[name]
		hasOwnValue := inClear && !value.IsNull() && !isDefault(c.Template, name, value)
		matters := encrypted || variable.Sensitive && hasOwnValue

		_, inValues := inState[name]
		_, inEncrypted := recorded.Source.Encrypted[name]
		accountedFor := c.gives(name) || inValues || inEncrypted || recorded.wasSecret(name)
		if matters && !accountedFor {
			dropped = append(dropped, strconv.Quote(name))
		}
	}
	return strings.Join(dropped, ", ")
}
