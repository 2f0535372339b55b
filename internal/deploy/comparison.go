package deploy

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rollout"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
)

// Compare previews the stack of a set's instance, which RFS cannot, from its old and its new content.
// An update stands for a replacement too, since only a resource's provider can tell them apart.
func Compare(transition rollout.Transition, showValues bool) Changes {
	changes, index := Changes{}, map[string]int{}
	for _, before := range transition.Before {
		for _, change := range compare(before, transition.After, showValues) {
			if i, listed := index[change.Address]; listed {
				changes[i] = eitherOf(changes[i], change)
			} else {
				index[change.Address], changes = len(changes), append(changes, change)
			}
		}
	}
	return changes
}

// eitherOf covers two changes of which one is made to a resource.
func eitherOf(a, b ResourceChange) ResourceChange {
	if a.Action == Create {
		return b
	}
	a.Attributes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.Attributes, b.Attributes))))
	return a
}

func compare(before, after rollout.Deployed, showValues bool) Changes {
	evaluate := func(deployed rollout.Deployed) *eval.Evaluation {
		if deployed.Template == nil {
			return eval.Evaluate(eval.NewModule(nil, nil), eval.Inputs{})
		}
		return deployed.Template.Evaluate(deployed.Values, deployed.Partial)
	}
	changes := Changes{}
	for _, difference := range eval.Compare(evaluate(before), evaluate(after)) {
		resource := difference.Instance()
		change := ResourceChange{Address: resource.Address, Action: Update, Attributes: difference.Arguments}
		change.instance, change.isVague = instanceOfEvaluated(resource), !resource.Certain()
		switch {
		case difference.Before == nil:
			change.Action = Create
		case difference.After == nil:
			change.Action = Delete
		default:
			change.formerly = instanceOfEvaluated(difference.Before)
			if showValues {
				change.Before = valuesOf(difference.Before, difference.Arguments)
				change.After = valuesOf(difference.After, difference.Arguments)
			}
		}
		changes = append(changes, change)
	}
	return changes
}

// valuesOf writes arguments as RFS would.
func valuesOf(resource *eval.Instance, arguments []string) map[string]string {
	values := map[string]string{}
	for _, name := range arguments {
		switch value := resource.Argument(name); {
		case value.IsNull():
		case resource.MayBeSensitive(name):
			values[name] = content.Hidden
		case !value.IsWhollyKnown():
			values[name] = notYetKnown
		case value.Type() == cty.String:
			values[name] = value.AsString()
		default:
			text, _ := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON() // Only infinity has no JSON.
			values[name] = string(text)
		}
	}
	return values
}

// CheckCompared refuses the changes of Compare that may destroy a protected resource.
func (p Protection) CheckCompared(changes Changes) error {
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
		return i.resource != "" && (p.matches(i) || change.isVague && p.names(i.resource))
	})
}

// CheckNamed refuses patterns that name no resource of a set's template. A set has no physical ids, so protection
// could not follow a resource that has moved.
func (p Protection) CheckNamed(wanted *content.Content) error {
	if idle := p.idleIn(wanted.Template); len(idle) > 0 {
		return fmt.Errorf(
			"the template has no resource that matches %q; if the resource has moved, give its new address", idle,
		)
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
