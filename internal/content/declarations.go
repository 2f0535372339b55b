package content

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// These ask about a template's variables. For a template that was not read, and so is nil, they answer cautiously.

func sameValue(declarations *template.Template, name string, a, b cty.Value) bool {
	if declarations == nil {
		return a.RawEquals(b)
	}
	return declarations.SameValue(name, a, b)
}

func isDefault(declarations *template.Template, name string, value cty.Value) bool {
	return declarations != nil && declarations.IsDefault(name, value)
}

// isPublic reports whether a template is known to declare a variable as not sensitive.
func isPublic(declarations *template.Template, name string) bool {
	if declarations == nil {
		return false
	}
	variable, declared := declarations.Variable(name)
	return declared && !variable.Sensitive
}

// declares reports whether a template declares a variable, or might.
func declares(declarations *template.Template, name string) bool {
	if declarations == nil {
		return true
	}
	_, declared := declarations.Variable(name)
	return declared
}

func isRequired(declarations *template.Template, name string) bool {
	if declarations == nil {
		return false
	}
	variable, _ := declarations.Variable(name)
	return variable.Required
}
