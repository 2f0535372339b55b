package rollout

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// maxPreparations ends a rollout whose preparations do not take effect. It is twice the longest route.
const maxPreparations = 10

// judge reads the outcome of an operation from its instances. The operation's own status only
// says whether the failures stayed within the tolerance.
func (r *run) judge(id string, op Operation) {
	outcome, _ := r.operation(id)
	proceed := outcome.Status == rfs.OperationComplete
	for _, pair := range op.Pairs() {
		instance := r.instances[pair]
		succeeded := instance.OperationID == id && instance.Status == rfs.InstanceComplete
		if op.Preparatory && succeeded && r.prepared[pair] < maxPreparations {
			r.prepared[pair]++
			continue
		}
		// The next steps rest on a preparatory one, so no failure is tolerated there.
		proceed = proceed && !op.Preparatory
		delete(r.pending, pair)
		r.judgeInstance(id, op, pair)
	}
	if !proceed {
		cause := r.request.Redactor.Text(outcome.StatusMessage)
		reason := fmt.Sprintf("The rollout stopped after the operation %s ended as %s. %s", id, outcome.Status, cause)
		r.stopReason = strings.TrimSpace(reason)
		r.reportWave("failed")
	}
}

func (r *run) judgeInstance(id string, op Operation, pair Pair) {
	switch instance, exists := r.instances[pair]; {
	case !exists && op.Action == rfs.DeleteInstances: // It has succeeded.
	case !exists:
		r.failed[pair] = "RFS lists no such instance after the operation, and gives no cause." + r.reachAdvice()
	case instance.OperationID != id:
		const cause = "RFS left the instance out of the operation, or another operation followed it."
		r.failed[pair] = cause + r.reachAdvice()
	case instance.Status == rfs.InstanceCancelled:
		r.skipped = append(r.skipped, pair)
	case instance.Status != rfs.InstanceComplete:
		r.failed[pair] = r.causeOf(pair, instance)
		failedAgain := r.reviewed.Instances[pair].Status == instance.Status
		if failedAgain || op.Action == rfs.DeleteInstances {
			r.failed[pair] += "\nIf the account is closed, apply a configuration that names the instance in " +
				"abandoned_instances."
		}
	}
}

func (r *run) causeOf(pair Pair, instance rfs.StackInstance) string {
	switch {
	case instance.StatusMessage == "":
		return "RFS gives no cause for the status " + string(instance.Status) + "."
	case r.unredactable[pair]:
		return "The cause is withheld, since it may quote an override of a sensitive variable that target_vars has " +
			"not given. The RFS console shows it."
	default:
		return r.request.Redactor.Message(instance.StatusMessage)
	}
}

func (r *run) allSucceeded() bool { return len(r.failed) == 0 && len(r.skipped) == 0 }

// endWave lets the next wave start only if every instance so far has succeeded.
func (r *run) endWave() {
	if r.wave == nil {
		return
	}
	waveGoesOn := len(r.unsent) > 0 && r.unsent[0].Wave <= *r.wave
	if waveGoesOn {
		return
	}
	if r.allSucceeded() {
		r.reportWave("succeeded")
		r.wave = nil
		return
	}
	r.reportWave("failed")
	if len(r.unsent) > 0 {
		r.stopReason = fmt.Sprintf("The rollout stopped after wave %d. "+
			"The failure tolerance holds only within a wave.", *r.wave)
	}
}

// verdict sums up a run that ends with these operations unsent.
func (r *run) verdict(unsent []Operation) error {
	if r.allSucceeded() && r.stopReason == "" {
		return nil
	}
	incomplete := &Incomplete{Failed: r.failed, Skipped: r.skipped, Stopped: r.stopReason}
	for _, wave := range Waves(unsent) {
		wave.Pairs = slices.DeleteFunc(wave.Pairs, func(pair Pair) bool { return !r.pending[pair] })
		if r.wave != nil && wave.Number > *r.wave {
			incomplete.Spared = append(incomplete.Spared, wave)
		} else {
			incomplete.Skipped = append(incomplete.Skipped, wave.Pairs...)
		}
	}
	slices.SortFunc(incomplete.Skipped, comparePairs)
	return incomplete
}

func (r *run) reachAdvice() string {
	if r.Metadata.PermissionModel != rfs.ServiceManaged {
		return ""
	}
	return " A service-managed set reaches only accounts that are in the organization, and in a unit that it has " +
		"created instances in. If one has left, move the account back, or name its instances in abandoned_instances."
}

func (r *run) explainRefusal(op Operation, err error) error {
	if _, unsafe := errors.AsType[*UnsafeError](err); unsafe {
		return err
	}
	var advice string
	switch {
	case r.Metadata.Status == rfs.SetDeactivated:
		advice = "The stack set is DEACTIVATED."
	case errors.Is(err, rfs.ErrInvalid):
		advice = strings.TrimSpace(r.reachAdvice())
	}
	pairs := op.Pairs()
	err = r.request.Redactor.Error(err)
	return fmt.Errorf("%w\n\nThe request was for %s:\n%s\n%s", err, count(len(pairs)), List(pairs), advice)
}

func waitError(operationID string, err error) error {
	if operationID == "" {
		return fmt.Errorf("waiting for the stack set to become idle: %w", err)
	}
	return fmt.Errorf("waiting for the operation %s, which goes on in RFS: %w", operationID, err)
}
