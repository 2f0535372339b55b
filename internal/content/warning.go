package content

import (
	"fmt"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Warning is something that a plan should say, and that does not stop it.
type Warning struct {
	// Summary has one %s, for the object whose content this is. Terraform folds warnings with equal summaries.
	Summary string
	Detail  string
}

func (c *Content) warn(summary, detail string) {
	c.Warnings = append(c.Warnings, Warning{summary, detail})
}

// WarningsOf returns those about the code of a template or a module, which may be nil.
func WarningsOf(code *template.Template) (warnings []Warning) {
	if code == nil {
		return nil
	}
	if problems := code.Warnings(); len(problems) > 0 {
		warnings = append(warnings, Warning{"RFS may not run %s as it is written", problems.Error()})
	}
	if problems := code.ConsoleFormWarnings(); len(problems) > 0 {
		warnings = append(warnings, Warning{"The console may not show the form of %s", problems.Error()})
	}
	return warnings
}

// maxUnusedShown keeps the warning about a file that serves many templates short.
const maxUnusedShown = 10

// warnOfUnusedValues names what a file of variables holds in vain, which may be misspelt.
func (c *Content) warnOfUnusedValues() {
	if c.Template == nil || c.Source.Undeployed {
		return
	}
	var lines []string
	unused := 0
	for _, name := range sortedNames(c.Values) {
		if declares(c.Template, name) {
			continue
		}
		if unused++; unused <= maxUnusedShown {
			lines = append(lines, fmt.Sprintf("%s: %v", c.inputOf[name], c.Template.CheckValue(name, c.Values[name])))
		}
	}
	if unused > maxUnusedShown {
		lines = append(lines, fmt.Sprintf("and %d more", unused-maxUnusedShown))
	}
	_, unparsed := c.Template.AutoVariables()
	for _, file := range unparsed {
		lines = append(lines, file+": no tfvars file is sent, and this one does not parse")
	}
	if len(lines) > 0 {
		c.warn("Some values are not sent to %s", strings.Join(lines, "\n"))
	}
}
