package provider

import (
	"fmt"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
)

// fate is what a plan does with a stack's name. Terraform asks for each resource apart, and in any order.
type fate struct {
	destroyed, imported bool
	// record is set for a destruction.
	record deploy.Record
	// successor is set for a creation.
	successor *deploy.Safeguards
}

const movedAdvice = "If you have only renamed the resource, or moved it to another module, " +
	"add a moved block from its old address to its new one. That keeps the stack and its resources."

// meetNamesake notices that one plan destroys a stack, and creates or imports one of that name.
// It returns the other fate.
func meetNamesake(op *operation, stack *stackModel, own fate) (other fate, err error) {
	other = op.stacks.firstFates.loadOrStore(stack.location(), own)
	switch {
	case other.destroyed == own.destroyed:
		return fate{}, nil
	case own.imported || other.imported:
		return other, fmt.Errorf("this plan both imports the stack and destroys it. %s", movedAdvice)
	default:
		adviseMoved(op, stack)
		return other, nil
	}
}

func adviseMoved(op *operation, stack *stackModel) {
	op.warn(fmt.Sprintf("This plan deletes %s and creates it again", stack.subject()), movedAdvice)
}
