// Package rollout changes a stack set. A pure planner turns the instances that exist and those
// that are wanted into operations that RFS accepts, and a runner sends them one by one.
//
// RFS does not say which template an instance runs, so the package keeps a Ledger of what each
// operation deployed, which callers store between runs.
package rollout

import (
	"context"
	"errors"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Set is one stack set, as last seen. It is not safe for concurrent use.
type Set struct {
	Client *rfs.Client
	Ref    rfs.SetRef
	// Ledger is nil for a set of which nothing is known, until Create or Refresh. Every method
	// keeps it true, also when it fails, so callers store it whatever the outcome.
	Ledger *Ledger
	// Progress, if set, is told of each wave, operation and instance as it ends. That costs further polls.
	Progress func(message string)

	// The rest is filled in by Refresh and Settle.

	Metadata *rfs.StackSet
	// Busy says that an operation has not run its course.
	Busy bool
	// Template is the set's own, if there was a reason to fetch it and it can be parsed.
	Template *template.Template

	history   []rfs.SetOperation // newest first
	instances map[Pair]rfs.StackInstance
}

// Refresh reads the set as it is now. If nobody else has changed it, that takes three requests,
// and one more for every further thousand instances.
func (s *Set) Refresh(ctx context.Context) error {
	if err := s.readMetadata(ctx); err != nil {
		return err
	}
	if err := s.readHistory(ctx); err != nil {
		return err
	}
	return s.readInstances(ctx, nil)
}

// Settle waits until nothing is running on the set, and then reads it.
func (s *Set) Settle(ctx context.Context) error { return s.settleAfter(ctx, ownOperation{}) }

// ownOperation is an operation that was started while the set was idle and freshly read. The zero value is none.
type ownOperation struct {
	id           string
	accounts     []string
	whileRunning func(context.Context)
}

// settleAfter is Settle that also waits for the caller's own operation to appear in the history.
func (s *Set) settleAfter(ctx context.Context, own ownOperation) error {
	seen := len(s.history)
	return s.Client.Wait(ctx, func(ctx context.Context) (bool, error) {
		if err := s.readHistory(ctx); err != nil {
			return false, errors.Join(err, s.checkStillOurs(ctx, err))
		}
		_, listed := s.operation(own.id)
		if listed && s.operating() {
			own.whileRunning(ctx)
		}
		awaitingOwn := own.id != "" && !listed
		if s.operating() || awaitingOwn {
			return false, nil
		}
		if err := s.readMetadata(ctx); err != nil {
			return false, err
		}
		accounts := own.accounts
		if othersOperated := len(s.history) > seen+1; othersOperated {
			accounts = nil
		}
		if err := s.readInstances(ctx, accounts); err != nil {
			return false, err
		}
		return !s.Busy, nil
	})
}

// checkStillOurs reads the metadata after a plain 400, which is how RFS says that the name has gone to another set.
func (s *Set) checkStillOurs(ctx context.Context, refusal error) error {
	if errors.Is(refusal, rfs.ErrInvalid) {
		return s.readMetadata(ctx)
	}
	return nil
}

func (s *Set) readMetadata(ctx context.Context) error {
	metadata, err := s.Client.StackSet(ctx, s.Ref)
	if err == nil {
		s.Metadata, s.Ref.ID = metadata, metadata.ID
	}
	return err
}

// readHistory reads only as far back as something may have changed, so that a poll does not grow with the rollout.
func (s *Set) readHistory(ctx context.Context) error {
	endedFrom := len(s.history)
	for endedFrom > 0 && !s.history[endedFrom-1].Status.Busy() {
		endedFrom--
	}
	ended := s.history[endedFrom:]
	listing := s.Client.SetOperations
	if len(ended) > 0 {
		listing = s.Client.RecentSetOperations
	}
	var history []rfs.SetOperation
	for op, err := range listing(ctx, s.Ref) {
		if err != nil {
			return err
		}
		if len(ended) > 0 && op.ID == ended[0].ID {
			history = append(history, ended...)
			break
		}
		history = append(history, op)
	}
	s.history = history
	return nil
}

func (s *Set) operation(id string) (rfs.SetOperation, bool) {
	if i := slices.IndexFunc(s.history, func(op rfs.SetOperation) bool { return op.ID == id }); i >= 0 {
		return s.history[i], true
	}
	return rfs.SetOperation{}, false
}

func (s *Set) operating() bool {
	return slices.ContainsFunc(s.history, func(op rfs.SetOperation) bool { return op.Status.Busy() })
}

// minInstancesPerAccount is how many instances a set must have for each account that is asked for, before a filtered
// listing is cheaper than a whole one.
const minInstancesPerAccount = 8

// listInstances returns all instances. Those outside accounts, unless that is nil, may be as they were last read.
func (s *Set) listInstances(ctx context.Context, accounts []string) ([]rfs.StackInstance, error) {
	if accounts == nil || len(accounts)*minInstancesPerAccount > len(s.instances) {
		return rfs.Collect(s.Client.StackInstances(ctx, s.Ref))
	}
	listed, err := s.Client.StackInstancesIn(ctx, s.Ref, accounts)
	for pair, instance := range s.instances {
		if _, read := slices.BinarySearch(accounts, pair.Account); !read {
			listed = append(listed, instance)
		}
	}
	return listed, err
}

// readInstances brings the ledger up to date, or leaves it as it was. accounts are sorted, and as for listInstances.
func (s *Set) readInstances(ctx context.Context, accounts []string) error {
	listed, err := s.listInstances(ctx, accounts)
	if err != nil {
		return err
	}
	past := newTimeline(s.history)
	instances := map[Pair]rfs.StackInstance{}
	busy := s.operating() || s.Metadata.Status == rfs.SetBusy
	for _, instance := range listed {
		op := past.operations[instance.OperationID]
		if op.Action == rfs.DeleteInstances && instance.Status == rfs.InstanceComplete {
			busy = true // deleted, and about to leave the list
			continue
		}
		lagging := instance.Status.Busy() && op.Status == rfs.OperationComplete
		busy = busy || lagging
		instances[Pair{instance.Region, instance.Account}] = instance
	}

	ledger, err := s.reconcile(ctx, past, instances)
	if err == nil {
		s.Ledger, s.instances, s.Busy = ledger, instances, busy
	}
	return err
}
