package deploy

import (
	"fmt"
	"maps"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rollout"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// checkCompared refuses the changes of compareTransition that may destroy a protected resource.
func (p Protection) checkCompared(changes Changes) error {
	threatened := changes.filter(func(change ResourceChange) bool {
		covers := func(text string) bool { return parsePattern(text).mayCover(change) }
		return change.Action != Create && slices.ContainsFunc(p, covers)
	})
	if len(threatened) == 0 {
		return nil
	}
	return fmt.Errorf("%w rollout, which would delete these, or change them in a way that may replace them:\n\n%s\n\n"+
		"If that is intended, take them out of protected_resources for this apply", ErrProtected, threatened)
}

// mayCover is true of whatever is in a module that is not at hand, and ignores a key that is not known.
func (p pattern) mayCover(change ResourceChange) bool {
	if change.instance.resource == "" {
		return true
	}
	return slices.ContainsFunc([]instance{change.instance, change.formerly}, func(i instance) bool {
		mayMatch := change.keyUnknown && p.names(i.resource)
		return i.resource != "" && (p.matches(i) || mayMatch)
	})
}

// CheckNamed refuses patterns that name no resource of a set's template. A set has no physical ids, so protection
// could not follow a resource that has moved.
func (p Protection) CheckNamed(wanted *content.Content) error {
	if absent := p.absentFrom(wanted.Template); len(absent) > 0 {
		return fmt.Errorf("the template has no resource that matches %q; "+
			"if the resource has moved, give its new address", absent)
	}
	return nil
}

// CheckKeys refuses patterns whose resource exists, but under other keys in every instance that a request asks for.
func (p Protection) CheckKeys(request rollout.Request) error {
	keyed := slices.DeleteFunc(slices.Clone(p), func(text string) bool { return parsePattern(text).index == "*" })
	if len(keyed) == 0 || request.Source.Template == nil || request.Source.Fingerprint.Unread != "" {
		return nil
	}
	var planned Changes
	evaluated := map[string]bool{}
	for _, spec := range request.Instances {
		values := template.Values{}
		maps.Copy(values, request.Source.Values)
		maps.Copy(values, spec.Overrides.Values())
		if key := values.Encode(); !evaluated[key] {
			evaluated[key] = true
			after := rollout.Deployed{Template: request.Source.Template, Values: values}
			planned = append(planned, compare(rollout.Deployed{}, after, false)...)
		}
	}
	mayMatch := func(text string) bool { return slices.ContainsFunc(planned, parsePattern(text).mayCover) }
	return protector{patterns: slices.DeleteFunc(keyed, mayMatch)}.checkPatterns(planned)
}
