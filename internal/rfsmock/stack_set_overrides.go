package rfsmock

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// overriddenBy returns the variables that an instance with these overrides deploys.
func (v variables) overriddenBy(overrides variables) variables {
	if len(overrides.names) == 0 {
		return v
	}
	replacements := overrides.valueTexts()
	merge := func(tfvars string) string {
		var merged strings.Builder
		texts := valueTexts(tfvars)
		for _, name := range slices.Sorted(maps.Keys(texts)) {
			merged.WriteString(name + " = " + cmp.Or(replacements[name], texts[name]) + "\n")
		}
		return merged.String()
	}
	return variables{Body: merge(v.Body), URIContent: merge(v.URIContent), names: v.names}
}

type varOverrides struct {
	VarsBody  string   `json:"vars_body,omitempty"`
	VarsURI   string   `json:"vars_uri,omitempty"`
	Inherited []string `json:"use_stack_set_vars,omitempty"`
}

// loadOverrides returns nil for a request that leaves the overrides as they are.
func (s *Server) loadOverrides(c *call, set *stackSet, sent *varOverrides) (*variables, error) {
	if sent == nil {
		return nil, nil
	}
	overrides, err := s.loadVars(c.project, varsSource{VarsBody: sent.VarsBody, VarsURI: sent.VarsURI})
	if err != nil {
		return nil, err
	}
	named := slices.Sorted(slices.Values(slices.Concat(overrides.names, sent.Inherited)))
	if len(named) == 0 || !slices.Equal(named, set.content.vars.names) {
		const format = "var_overrides must name each variable of the stack set once: it names %v, and the set has %v"
		return nil, invalid.with(format, named, set.content.vars.names)
	}
	merged := set.content.vars.overriddenBy(overrides)
	if s.bodyTooLong(merged.Body) || len(merged.URIContent) > maxFileBytes {
		return nil, varsBodyTooLong.with("The variables are too long once they are overridden")
	}
	return &overrides, nil
}
