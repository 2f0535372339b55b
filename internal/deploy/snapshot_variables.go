package deploy

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Reconcile returns the recorded variables as RFS holds them now. What is equal keeps its spelling, and the value of a
// variable that may be sensitive is never taken from RFS: if it differs, it is left out, which a plan shows as well.
func (s *Snapshot) Reconcile(recorded Recorded) Source {
	have, source := heldValues(s.Vars), recorded.Source
	public := func(name string) bool {
		return isPublic(s.Template, name) && !slices.Contains(recorded.SecretNames, name)
	}
	reconcile := func(values template.Values) (now template.Values, changed bool) {
		now = template.Values{}
		for name, value := range values {
			held, found := have[name]
			delete(have, name)
			switch {
			case found && sameValue(s.Template, name, held, value),
				!found && s.Template != nil && s.Template.IsDefault(name, value),
				!public(name) && (!found || isMasked(held)):
				now[name] = value
			case found && public(name):
				now[name], changed = held, true
			default:
				changed = true
			}
		}
		return now, changed
	}

	source.Vars, _ = reconcile(source.Vars)
	// Unlike a file of variables, these must suit the template, also where ignore_changes hands them back as configuration.
	maps.DeleteFunc(source.Vars, func(name string, _ cty.Value) bool { return !declares(s.Template, name) })
	if values, changed := reconcile(parseLeniently(source.VarsBody)); changed {
		source.VarsBody = values.Encode()
	}
	// The file behind a link is not in state, so the rest may be from there. Each plan compares that file itself.
	if source.VarsURI == "" {
		for name, held := range have {
			// The console sends every default, which is no change to a stack that was deployed without it.
			if public(name) && (recorded.TemplateSHA256 == "" || !s.Template.IsDefault(name, held)) {
				source.Vars[name] = held
			}
		}
	}
	source.Encrypted = maps.Clone(source.Encrypted)
	maps.DeleteFunc(source.Encrypted, func(name string, _ rfs.EncryptedVar) bool {
		_, found := s.Vars.Encrypted[name]
		return !found && public(name)
	})
	for name, held := range s.Vars.Encrypted {
		if _, known := source.Encrypted[name]; !known && public(name) {
			if source.Encrypted == nil {
				source.Encrypted = map[string]rfs.EncryptedVar{}
			}
			source.Encrypted[name] = held
		}
	}
	return source
}
