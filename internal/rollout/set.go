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

	// The rest is filled in by Refresh and Settle.

	Metadata *rfs.StackSet
	// Busy says that an operation has not run its course.
	Busy bool
	// Template is the set's own, if there was a reason to fetch it and it can be parsed.
	Template *template.Template
	// Assumed lists the instances of a set without a ledger that are taken on trust, because RFS
	// hides their overrides or because the set was deployed again after them.
	Assumed []Pair

	history   []rfs.SetOperation // newest first
	instances map[Pair]rfs.StackInstance
}

// Refresh reads the set as it is now. If nobody else has changed it, that takes three requests,
// and one more for every further thousand instances.
func (s *Set) Refresh(ctx context.Context) error {
	if err := s.readMetadata(ctx); err != nil {
		return err
	}
	err := s.readHistory(ctx)
	if err == nil {
		err = s.readInstances(ctx)
	}
	return err
}

// Settle waits until nothing is running on the set, and then reads it.
func (s *Set) Settle(ctx context.Context) error { return s.settleAfter(ctx, "") }

// settleAfter also waits for an operation to appear in the history, unless its id is empty.
func (s *Set) settleAfter(ctx context.Context, operationID string) error {
	return s.Client.Wait(ctx, func(ctx context.Context) (bool, error) {
		if err := s.readHistory(ctx); err != nil {
			return false, errors.Join(err, s.checkStillOurs(ctx, err))
		}
		if _, listed := s.operation(operationID); s.operating() || operationID != "" && !listed {
			return false, nil
		}
		if err := s.readMetadata(ctx); err != nil {
			return false, err
		}
		if err := s.readInstances(ctx); err != nil {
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

func (s *Set) readHistory(ctx context.Context) error {
	history, err := rfs.Collect(s.Client.SetOperations(ctx, s.Ref))
	if err == nil {
		s.history = history
	}
	return err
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

// readInstances lists the instances and brings the ledger up to date, or leaves it as it was.
func (s *Set) readInstances(ctx context.Context) error {
	past := newTimeline(s.history)
	instances, busy := map[Pair]rfs.StackInstance{}, s.operating() || s.Metadata.Status == rfs.SetBusy
	for instance, err := range s.Client.StackInstances(ctx, s.Ref) {
		if err != nil {
			return err
		}
		op := past.operations[instance.OperationID]
		if op.Action == rfs.DeleteInstances && instance.Status == rfs.InstanceComplete {
			busy = true // deleted, and about to leave the list
			continue
		}
		busy = busy || instance.Status.Busy() && op.Status == rfs.OperationComplete
		instances[Pair{instance.Region, instance.Account}] = instance
	}

	ledger, err := s.reconcile(ctx, past, instances)
	if err == nil {
		s.Ledger, s.instances, s.Busy = ledger, instances, busy
	}
	return err
}
