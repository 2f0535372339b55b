package rollout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

var errDeployedElsewhere = errors.New("someone else has given the stack set another template or other variables " +
	"since the plan; make a new plan")

// Apply carries out a request, one operation at a time. It touches only the instances that a plan
// from the ledger shows, and stops at one that others have changed since. It plans afresh after each
// operation, since others may work on the set too, but deals with no instance twice.
//
// Within a wave it goes on after an operation whose failures stayed within the tolerance, and stops after any
// other. No wave starts after a failure in an earlier one. Either way, the error is then an *Incomplete.
func (s *Set) Apply(ctx context.Context, request Request) error {
	r, err := newRun(s, request)
	if err != nil {
		return err
	}
	defer r.dropUnreviewed()
	if err := s.Settle(ctx); err != nil {
		return err
	}
	if r.reviewed.Fingerprint.Vars.anyForeign() {
		r.request.Redactor = r.request.Redactor.With(s.Metadata.Vars)
	}
	for r.stopReason == "" {
		if err := r.plan(); err != nil {
			return errors.Join(err, r.verdict(nil))
		}
		r.endWave()
		if len(r.unsent) == 0 || r.stopReason != "" {
			break
		}
		if err := r.carryOut(ctx, r.unsent[0]); err != nil {
			return errors.Join(err, r.verdict(nil))
		}
	}
	return r.verdict(r.unsent)
}

// run is one call of Apply.
type run struct {
	*Set
	request Request
	// reviewed is the set as the plan saw it.
	reviewed Inventory
	// expected is what the ledger says unless others work on the set: what the plan saw, and this run's operations.
	expected *Ledger
	values   valuePool
	// unredactable are the instances whose failures may quote a secret that the redactor does not know.
	unredactable map[Pair]bool

	pending  map[Pair]bool // shown by the plan, and not yet dealt with, well or badly
	prepared map[Pair]int  // how many preparatory operations it has been through
	unsent   []Operation
	wave     *int64 // that of the last operation
	refusals int    // in a row, with no operation of anyone's in between

	failed     map[Pair]string
	skipped    []Pair
	stopReason string // why no further operation is to be sent
}

func newRun(s *Set, request Request) (*run, error) {
	reviewed := s.Ledger.Inventory()
	operations, err := Plan(reviewed, request.Goal(reviewed.Fingerprint))
	if err != nil {
		return nil, err
	}
	return &run{
		Set:          s,
		request:      request,
		reviewed:     reviewed,
		expected:     &Ledger{content: s.Ledger.content, entries: maps.Clone(s.Ledger.entries)},
		values:       valuePool{},
		unredactable: s.Ledger.withForeignOverrides(),
		pending:      Touched(operations),
		prepared:     map[Pair]int{},
		failed:       map[Pair]string{},
	}, nil
}

// dropUnreviewed keeps the instances that others have added out of the ledger, until a refresh shows them.
func (r *run) dropUnreviewed() {
	maps.DeleteFunc(r.Ledger.entries, func(pair Pair, _ entry) bool {
		_, reviewed := r.reviewed.Instances[pair]
		_, wanted := r.request.Instances[pair]
		return !reviewed && !wanted
	})
}

// plan works out the operations that the pending instances still need.
func (r *run) plan() (err error) {
	have := r.Ledger.Inventory()
	goal := r.request.Goal(r.expected.content)
	if !have.Fingerprint.Equal(r.expected.content) && !have.Fingerprint.Equal(goal.Fingerprint) {
		return errDeployedElsewhere
	}
	goal.Pinned = false // The instances that a pin leaves behind are not pending.
	// Instances that are not pending are left alone, but stay in the goal: their waves decide when deletions come.
	goal.Abandoned = map[Pair]bool{}
	for pair := range goal.Instances {
		goal.Abandoned[pair] = !r.pending[pair]
	}
	maps.DeleteFunc(have.Instances, func(pair Pair, _ Instance) bool { return !r.pending[pair] })

	r.unsent, err = Plan(have, goal)
	if errors.Is(err, ErrNoInstance) {
		return errors.New("someone else has deployed or deleted the instances that were to take the new template " +
			"and variables; make a new plan")
	}
	if err != nil {
		return err
	}
	return r.checkAsReviewed()
}

// checkAsReviewed refuses to deploy or delete an instance that may hold resources which the plan has not seen.
func (r *run) checkAsReviewed() error {
	changed := slices.DeleteFunc(sortedPairs(Touched(r.unsent)), func(pair Pair) bool {
		return !r.Ledger.departsFrom(r.expected, pair) || r.onlyFailedToDelete(pair)
	})
	if len(changed) > 0 {
		return fmt.Errorf("someone else has deployed %s since the plan; make a new plan:\n\n%s",
			count(len(changed)), List(changed))
	}
	return nil
}

// onlyFailedToDelete reports whether an instance has outlived a deletion, and nothing was deployed since the plan.
// A failed destroy leaves state as it was, so a plan without a refresh does not know of its operations.
func (r *run) onlyFailedToDelete(pair Pair) bool {
	latest, _ := r.operation(r.Ledger.entries[pair].Operation)
	if latest.Action != rfs.DeleteInstances {
		return false
	}
	for _, op := range r.history {
		if op.Action != rfs.DeleteInstances {
			return r.expected.knows(op.ID)
		}
	}
	return false
}

// carryOut sends an operation, waits for its end and judges it. After a refusal that may pass, it only waits.
func (r *run) carryOut(ctx context.Context, op Operation) error {
	seen := len(r.history)
	id, err := r.start(ctx, op)
	if err != nil {
		r.refusals++
		mayPass := rfs.RefusedForStatus(err) || errors.Is(err, errOvertaken)
		if !mayPass || r.refusals == maxAttempts {
			return r.explainRefusal(op, err)
		}
		err = r.Settle(ctx)
	} else {
		err = r.follow(ctx, id, op)
	}
	if err != nil {
		return waitError(id, err)
	}
	if len(r.history) != seen {
		r.refusals = 0
	}
	return nil
}

// follow waits for the end of an operation, and judges it.
func (r *run) follow(ctx context.Context, id string, op Operation) error {
	r.wave, r.unsent = &op.Wave, r.unsent[1:]
	report := r.newReport(id, op)
	own := ownOperation{id: id, accounts: op.Accounts, whileRunning: report.poll}
	if err := r.settleAfter(ctx, own); err != nil {
		return err
	}
	report.end()
	r.judge(id, op)
	return nil
}
