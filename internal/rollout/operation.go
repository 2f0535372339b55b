package rollout

import "github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"

// Operation is one call that changes instances.
type Operation struct {
	Action rfs.SetAction
	Rectangle
	Wave int64
	// Overrides replace those of the instances. Nil keeps them.
	Overrides *Overrides
	// Interim is what a deployment gives the set in place of the goal's content: a template, with the values that
	// its instances have for it as the set's variables.
	Interim *Fingerprint
	// Preparatory marks a step that makes RFS record something that a later step needs.
	Preparatory bool
	// Restates marks a preparatory step that deploys what its instances ran before the rollout.
	Restates bool
}

// Touched returns the instances that any of the operations acts on.
func Touched(operations []Operation) map[Pair]bool {
	touched := map[Pair]bool{}
	for _, op := range operations {
		for _, pair := range op.Pairs() {
			touched[pair] = true
		}
	}
	return touched
}

// deploys returns the content that a deployment gives the set on the way to a goal.
func (op Operation) deploys(goal Fingerprint) Fingerprint {
	if op.Interim != nil {
		return *op.Interim
	}
	return goal
}

// former returns Inventory.Former after a deployment, given the set's content and that field before it.
func (op Operation) former(held Fingerprint, former *Fingerprint) *Fingerprint {
	switch {
	case op.Interim == nil:
		return nil
	case former == nil:
		return &held
	default:
		return former
	}
}

// leaves returns the overrides that an instance has after the operation.
func (op Operation) leaves(before Digests) Digests {
	if op.Overrides != nil {
		return op.Overrides.digests
	}
	return before
}
