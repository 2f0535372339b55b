package rollout

import (
	"context"
	"fmt"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// progressInterval is the least time between two looks at the instances of a running operation.
const progressInterval = 5 * time.Second

// operationReport passes the progress of one operation to Set.Progress. It gives statuses, and so no secrets.
type operationReport struct {
	*Set
	id       string
	op       Operation
	reported map[Pair]bool
	polled   time.Time
}

func (r *run) newReport(id string, op Operation) *operationReport {
	r.report("Wave %d: the operation %s has started: %s for %s", op.Wave, id, op.Action, count(len(op.Pairs())))
	return &operationReport{Set: r.Set, id: id, op: op, reported: map[Pair]bool{}, polled: time.Now()}
}

// poll reports the instances that have ended so far. Progress is a courtesy: losing it fails no rollout.
func (r *operationReport) poll(ctx context.Context) {
	if r.Progress == nil || time.Since(r.polled) < progressInterval {
		return
	}
	listed, _ := r.listInstances(ctx, r.op.Accounts)
	for _, instance := range listed {
		if instance.OperationID == r.id && !instance.Status.Busy() {
			r.instanceEnded(Pair{instance.Region, instance.Account}, string(instance.Status))
		}
	}
	r.polled = time.Now()
}

// end reports the rest, once the set has been read after the operation.
func (r *operationReport) end() {
	for _, pair := range r.op.Pairs() {
		switch instance, exists := r.instances[pair]; {
		case !exists && r.op.Action == rfs.DeleteInstances:
			r.instanceEnded(pair, string(rfs.InstanceComplete))
		case instance.OperationID == r.id:
			r.instanceEnded(pair, string(instance.Status))
		default:
			r.instanceEnded(pair, "left out")
		}
	}
	outcome, _ := r.operation(r.id)
	r.report("Wave %d: the operation %s has ended as %s", r.op.Wave, r.id, outcome.Status)
}

func (r *operationReport) instanceEnded(pair Pair, status string) {
	if !r.reported[pair] {
		r.reported[pair] = true
		total := len(r.op.Regions) * len(r.op.Accounts)
		r.report("Wave %d: %s has ended as %s (%d of %d)", r.op.Wave, pair, status, len(r.reported), total)
	}
}

func (r *run) reportWave(outcome string) { r.report("Wave %d has %s", *r.wave, outcome) }

func (s *Set) report(format string, arguments ...any) {
	if s.Progress != nil {
		s.Progress(fmt.Sprintf(format, arguments...))
	}
}
