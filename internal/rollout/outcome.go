package rollout

import (
	"cmp"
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
	// Skipped lists the instances that RFS cancelled, or that no operation was sent for.
	Skipped []Pair
	// Stopped says why the rollout ended early, if it did.
	Stopped string
}

// shownSkipped is how many skipped instances an error names. The next plan names them all.
const shownSkipped = 10

func (e *Incomplete) Error() string {
	byCause := map[string][]Pair{}
	for _, pair := range sortedPairs(e.Failed) {
		byCause[e.Failed[pair]] = append(byCause[e.Failed[pair]], pair)
	}
	var paragraphs []string
	for _, cause := range slices.Sorted(maps.Keys(byCause)) {
		paragraphs = append(paragraphs, fmt.Sprintf("%s failed:\n%s\n%s", count(len(byCause[cause])), List(byCause[cause], len(e.Failed)), cause))
	}
	if e.Stopped != "" {
		paragraphs = append(paragraphs, e.Stopped)
	}
	if len(e.Skipped) > 0 {
		paragraphs = append(paragraphs, fmt.Sprintf("%s cancelled or not started:\n%s", count(len(e.Skipped)), List(e.Skipped, shownSkipped)))
	}
	return strings.Join(paragraphs, "\n\n")
}

func count(instances int) string {
	if instances == 1 {
		return "1 instance"
	}
	return fmt.Sprintf("%d instances", instances)
}

// List names at most limit pairs, on indented lines.
func List(pairs []Pair, limit int) string {
	var lines []string
	for _, pair := range pairs[:min(limit, len(pairs))] {
		lines = append(lines, "  "+pair.String())
	}
	if more := len(pairs) - limit; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// maxPreparations is one operation to clear overrides, and one to carry new content.
const maxPreparations = 2

// judge reads the outcome of an operation from its instances. The operation's own status only
// says whether the failures stayed within the tolerance.
func (r *run) judge(id string, op Operation) {
	outcome, _ := r.operation(id)
	proceed := outcome.Status == rfs.OperationComplete || op.Preparatory
	for _, pair := range op.Pairs() {
		instance, exists := r.instances[pair]
		reached := exists && instance.OperationID == id
		if op.Preparatory && reached && instance.Status.Ran() && r.prepared[pair] < maxPreparations {
			r.prepared[pair]++
			continue
		}
		delete(r.pending, pair)
		proceed = proceed && !op.Preparatory
		switch {
		case !exists && op.Action == rfs.DeleteInstances:
		case !exists:
			r.failed[pair] = "RFS lists no such instance after the operation, and gives no cause." + r.reachAdvice()
		case !reached:
			r.failed[pair] = "RFS left the instance out of the operation, or another operation followed it." + r.reachAdvice()
		case instance.Status == rfs.InstanceCancelled:
			r.skipped = append(r.skipped, pair)
		case instance.Status != rfs.InstanceComplete:
			r.failed[pair] = cmp.Or(instance.StatusMessage, "RFS gives no cause for the status "+string(instance.Status)+".")
		}
	}
	if !proceed {
		r.stopped = strings.TrimSpace(fmt.Sprintf("The rollout stopped after the operation %s ended as %s. %s", id, outcome.Status, outcome.StatusMessage))
	}
}

// verdict sums up a run that ends with these operations unsent.
func (r *run) verdict(unsent []Operation) error {
	skipped := Touched(unsent)
	for _, pair := range r.skipped {
		skipped[pair] = true
	}
	if len(r.failed) == 0 && len(skipped) == 0 && r.stopped == "" {
		return nil
	}
	return &Incomplete{Failed: r.failed, Skipped: sortedPairs(skipped), Stopped: r.stopped}
}

func (r *run) reachAdvice() string {
	if r.Metadata.PermissionModel != rfs.ServiceManaged {
		return ""
	}
	return " A service-managed set reaches only accounts that are in the organization, and in a unit that it has created instances in: move the account back if it has left."
}

func (r *run) explainRefusal(op Operation, err error) error {
	var advice string
	switch {
	case r.Metadata.Status == rfs.SetDeactivated:
		advice = " The stack set is DEACTIVATED."
	case errors.Is(err, rfs.ErrInvalid):
		advice = r.reachAdvice()
	}
	return fmt.Errorf("%w\n\nThe request was for %s:\n%s\n%s", err, count(len(op.Pairs())), List(op.Pairs(), shownSkipped), strings.TrimSpace(advice))
}

func waitError(operationID string, err error) error {
	if operationID == "" {
		return fmt.Errorf("waiting for the stack set to become idle: %w", err)
	}
	return fmt.Errorf("waiting for the operation %s, which goes on in RFS: %w", operationID, err)
}
