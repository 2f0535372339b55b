package content

import (
	"errors"
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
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
		if value := c.valueOf(variable.Name); !value.IsWhollyKnown() {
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

// valueOf is null for a variable that takes its default, or is encrypted.
func (c *Content) valueOf(name string) cty.Value {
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
