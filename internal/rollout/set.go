package rollout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Set is one stack set, as last seen. It is not safe for concurrent use.
type Set struct {
	Client *rfs.Client
	Ref    rfs.SetRef
	// Ledger is nil for a set of which nothing is known yet. Every method keeps it true, also
	// when it fails, so callers store it whatever the outcome.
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
// and one more for every further thousand instances. The error is rfs.ErrNotFound only if RFS
// says so of the set itself.
func (s *Set) Refresh(ctx context.Context) error {
	if err := s.readMetadata(ctx); err != nil {
		return err
	}
	err := s.readHistory(ctx)
	if err == nil {
		err = s.readInstances(ctx)
	}
	return withoutNotFound(err)
}

// withoutNotFound keeps a 404 for some part of a set from being taken to mean that the set is gone.
func withoutNotFound(err error) error {
	if errors.Is(err, rfs.ErrNotFound) {
		return errors.New(err.Error())
	}
	return err
}

// Settle waits until nothing is running on the set, and then reads it.
func (s *Set) Settle(ctx context.Context) error { return s.settleAfter(ctx, "") }

// settleAfter also waits for an operation to appear in the history, unless its id is empty.
func (s *Set) settleAfter(ctx context.Context, operationID string) error {
	return s.Client.Wait(ctx, func(ctx context.Context) (bool, error) {
		if err := s.readHistory(ctx); err != nil {
			// A set that gave its name to another answers with a plain 400.
			return false, errors.Join(err, s.explain(ctx, err))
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

// explain returns what the set's metadata says to a refusal that may be about the set itself.
func (s *Set) explain(ctx context.Context, refusal error) error {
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

// timeline places operations before and after the one that gave the set its present content.
type timeline struct {
	operations map[string]rfs.SetOperation
	deployment string
	earlier    map[string]bool
}

func newTimeline(history []rfs.SetOperation) timeline {
	t := timeline{operations: map[string]rfs.SetOperation{}, earlier: map[string]bool{}}
	for _, op := range history {
		t.operations[op.ID] = op
		t.earlier[op.ID] = t.deployment != ""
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
		old = NewLedger(Content{})
	}
	ledger := &Ledger{old.content, past.deployment, make(map[Pair]entry, len(instances))}
	if s.Ledger == nil || old.deployment != past.deployment {
		var err error
		if ledger.content, err = s.readContent(ctx); err != nil {
			return nil, err
		}
	}
	replaced := !ledger.content.Equal(old.content)

	for pair, e := range old.entries {
		if past.operations[e.Operation].Status.Busy() {
			ledger.entries[pair] = e // the instance may not show the operation yet
		}
	}
	var touched []Pair
	for pair, instance := range instances {
		e, known := old.entries[pair]
		_, awaited := ledger.entries[pair]
		switch {
		case known && e.Operation == instance.OperationID && (!replaced || past.earlier[e.Operation]):
			ledger.entries[pair] = e.with(instance.Status)
		case awaited:
		case instance.Status.Busy():
			ledger.entries[pair] = entry{Status: instance.Status, Before: doubt(ledger.content.Vars)}
		default:
			touched = append(touched, pair)
		}
	}

	overrides, err := s.readOverrides(ctx, touched, len(ledger.content.Vars)+len(old.content.Vars) > 0)
	if err != nil {
		return nil, err
	}
	for i, pair := range touched {
		instance := instances[pair]
		hidden, outdated := overrides[i] == nil, past.earlier[instance.OperationID]
		revision := ledger.content.revision(overrides[i])
		switch {
		case s.Ledger == nil && (hidden || outdated):
			s.Assumed = append(s.Assumed, pair)
		case outdated && !hidden:
			revision.Inherited = ""
		case outdated:
			revision = Revision{Overrides: doubt(ledger.content.Vars)}
		case hidden:
			revision = ledger.content.revision(doubt(ledger.content.Vars))
		}
		ledger.entries[pair] = entry{instance.OperationID, "", revision, revision.Overrides}.with(instance.Status)
	}
	slices.SortFunc(s.Assumed, comparePairs)
	return ledger, nil
}

// readContent fetches the set's template and variables.
func (s *Set) readContent(ctx context.Context) (Content, error) {
	data, err := s.Client.StackSetTemplate(ctx, s.Ref)
	if err != nil {
		return Content{}, err
	}
	// The variables must be no older than the history that they are recorded against.
	if err := s.readMetadata(ctx); err != nil {
		return Content{}, err
	}
	vars, err := ParseVars(s.Metadata.Vars)
	if err != nil {
		return Content{}, err
	}
	// A template that cannot be parsed is still a difference that a deployment repairs.
	hash := digest(string(data))
	if s.Template, _ = template.Decode("the stack set's template", data); s.Template != nil {
		hash = s.Template.SHA256()
	}
	return NewContent(hash, s.Template, vars), nil
}

// readers is how many instances are read at once.
const readers = 8

// readOverrides returns the overrides of each pair, nil where RFS hides them.
func (s *Set) readOverrides(ctx context.Context, pairs []Pair, possible bool) ([]Digests, error) {
	if len(pairs) == 0 || !possible {
		return slices.Repeat([]Digests{{}}, len(pairs)), nil
	}
	if s.Template == nil {
		if _, err := s.readContent(ctx); err != nil {
			return nil, err
		}
	}
	overrides := make([]Digests, len(pairs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(readers)
	for i, pair := range pairs {
		group.Go(func() error {
			vars, err := s.Client.InstanceOverrides(ctx, s.Ref, pair.Region, pair.Account)
			if errors.Is(err, rfs.ErrOverridesHidden) {
				return nil
			}
			if err != nil {
				return err
			}
			values, err := ParseVars(vars)
			overrides[i] = digestValues(s.Template, values)
			return err
		})
	}
	return overrides, group.Wait()
}

// ParseVars reads the variables that RFS holds for a set or an instance.
func ParseVars(vars rfs.Vars) (template.Values, error) {
	values := template.Values{}
	for _, text := range []string{vars.Body, vars.URIContent} {
		parsed, err := template.ParseValues("variables", []byte(text))
		if err != nil {
			return nil, fmt.Errorf("reading the variables that RFS holds: %w", err)
		}
		maps.Copy(values, parsed)
	}
	return values, nil
}
