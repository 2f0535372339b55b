package provider

import (
	"fmt"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rollout"
)

// These say what the instances attribute cannot show of a rollout.

func (p rolloutPlan) warnOfWaves(op *operation, subject string) {
	if waves := rollout.Waves(p.operations); len(waves) > 1 {
		op.warn(fmt.Sprintf("The rollout of %s has %d waves", subject, len(waves)),
			"A wave starts only if every instance before it has succeeded.\n\n"+rollout.DescribeWaves(waves))
	}
}

func (i *stackSetIntent) warnOfEmptyWaves(op *operation, subject string) {
	for _, wave := range i.emptyWaves {
		op.warn(fmt.Sprintf("Wave %d of %s has no instance", wave, subject),
			"Its targets select none that is not in an earlier wave, so it tries nothing out for the waves after it.")
	}
}

func (p rolloutPlan) warnOfPreparations(op *operation, subject string) {
	if prepared := p.instancesIn(func(o rollout.Operation) bool { return o.Preparatory }); len(prepared) > 0 {
		op.warn(fmt.Sprintf("The rollout of %s starts with preparatory steps", subject),
			"RFS records a template, a variable or an override only by deploying an instance. So these go "+
				"first, and may be deployed several times, each time with all of their old content or all of "+
				"their new:\n\n"+rollout.List(prepared))
	}
}

func (p rolloutPlan) warnOfInstancesLeftBehind(op *operation, subject string) {
	if behind := p.goal.LeftBehind(p.have); len(behind) > 0 {
		op.warn(fmt.Sprintf("The content of %s has not reached %s", subject, counted(len(behind), "instance")),
			"It was deployed elsewhere. The provider does not finish that rollout while template_sha256 or "+
				"vars_uri_sha256 is set, or is under ignore_changes. These instances stay as they are:\n\n"+
				rollout.List(behind))
	}
}

// warnOfUnseenOverrides names the overrides that go although no attribute shows them, as after an import.
func (p rolloutPlan) warnOfUnseenOverrides(op *operation, prior *stackSetModel) {
	dropped := p.goal.DroppedOverrides(p.have)
	for _, overrides := range prior.overrides() {
		for name := range overrides {
			delete(dropped, name)
		}
	}
	for _, name := range sortedKeys(dropped) {
		op.warn(fmt.Sprintf("Updating %s drops overrides of %q", prior.subject(), name),
			"RFS has them, and target_vars does not. "+
				"These instances get the set's value:\n\n"+rollout.List(dropped[name]))
	}
}

// instancesIn lists the instances of the operations that match, once each.
func (p rolloutPlan) instancesIn(matches func(rollout.Operation) bool) []rollout.Pair {
	others := func(operation rollout.Operation) bool { return !matches(operation) }
	return p.have.Holding(rollout.Touched(slices.DeleteFunc(slices.Clone(p.operations), others)))
}

func hasAction(action rfs.SetAction) func(rollout.Operation) bool {
	return func(operation rollout.Operation) bool { return operation.Action == action }
}
