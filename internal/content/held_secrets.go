package content

import (
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// WithHeldSecrets returns the content with what RFS holds for each sensitive or encrypted variable that it does not
// give. It is for a preview that is never deployed. A deployment needs OnTopOf, which trusts a held value less readily.
func (c *Content) WithHeldSecrets(held rfs.Vars) (*Content, error) {
	if c.Template == nil || !c.AllVariablesNamed() {
		return c, nil
	}
	values, err := ParseHeld(held)
	if err != nil {
		return nil, err
	}
	next := *c
	next.inputOf = maps.Clone(c.inputOf)
	next.Source.Secrets, next.Source.Encrypted = template.Values{}, map[string]rfs.EncryptedVar{}
	maps.Copy(next.Source.Secrets, c.Source.Secrets)
	maps.Copy(next.Source.Encrypted, c.Source.Encrypted)
	for _, variable := range c.Template.Variables() {
		name := variable.Name
		value, isHeld := values[name]
		encrypted, isEncrypted := held.Encrypted[name]
		switch {
		case c.gives(name):
			continue
		case isEncrypted:
			value = cty.StringVal(encrypted.Value)
			next.Source.Encrypted[name], next.inputOf[name] = encrypted, InputEncrypted
		case isHeld && variable.Sensitive:
			next.Source.Secrets[name], next.inputOf[name] = value, InputSecrets
		default:
			continue
		}
		if isMasked(value) {
			return nil, errMasked(name)
		}
	}
	return &next, nil
}
