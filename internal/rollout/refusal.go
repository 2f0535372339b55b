package rollout

import (
	"fmt"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// UnpreviewedAdvice names the ways on for instances that have no preview.
const UnpreviewedAdvice = "If the set was busy or a link was unreadable, plan again once that is over. Otherwise " +
	"check what those instances hold, and set preview_changes = false on the set for one apply. To deploy only the " +
	"others, list those in abandoned_instances"

// Refused returns the unpreviewed instances at which a rollout stops: those that exist and stay, and of which it is
// not known what it does to them. Any of their resources may go.
func (s *Set) Refused(request Request, transitions []Transition, operations []Operation) []Pair {
	if request.Waived || s.Ledger == nil {
		return nil
	}
	unknown := map[Pair]bool{}
	for _, transition := range transitions {
		if transition.Unknown {
			for _, pair := range transition.Pairs {
				unknown[pair] = true
			}
		}
	}
	for _, op := range operations {
		if op.Action == rfs.DeleteInstances {
			for _, pair := range op.Pairs() {
				delete(unknown, pair)
			}
		}
	}
	return s.Ledger.Inventory().Holding(unknown)
}

func stopAt(refused []Pair) error {
	if len(refused) == 0 {
		return nil
	}
	return fmt.Errorf("there is no preview for %s, so a deployment could delete resources that the plan has "+
		"not shown:\n\n%s\n\n%s", count(len(refused)), List(refused), UnpreviewedAdvice)
}
