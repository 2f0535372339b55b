package deploy

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// checkVariables holds the variables against the template's declarations.
func (c *Content) checkVariables() (faults InputErrors) {
	for _, name := range sortedNames(c.inputOf) {
		faults.add(c.inputOf[name], c.checkVariable(name))
	}
	if len(faults) == 0 {
		if _, err := c.variablesRequest(); len(c.varsBody) > template.MaxInlineBytes {
			faults.add(InputVarsBody, err)
		} else {
			faults.add(InputVars, err)
		}
	}
	// A missing sensitive variable is left to CheckDeployable: an imported stack holds it, but cannot show it.
	return append(faults, c.missingVariables(false)...)
}

func (c *Content) checkVariable(name string) error {
	if !hclsyntax.ValidIdentifier(name) {
		return fmt.Errorf("%q cannot be the name of a variable", name)
	}
	if c.Template == nil {
		return nil
	}
	variable, declared := c.Template.Variable(name)
	switch c.inputOf[name] {
	case InputVarsBody, InputVarsURI:
		// One tfvars file often serves several templates, and Terraform only warns of the extra names.
		if !declared {
			return nil
		}
	case InputSecrets:
		if declared && !variable.Sensitive {
			return fmt.Errorf("the template must declare the variable %q with sensitive = true, or RFS shows its value in events and plans", name)
		}
		return c.Template.CheckValue(name, c.Source.Secrets[name])
	case InputEncrypted:
		return c.Template.CheckValue(name, cty.DynamicVal)
	}
	return c.Template.CheckValue(name, c.Values[name])
}

func (c *Content) missingVariables(sensitive bool) (faults InputErrors) {
	if c.Template == nil || !c.allVariablesNamed() {
		return nil
	}
	for _, variable := range c.Template.Variables() {
		if _, given := c.inputOf[variable.Name]; !given && variable.Required && variable.Sensitive == sensitive {
			faults.add(InputVars, fmt.Errorf("the variable %q (%s:%d) has no default, and no value is given for it", variable.Name, variable.File, variable.Line))
		}
	}
	return faults
}

func (c *Content) allVariablesNamed() bool {
	return !c.Source.Partial && (c.Source.VarsURI == "" || c.varsURIRead)
}

// CheckDeployable finds what stands in the way of sending the content, given the bucket for what does not fit inline.
func (c *Content) CheckDeployable(bucket string) error {
	faults := c.missingVariables(true)
	if c.needsUpload() && bucket == "" {
		faults.add(c.templateInput(), errNoBucket)
	}
	return faults.orNil()
}

var errNoBucket = errors.New("this template cannot be sent inline, which takes one text of up to 51,200 bytes and no local modules; " +
	"set the provider's artifact_bucket, so that it is uploaded as a zip")
