package content

import (
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
)

// Evaluate is nil if the template has not been read. It knows no secret, since those may differ from plan to apply.
func (c *Content) Evaluate() *eval.Evaluation {
	if c.Template == nil {
		return nil
	}
	return c.Template.Evaluate(c.publicInputs(), !c.AllVariablesNamed())
}

// Evaluate is nil if the template or the variables cannot be read. It knows the value of no sensitive variable.
func (h Held) Evaluate() *eval.Evaluation {
	values, err := ParseHeld(h.Vars)
	if err != nil || h.Template == nil || h.Template.Check() != nil {
		return nil
	}
	for _, variable := range h.Template.Variables() {
		_, given := values[variable.Name]
		_, encrypted := h.Vars.Encrypted[variable.Name]
		if encrypted || given && variable.Sensitive {
			values[variable.Name] = cty.DynamicVal
		}
	}
	return h.Template.Evaluate(values, false)
}

// publicInputs has an unknown value for each secret and each encrypted variable.
func (c *Content) publicInputs() template.Values {
	values := template.Values{}
	for name := range c.inputOf {
		values[name] = cty.DynamicVal
	}
	maps.Copy(values, c.Values)
	return values
}
