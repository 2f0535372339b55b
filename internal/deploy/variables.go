package deploy

import (
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// heldValues returns the variables that RFS holds in clear.
func heldValues(vars rfs.Vars) template.Values {
	values := parseLeniently(vars.Body)
	maps.Copy(values, parseLeniently(vars.URIContent))
	for name, text := range vars.Plain {
		values[name] = cty.StringVal(text)
	}
	return values
}

// parseLeniently reads text that is past refusing, as no variables if need be.
func parseLeniently(text string) template.Values {
	values := template.Values{}
	if text != "" {
		parsed, _ := template.ParseValues("variables", []byte(text))
		maps.Copy(values, parsed)
	}
	return values
}

func isMasked(value cty.Value) bool { return value.RawEquals(cty.StringVal(rfs.Masked)) }

func sameValue(declarations *template.Template, name string, a, b cty.Value) bool {
	if declarations == nil {
		return a.RawEquals(b)
	}
	return declarations.SameValue(name, a, b)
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
