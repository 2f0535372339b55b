package deploy

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rollout"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
)

// compareTransition previews the stack of a set's instance, which RFS cannot, from its old and its new content.
// An update stands for a replacement too, since only a resource's provider can tell them apart.
func compareTransition(transition rollout.Transition, showValues bool) Changes {
	changes, index := Changes{}, map[string]int{}
	for _, before := range transition.Before {
		for _, change := range compare(before, transition.After, showValues) {
			if i, listed := index[change.Address]; listed {
				changes[i] = eitherOf(changes[i], change)
			} else {
				index[change.Address] = len(changes)
				changes = append(changes, change)
			}
		}
	}
	return changes
}

// eitherOf merges two changes of one resource, when it is not known which of them the rollout makes.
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
		change.instance, change.keyUnknown = instanceOfEvaluated(resource), !resource.Certain()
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
