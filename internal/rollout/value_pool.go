package rollout

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// valuePool finds values by their digests, which are all that the planner and the ledger know of them.
type valuePool map[valueKey]cty.Value

type valueKey struct{ variable, digest string }

func (p valuePool) add(digests Digests, values template.Values) {
	for name, value := range values {
		p[valueKey{name, digests[name]}] = value
	}
}

// addHeld adds values that were deployed with t, in a form that any template reads alike. recorded are their digests
// in the ledger. A foreign secret goes under the mark that it has there.
func (p valuePool) addHeld(t *template.Template, values template.Values, recorded Digests) {
	digests := digestValues(t, values)
	for name, sum := range recorded {
		if isForeign(sum) {
			digests[name] = sum
		}
	}
	p.add(digests, converted(t, values))
}

// find returns the values that have these digests, or the name of a variable whose value is missing.
func (p valuePool) find(digests Digests) (values template.Values, missing string) {
	values = template.Values{}
	for name, sum := range digests {
		value, found := p[valueKey{name, sum}]
		if !found {
			return nil, name
		}
		values[name] = value
	}
	return values, ""
}
