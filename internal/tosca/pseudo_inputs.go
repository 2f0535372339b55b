package tosca

import "strings"

const (
	accountType = "huaweicloud_account"
	accountName = "current"
)

// accountAttributes are the pseudo inputs that the account's data source gives.
var accountAttributes = map[string]string{"ProjectId": "current_project_id", "DomainId": "id", "UserId": "user_id"}

// addedVariables stand for the pseudo inputs that RFS does not tell a template.
var addedVariables = map[string]struct{ id, description string }{
	"Region":    {"region", "The region of the stack."},
	"StackName": {"stack_name", "The name of the stack. A new value renames or replaces what is named after it."},
}

func (f function) getPseudoInput(fullName string) expression {
	name, prefixed := strings.CutPrefix(fullName, f.prefix)
	switch {
	case !prefixed:
	case name == "NoValue":
		return noValue(f.scope)
	case name == "PeriodType" || name == "PeriodNum":
		return f.errorf(f.line, "%s cannot be converted, since it belongs to prepaid billing", fullName)
	case isPseudoInput(name):
		return f.pseudoInput(name)
	}
	return f.errorf(f.line, "there is no input %q", fullName)
}

func isPseudoInput(name string) bool {
	return accountAttributes[name] != "" || addedVariables[name].id != ""
}

// pseudoInput adds what the pseudo input needs to the template.
func (c *converter) pseudoInput(name string) expression {
	if attribute := accountAttributes[name]; attribute != "" {
		c.usesAccount = true
		return expression{code: "data." + accountType + "." + accountName + "." + attribute, kind: stringKind}
	}
	for _, in := range c.added {
		if in.name == name {
			return in.expression()
		}
	}
	added := addedVariables[name]
	in := &input{name: name, id: c.variables.add(added.id), description: added.description}
	in.kind = stringKind
	c.added = append(c.added, in)
	return in.expression()
}
