package rollout

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Deployed is a template with all the values that one instance has for it. The zero value is no instance.
type Deployed struct {
	Template *template.Template
	Values   template.Values
	// Partial means that further variables may be given.
	Partial bool
	secrets Digests
}

// Transition is what a rollout does to a group of instances that are alike.
type Transition struct {
	Pairs []Pair
	// Before has several contents for instances on which a change has failed halfway.
	Before []Deployed
	After  Deployed
	// Unknown means that Before or After cannot be told.
	Unknown bool
}

// Transitions groups the instances that operations change. It reads RFS only if some of them exist.
func (s *Set) Transitions(ctx context.Context, request Request, operations []Operation) ([]Transition, error) {
	transitions, err := s.readTransitions(ctx, request, operations)
	if errors.Is(err, rfs.ErrForbidden) {
		return []Transition{{Pairs: sortedPairs(Touched(operations)), Unknown: true}}, nil
	}
	return transitions, err
}

func (s *Set) readTransitions(ctx context.Context, request Request, operations []Operation) ([]Transition, error) {
	var have Inventory
	if s.Ledger != nil {
		have = s.Ledger.Inventory()
	}
	touched := Touched(operations)
	if request.Forecast != nil {
		for pair := range request.Goal(have.Fingerprint).wanted(have) {
			touched[pair] = true
		}
	}
	contents, err := s.knownContents(ctx, request, len(have.Holding(touched)) > 0)
	if err != nil {
		return nil, err
	}

	var transitions []Transition
	goals, index := request.Goal(have.Fingerprint).Revisions(have), map[[4]string]int{}
	for _, pair := range sortedPairs(touched) {
		way := s.wayOf(pair, have, goals)
		if request.Forecast != nil && way.goal != nil {
			way.goal, way.forecast = nil, request.forecastFor(pair)
		}
		if _, grouped := index[way.key()]; !grouped {
			transition, err := contents.transition(ctx, pair, way)
			if err != nil {
				return nil, err
			}
			index[way.key()], transitions = len(transitions), append(transitions, transition)
		}
		group := &transitions[index[way.key()]]
		group.Pairs = append(group.Pairs, pair)
	}
	return transitions, nil
}

// forecastFor takes every variable for unknown in an instance whose overrides are someone else's.
func (r Request) forecastFor(pair Pair) Deployed {
	if r.Unmanaged {
		return Deployed{Template: r.Forecast.Template, Partial: true}
	}
	forecast := *r.Forecast
	forecast.Values = template.Values{}
	maps.Copy(forecast.Values, r.Forecast.Values)
	maps.Copy(forecast.Values, r.Instances[pair].Overrides.values)
	return forecast
}

// way holds the revisions between which an instance moves. Each is nil if there is none.
type way struct {
	// running is the zero revision for an instance of which that is in doubt.
	running, goal *Revision
	// snapshots are what the ledger has of an instance that a rollout has left behind.
	snapshots []snapshot
	// forecast stands in for a goal whose values are not all known.
	forecast Deployed
}

func (s *Set) wayOf(pair Pair, have Inventory, goals map[Pair]Revision) (w way) {
	if goal, stays := goals[pair]; stays {
		w.goal = &goal
	}
	if instance, exists := have.Instances[pair]; exists {
		w.running = cmp.Or(instance.Running, &Revision{})
		w.snapshots = s.Ledger.unfinished.snapshots[pair]
	}
	return w
}

func (w way) key() (key [4]string) {
	key[2] = snapshotsKey(w.snapshots)
	if w.forecast.Template != nil {
		key[3] = cty.ObjectVal(w.forecast.Values).GoString()
	}
	for i, revision := range []*Revision{w.running, w.goal} {
		if revision != nil {
			key[i] = revision.key()
		}
	}
	return key
}

func (c *contents) transition(ctx context.Context, pair Pair, w way) (t Transition, err error) {
	if t.Before, err = c.before(ctx, pair, w); err != nil {
		return t, err
	}
	if t.After = w.forecast; w.goal != nil {
		t.After, err = c.find(ctx, pair, w.goal)
	}
	goalUnknown := w.goal != nil && t.After.Template == nil
	t.Unknown = len(t.Before) == 0 || goalUnknown
	return t, err
}

// before is empty if it is not known what the instance runs.
func (c *contents) before(ctx context.Context, pair Pair, w way) ([]Deployed, error) {
	running, err := c.find(ctx, pair, w.running)
	if err != nil || w.running == nil || running.Template != nil {
		return []Deployed{running}, err
	}
	restored := make([]Deployed, len(w.snapshots))
	for i, snapshot := range w.snapshots {
		if restored[i], err = c.set.Ledger.unfinished.restore(snapshot, c.pool); err != nil {
			return nil, err
		}
	}
	return restored, nil
}

// RollOut is Apply that leaves in the ledger what the next preview has to start from, if it stops.
// operations are those of the plan.
func (s *Set) RollOut(ctx context.Context, request Request, operations []Operation) error {
	transitions, err := s.Transitions(ctx, request, operations)
	if err != nil {
		return err
	}
	s.Ledger.unfinished = s.Ledger.unfinished.clone()
	unreached, err := s.Ledger.unfinished.expect(transitions)
	if err != nil {
		return err
	}
	have, earlier := s.Ledger.Inventory(), maps.Clone(s.Ledger.entries)
	goals := request.Goal(have.Fingerprint).Revisions(have)
	err = s.Apply(ctx, request)
	s.Ledger.pruneSnapshots(earlier, unreached, goals)
	return err
}
