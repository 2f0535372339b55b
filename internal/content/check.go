package content

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// checkVariables checks the variables against the template's declarations.
func (c *Content) checkVariables() (faults InputErrors) {
	for _, name := range sortedNames(c.inputOf) {
		if faults.full() {
			return faults
		}
		faults.add(c.inputOf[name], c.checkVariable(name))
	}
	if len(faults) == 0 {
		input := InputVars
		if len(c.varsBody) > template.MaxInlineBytes {
			input = InputVarsBody
		}
		_, tooLarge := c.variablesPayload()
		faults.add(input, tooLarge)
	}
	// A missing sensitive variable is left to CheckDeployable: an imported stack holds it, but cannot show it.
	if !c.reportAutoVariables(&faults) {
		c.reportMissingVariables(&faults, false)
	}
	return faults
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
			return fmt.Errorf("the template must declare the variable %q with sensitive = true, "+
				"or RFS shows its value in events and plans", name)
		}
		return c.Template.CheckValue(name, c.Source.Secrets[name])
	case InputEncrypted:
		return c.Template.CheckValue(name, cty.DynamicVal)
	}
	return c.Template.CheckValue(name, c.Values[name])
}

func (c *Content) reportMissingVariables(faults *InputErrors, sensitive bool) {
	if c.Template == nil || !c.AllVariablesNamed() {
		return
	}
	for _, variable := range c.Template.Variables() {
		missing := variable.Required && !c.gives(variable.Name)
		if missing && variable.Sensitive == sensitive {
			faults.add(InputVars, fmt.Errorf("the variable %q (%s:%d) has no default, and no value is given for it",
				variable.Name, variable.File, variable.Line))
		}
	}
}

// reportAutoVariables refuses to deploy a default where Terraform would take a value from a file that is not sent.
func (c *Content) reportAutoVariables(faults *InputErrors) (reported bool) {
	if c.Template == nil || !c.AllVariablesNamed() {
		return false
	}
	variables, _ := c.Template.AutoVariables()
	holdsSecrets := map[string]bool{}
	for _, auto := range variables {
		if variable, _ := c.Template.Variable(auto.Name); variable.Sensitive {
			holdsSecrets[auto.File] = true
		}
	}
	for _, auto := range variables {
		if c.gives(auto.Name) || !declares(c.Template, auto.Name) || c.Template.IsDefault(auto.Name, auto.Value) {
			continue
		}
		reported = true
		advice := fmt.Sprintf("pass it on with vars_body = file(%q), or give the variable in vars",
			filepath.ToSlash(auto.File))
		if holdsSecrets[auto.File] {
			advice = "it holds sensitive values, which vars_body would show in the plan and in state, " +
				"so give those in vars_wo and the others in vars"
		}
		faults.add(InputTemplateDir,
			fmt.Errorf("%s sets the variable %q, but no tfvars file is sent; %s", auto.File, auto.Name, advice))
	}
	return reported
}

// AllVariablesNamed is false while further variables may be given.
func (c *Content) AllVariablesNamed() bool {
	return !c.Source.Partial && !c.Source.Undeployed && !c.hasUnreadVars()
}

// CheckDeployable finds what stands in the way of sending the content, given the bucket for what does not fit inline.
func (c *Content) CheckDeployable(bucket string) error {
	var faults InputErrors
	c.reportMissingVariables(&faults, true)
	if c.NeedsUpload() && bucket == "" {
		faults.add(cmp.Or(c.Source.templateInput(), InputTemplateSHA256), errNoBucket)
	}
	if c.Source.VarsURISHA256 != "" && c.hasUnreadVars() {
		faults.add(InputVarsURISHA256, errOtherVarsFile)
	}
	return faults.orNil()
}

var errOtherVarsFile = errors.New("the file behind vars_uri cannot be read or has another hash, " +
	"so nothing can be deployed; to deploy the file as it is now, remove this argument, " +
	"and take it out of ignore_changes")

var errNoBucket = errors.New("this template cannot be sent inline, which takes one text of up to 51,200 bytes " +
	"after porting, and no local modules; set the provider's artifact_bucket, so that it is uploaded as a zip")
