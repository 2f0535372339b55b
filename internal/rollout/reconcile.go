package rollout

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// timeline places operations before and after the one that gave the set its present content.
type timeline struct {
	operations map[string]rfs.SetOperation
	deployment string
	// current holds that operation and the later ones, all of which deployed the present content.
	current map[string]bool
}

func newTimeline(history []rfs.SetOperation) timeline {
	t := timeline{operations: map[string]rfs.SetOperation{}, current: map[string]bool{}}
	for _, op := range history {
		t.operations[op.ID] = op
		t.current[op.ID] = t.deployment == ""
		if t.deployment == "" && (op.Action == rfs.DeploySet || op.Action == rfs.DeployInstances) {
			t.deployment = op.ID
		}
	}
	return t
}

// reconcile returns the ledger that fits what RFS shows. What others have done to an instance is
// worked out from the history: an operation deploys the content that the set has at the time.
func (s *Set) reconcile(ctx context.Context, past timeline, instances map[Pair]rfs.StackInstance) (*Ledger, error) {
	old := s.Ledger
	if old == nil {
		old = NewLedger(Fingerprint{})
	}
	ledger := &Ledger{old.content, past.deployment, old.former, old.deployedElsewhere,
		make(map[Pair]entry, len(instances)), old.unfinished.clone()}
	if s.Ledger == nil || old.deployment != past.deployment {
		held, err := s.readContent(ctx)
		if err != nil {
			return nil, err
		}
		held.Vars = held.Vars.withhold(old.content.Vars, past.deployment)
		ledger.content = held
	}
	replaced := !ledger.content.Equal(old.content)
	if replaced {
		ledger.former, ledger.deployedElsewhere = nil, s.Ledger != nil
	}

	for pair, e := range old.entries {
		if past.operations[e.Operation].Status.Busy() {
			ledger.entries[pair] = e // the instance may not show the operation yet
		}
	}
	var touched []Pair
	for pair, instance := range instances {
		e, known := old.entries[pair]
		_, awaited := ledger.entries[pair]
		sameOperation := known && e.Operation == instance.OperationID
		superseded := replaced && past.current[e.Operation]
		switch {
		case sameOperation && !superseded:
			ledger.entries[pair] = e.with(instance.Status)
		case awaited:
		case instance.Status.Busy():
			delete(ledger.unfinished.snapshots, pair) // Someone else is dealing with it.
			ledger.entries[pair] = entry{Status: instance.Status, Before: doubt(ledger.content.Vars)}
		default:
			touched = append(touched, pair)
		}
	}

	overrides := slices.Repeat([]Digests{{}}, len(touched))
	if len(ledger.content.Vars)+len(old.content.Vars) > 0 { // otherwise there is nothing to override
		var err error
		if overrides, err = s.readOverrides(ctx, touched); err != nil {
			return nil, err
		}
	}
	for i, pair := range touched {
		delete(ledger.unfinished.snapshots, pair) // Someone else has dealt with it.
		instance := instances[pair]
		shown := overrides[i].withhold(old.entries[pair].Revision.Overrides, instance.OperationID)
		revision := ledger.content.inferRevision(shown, past.current[instance.OperationID])
		e := entry{Operation: instance.OperationID, Revision: revision, Before: revision.Overrides}
		ledger.entries[pair] = e.with(instance.Status)
	}
	return ledger, nil
}

// inferRevision works out what someone else has deployed to an instance of a set that holds c. overrides are nil if RFS
// hides them, and current says that the history shows no deployment of the set after the instance's last operation.
func (c Fingerprint) inferRevision(overrides Digests, current bool) Revision {
	if overrides == nil {
		overrides = doubt(c.Vars)
	}
	revision := c.revision(overrides)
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

// ReadTemplate fills in Template, unless it cannot be parsed.
func (s *Set) ReadTemplate(ctx context.Context) error {
	if s.Template != nil {
		return nil
	}
	_, err := s.readContent(ctx)
	return err
}

// readContent fetches the set's template and variables.
func (s *Set) readContent(ctx context.Context) (Fingerprint, error) {
	data, err := s.Client.StackSetTemplate(ctx, s.Ref)
	if err != nil {
		return Fingerprint{}, err
	}
	// The variables must be no older than the history that they are recorded against.
	if err := s.readMetadata(ctx); err != nil {
		return Fingerprint{}, err
	}
	vars, err := content.ParseHeld(s.Metadata.Vars)
	if err != nil {
		return Fingerprint{}, err
	}
	var hash string
	s.Template, hash = template.DecodeHeld("the stack set's template", data)
	return NewFingerprint(hash, s.Template, vars), nil
}

// readers is how many instances are read at once.
const readers = 8

// readOverrides returns the overrides of each pair, nil where RFS hides them.
func (s *Set) readOverrides(ctx context.Context, pairs []Pair) ([]Digests, error) {
	if len(pairs) > 0 {
		if err := s.ReadTemplate(ctx); err != nil {
			return nil, err
		}
	}
	overrides := make([]Digests, len(pairs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(readers)
	for i, pair := range pairs {
		group.Go(func() error {
			values, err := s.readOverrideValues(ctx, pair)
			if values != nil {
				overrides[i] = digestValues(s.Template, values)
			}
			return err
		})
	}
	return overrides, group.Wait()
}

// readOverrideValues returns nil if RFS hides them.
func (s *Set) readOverrideValues(ctx context.Context, pair Pair) (template.Values, error) {
	vars, err := s.Client.InstanceOverrides(ctx, s.Ref, pair.Region, pair.Account)
	switch {
	case errors.Is(err, rfs.ErrOverridesHidden):
		return nil, nil
	case err != nil:
		return nil, err
	default:
		return content.ParseHeld(vars)
	}
}
