package content

import (
	"cmp"
	"maps"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Lint finds, ahead of a deployment, what RFS would refuse in the template and its variables. It is apart from Load, so
// that a plan which deploys nothing does not pay for it, and so that a broken template stops no destroy.
func (c *Content) Lint() (warnings template.Problems, err error) {
	if c.Template == nil {
		return nil, nil
	}
	var faults InputErrors
	warnings, err = c.Template.Lint()
	faults.add(cmp.Or(c.Source.templateInput(), InputTemplateSHA256), err)
	if err == nil {
		values := c.publicInputs()
		for name, secret := range c.Source.Secrets {
			if !secret.IsNull() { // A null may stand for a value that the stack holds.
				values[name] = secret
			}
		}
		input := cmp.Or(c.Source.VariablesInput(), c.Source.templateInput())
		faults.add(input, c.Template.Validate(values, !c.AllVariablesNamed()))
	}
	return warnings, faults.orNil()
}

// ValidateWith checks the variables of a stack set, with one target's overrides, against the template's validations.
func (c *Content) ValidateWith(overrides template.Values) error {
	values := c.publicInputs()
	maps.Copy(values, overrides)
	return c.Template.Validate(values, !c.AllVariablesNamed())
}
