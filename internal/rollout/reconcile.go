package rollout

import (
	"context"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// timeline places operations before and after the one that gave the set its present content.
type timeline struct {
	operations map[string]rfs.SetOperation
	deployment string
	// current holds that operation and the later ones, all of which deployed the present content.
	current map[string]bool
}

// newTimeline takes a history that has the newest operation first.
func newTimeline(history []rfs.SetOperation) timeline {
	t := timeline{operations: map[string]rfs.SetOperation{}, current: map[string]bool{}}
	for _, op := range history {
		t.operations[op.ID] = op
		t.current[op.ID] = t.deployment == ""
		givesContent := op.Action == rfs.DeploySet || op.Action == rfs.DeployInstances
		if t.deployment == "" && givesContent {
			t.deployment = op.ID
		}
	}
	return t
}

// endsWithCreationOf reports whether the latest operation on an instance is the one that made it. The times matter,
// since RFS may take a creation for an instance that exists.
func (t timeline) endsWithCreationOf(instance rfs.StackInstance) bool {
	latest := t.operations[instance.OperationID]
	return latest.Action == rfs.CreateInstances && !instance.CreatedAt.Before(latest.CreatedAt)
}

// reconcile returns the ledger that fits what RFS shows. What others have done to an instance is
// worked out from the history: an operation deploys the content that the set has at the time.
func (s *Set) reconcile(ctx context.Context, past timeline, instances map[Pair]rfs.StackInstance) (*Ledger, error) {
	old := s.Ledger
	if old == nil {
		old = NewLedger(Fingerprint{})
	}
	ledger := &Ledger{
		content:           old.content,
		deployment:        past.deployment,
		former:            old.former,
		deployedElsewhere: old.deployedElsewhere,
		entries:           make(map[Pair]entry, len(instances)),
		unfinished:        old.unfinished.clone(),
	}
	if s.Ledger == nil || old.deployment != past.deployment {
		held, err := s.readContent(ctx)
		if err != nil {
			return nil, err
		}
		held.Vars = held.Vars.markForeign(old.content.Vars, past.deployment)
		ledger.content = held
	}
	if !ledger.content.Equal(old.content) {
		ledger.former, ledger.deployedElsewhere = nil, s.Ledger != nil
	}

	changed := ledger.carryOver(old, past, instances)
	overrides := slices.Repeat([]Digests{{}}, len(changed))
	if mayOverride := len(ledger.content.Vars) > 0 || len(old.content.Vars) > 0; mayOverride {
		var err error
		if overrides, err = s.readOverrides(ctx, changed); err != nil {
			return nil, err
		}
	}
	for i, pair := range changed {
		delete(ledger.unfinished.contents, pair) // Someone else has dealt with it.
		instance := instances[pair]
		held := overrides[i].markForeign(old.entries[pair].Revision.Overrides, instance.OperationID)
		revision := ledger.content.inferRevision(held, past.current[instance.OperationID])
		e := entry{Operation: instance.OperationID, Revision: revision, Before: revision.Overrides}
		e.NeverSucceeded = past.endsWithCreationOf(instance)
		ledger.entries[pair] = e.with(instance.Status)
	}
	return ledger, nil
}

// carryOver makes the entries that need no further request. It returns the remaining instances, which someone else has
// changed since the old ledger was written.
func (l *Ledger) carryOver(old *Ledger, past timeline, instances map[Pair]rfs.StackInstance) (changed []Pair) {
	for pair, e := range old.entries {
		if past.operations[e.Operation].Status.Busy() {
			l.entries[pair] = e // The instance may not show the operation yet.
		}
	}
	contentReplaced := !l.content.Equal(old.content)
	for pair, instance := range instances {
		e, known := old.entries[pair]
		_, awaited := l.entries[pair]
		sameOperation := known && e.Operation == instance.OperationID
		ranOtherContent := contentReplaced && past.current[e.Operation]
		switch {
		case sameOperation && !ranOtherContent:
			l.entries[pair] = e.with(instance.Status)
		case awaited: // It keeps its entry.
		case instance.Status.Busy():
			delete(l.unfinished.contents, pair) // Someone else is dealing with it.
			l.entries[pair] = entry{Status: instance.Status, Before: doubt(l.content.Vars)}
		default:
			changed = append(changed, pair)
		}
	}
	return changed
}

// inferRevision works out what someone else has deployed to an instance of a set that holds f.
// overrides are nil if RFS hides them. current says that the set has not been deployed since the instance's last
// operation.
func (f Fingerprint) inferRevision(overrides Digests, current bool) Revision {
	if overrides == nil {
		overrides = doubt(f.Vars)
	}
	revision := f.revision(overrides)
	if !current {
		revision.Inherited = ""
	}
	return revision
}

// checkNotRedeployed makes sure that the content which has just been read is that of the ledger's deployment.
func (s *Set) checkNotRedeployed(ctx context.Context) error {
	if err := s.readHistory(ctx); err != nil {
		return err
	}
	if newTimeline(s.history).deployment != s.Ledger.deployment {
		return errDeployedElsewhere
	}
	return nil
}
