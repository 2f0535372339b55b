package rollout

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// Incomplete is a rollout that left some instances short of their goal.
type Incomplete struct {
	// Failed gives the cause for each instance that failed.
	Failed map[Pair]string
	// Skipped lists the other instances of the waves that started: RFS cancelled them, or no operation was sent.
	Skipped []Pair
	// Spared lists the waves that did not start.
	Spared []Wave
	// Stopped says why the rollout ended early, if it did.
	Stopped string
}

// shownPairs is how many instances a list names. A plan's instances attribute has them all.
const shownPairs = 10

func (e *Incomplete) Error() string {
	byCause := map[string][]Pair{}
	for _, pair := range sortedPairs(e.Failed) {
		byCause[e.Failed[pair]] = append(byCause[e.Failed[pair]], pair)
	}
	var paragraphs []string
	for _, cause := range slices.Sorted(maps.Keys(byCause)) {
		pairs := byCause[cause]
		paragraphs = append(paragraphs,
			fmt.Sprintf("%s failed:\n%s\n%s", count(len(pairs)), list(pairs, len(pairs)), cause))
	}
	if e.Stopped != "" {
		paragraphs = append(paragraphs, e.Stopped)
	}
	if skipped := e.Skipped; len(skipped) > 0 {
		paragraphs = append(paragraphs, count(len(skipped))+" cancelled or not started:\n"+List(skipped))
	}
	if len(e.Spared) > 0 {
		paragraphs = append(paragraphs, "These waves were spared:\n"+DescribeWaves(e.Spared))
	}
	return strings.Join(paragraphs, "\n\n")
}

func count(instances int) string {
	if instances == 1 {
		return "1 instance"
	}
	return fmt.Sprintf("%d instances", instances)
}

// List names the first of some pairs, on indented lines.
func List(pairs []Pair) string { return list(pairs, shownPairs) }

func list(pairs []Pair, limit int) string {
	var lines []string
	for _, pair := range pairs[:min(limit, len(pairs))] {
		lines = append(lines, "  "+pair.String())
	}
	if more := len(pairs) - limit; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// maxPreparations is twice the longest route. Only others can keep a carrier from getting there.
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
		r.stopped = strings.TrimSpace(fmt.Sprintf("The rollout stopped after the operation %s ended as %s. %s",
			id, outcome.Status, r.request.Redactor.Text(outcome.StatusMessage)))
		r.reportWave("failed")
	}
}

func (r *run) judgeInstance(id string, op Operation, pair Pair) {
	switch instance, exists := r.instances[pair]; {
	case !exists && op.Action == rfs.DeleteInstances:
	case !exists:
		r.failed[pair] = "RFS lists no such instance after the operation, and gives no cause." + r.reachAdvice()
	case instance.OperationID != id:
		r.failed[pair] = "RFS left the instance out of the operation, or another operation followed it." +
			r.reachAdvice()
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

// endWave lets the next wave start only if every instance so far has succeeded.
func (r *run) endWave() {
	if r.wave == nil {
		return
	}
	waveGoesOn := len(r.unsent) > 0 && r.unsent[0].Wave <= *r.wave
	if waveGoesOn {
		return
	}
	if len(r.failed) == 0 && len(r.skipped) == 0 {
		r.reportWave("succeeded")
		r.wave = nil
		return
	}
	r.reportWave("failed")
	if len(r.unsent) > 0 {
		r.stopped = fmt.Sprintf("The rollout stopped after wave %d. The failure tolerance holds only within a wave.",
			*r.wave)
	}
}

// verdict sums up a run that ends with these operations unsent.
func (r *run) verdict(unsent []Operation) error {
	incomplete := &Incomplete{Failed: r.failed, Skipped: r.skipped, Stopped: r.stopped}
	for _, wave := range Waves(unsent) {
		wave.Pairs = slices.DeleteFunc(wave.Pairs, func(pair Pair) bool { return !r.pending[pair] })
		if r.wave != nil && wave.Number > *r.wave {
			incomplete.Spared = append(incomplete.Spared, wave)
		} else {
			incomplete.Skipped = append(incomplete.Skipped, wave.Pairs...)
		}
	}
	if len(r.failed) == 0 && len(r.skipped) == 0 && r.stopped == "" {
		return nil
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
