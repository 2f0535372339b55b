package provider

import (
	"fmt"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
)

// plannedAction is what a plan does with a stack: it imports it, destroys it, or else creates it.
type plannedAction struct {
	imports, destroys bool
	// safeguards are those of a stack that is created.
	safeguards *deploy.Safeguards
}

const movedAdvice = "If you have only renamed the resource, or moved it to another module, " +
	"add a moved block from its old address to its new one. That keeps the stack and its resources."

// checkSameName notices that one plan destroys a stack, and creates or imports one of the same name. Terraform asks
// about the two in any order. If the creation came first, the destruction gets the safeguards of the new stack.
func checkSameName(op *operation, stack *stackModel, action plannedAction) (successor *deploy.Safeguards, err error) {
	first := op.stacks.firstActions.loadOrStore(stack.location(), action)
	switch {
	case first.destroys == action.destroys:
		return nil, nil
	case first.imports || action.imports:
		return nil, fmt.Errorf("this plan both imports the stack and destroys it. %s", movedAdvice)
	default:
		adviseMoved(op, stack)
		return first.safeguards, nil
	}
}

func adviseMoved(op *operation, stack *stackModel) {
	op.warn(fmt.Sprintf("This plan deletes %s and creates it again", stack.subject()), movedAdvice)
}
