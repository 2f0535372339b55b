package deploy

import (
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
)

// blocks finds what a template says of a resource that RFS names without its module. It is nil if nothing is known.
type blocks map[string][]*eval.Instance

func blocksOf(evaluation *eval.Evaluation) blocks {
	if evaluation == nil {
		return nil
	}
	found := blocks{}
	for _, resource := range evaluation.Instances() {
		found[resource.Resource()] = append(found[resource.Resource()], resource)
	}
	return found
}

func (b blocks) of(i instance) []*eval.Instance {
	return slices.DeleteFunc(slices.Clone(b[i.resource]), func(resource *eval.Instance) bool {
		return resource.Certain() && !instanceOfEvaluated(resource).sameAs(i)
	})
}

func (b blocks) configures(i instance, attribute string) bool {
	return slices.ContainsFunc(b.of(i), func(resource *eval.Instance) bool { return resource.Configures(attribute) })
}

// isPublic is false unless the template is known, and known to keep every sensitive variable out of the attribute.
func (b blocks) isPublic(i instance, attribute string) bool {
	candidates := b.of(i)
	mayBeInPrivateModule := len(b[""]) > 0
	mayBeSensitive := func(resource *eval.Instance) bool { return resource.MayBeSensitive(attribute) }
	return len(candidates) > 0 && !mayBeInPrivateModule && !slices.ContainsFunc(candidates, mayBeSensitive)
}

// addValues gives the changes the values of their arguments. What a provider computes is left out: it may be a secret.
func (p *Preview) addValues(before, after *eval.Evaluation, redactor content.Redactor) {
	earlier, later := blocksOf(before), blocksOf(after)
	show := func(values map[string]string, attribute rfs.AttributeChange, value *string, isPublic bool) {
		switch {
		case value == nil:
		case isPublic && *value != rfs.Masked:
			values[attribute.Name] = redactor.Value(*value)
		default:
			values[argumentOf(attribute)] = content.Hidden // The rest of its name may be a key of the secret.
		}
	}
	for i := range p.Changes {
		change := &p.Changes[i]
		change.Before, change.After = map[string]string{}, map[string]string{}
		for _, attribute := range change.reported {
			argument := argumentOf(attribute)
			wasSet, isSet := earlier.configures(change.instance, argument), later.configures(change.instance, argument)
			if MayChange(attribute) && (wasSet || isSet) && change.Action != Delete {
				isPublic := later.isPublic(change.instance, argument)
				wasPublic := earlier.isPublic(change.instance, argument)
				show(change.Before, attribute, attribute.Previous, isPublic && wasPublic)
				show(change.After, attribute, attribute.Target, isPublic)
			}
		}
	}
}
