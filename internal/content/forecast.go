package content

import (
	"errors"
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
)

// Forecast returns content in which the variables that are not known yet are unknown to RFS as well.
// It can be planned. Applying it would destroy first and fail afterwards.
func (c *Content) Forecast() (*Content, error) {
	if c.Template == nil || c.hasUnreadVars() {
		return nil, errors.New("a link cannot be read")
	}
	if c.awaitsValues {
		return nil, errors.New("it is not known yet which files the template reads")
	}
	forecast := *c
	forecast.Values, forecast.inputOf = maps.Clone(c.Values), maps.Clone(c.inputOf)
	forecast.Source.Secrets = maps.Clone(c.Source.Secrets)
	unknown := template.Values{}
	for _, variable := range c.Template.Variables() {
		if value := c.given(variable.Name); !value.IsWhollyKnown() {
			unknown[variable.Name] = value
			delete(forecast.Values, variable.Name)
			delete(forecast.Source.Secrets, variable.Name)
			delete(forecast.inputOf, variable.Name)
		}
	}
	rewritten, knownParts, err := c.Template.Forecast(unknown)
	if err != nil {
		return nil, err
	}
	for name, value := range knownParts {
		forecast.Values[name], forecast.inputOf[name] = value, InputVars
	}
	forecast.Template, forecast.Source.TemplateURI, forecast.Source.Partial = rewritten, "", false
	return &forecast, nil
}

// given is null for a variable that takes its default, or is encrypted.
func (c *Content) given(name string) cty.Value {
	for _, values := range []template.Values{c.Values, c.Source.Secrets} {
		if value, found := values[name]; found {
			return value
		}
	}
	if _, encrypted := c.Source.Encrypted[name]; c.Source.Partial && !encrypted {
		return cty.DynamicVal
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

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
		if _, encrypted := h.Vars.Encrypted[variable.Name]; encrypted || given && variable.Sensitive {
			values[variable.Name] = cty.DynamicVal
		}
	}
	return h.Template.Evaluate(values, false)
}
