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
	transitions, err := s.readTransitions(ctx, request, have, touched)
	if errors.Is(err, rfs.ErrForbidden) {
		return []Transition{{Pairs: sortedPairs(touched), Unknown: true}}, nil
	}
	return transitions, err
}

func (s *Set) readTransitions(
	ctx context.Context, request Request, have Inventory, touched map[Pair]bool,
) ([]Transition, error) {
	known := s.requestedContent(request)
	if anyExists := len(have.Holding(touched)) > 0; anyExists {
		if err := known.addHeld(ctx, request); err != nil {
			return nil, err
		}
	}

	var transitions []Transition
	goals := request.Goal(have.Fingerprint).Revisions(have)
	index := map[endsKey]int{}
	for _, pair := range sortedPairs(touched) {
		ends := s.endsOf(pair, have, goals)
		if request.Forecast != nil && ends.goal != nil {
			ends.goal, ends.forecast = nil, request.forecastFor(pair)
		}
		key := ends.key()
		if _, grouped := index[key]; !grouped {
			transition, err := known.transition(ctx, pair, ends)
			if err != nil {
				return nil, err
			}
			index[key] = len(transitions)
			transitions = append(transitions, transition)
		}
		group := &transitions[index[key]]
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

// transitionEnds are the revisions between which an instance moves. Each is nil if there is no instance then.
type transitionEnds struct {
	// running is the zero revision if it is in doubt what the instance runs.
	running, goal *Revision
	// halfCreated says that the instance may have only some resources of running.
	halfCreated bool
	// saved is what the ledger has of an instance that the last rollout did not finish.
	saved []savedContent
	// forecast stands in for a goal whose values are not all known.
	forecast Deployed
}

func (s *Set) endsOf(pair Pair, have Inventory, goals map[Pair]Revision) (ends transitionEnds) {
	if goal, stays := goals[pair]; stays {
		ends.goal = &goal
	}
	if instance, exists := have.Instances[pair]; exists {
		ends.running = cmp.Or(instance.Running, &Revision{})
		ends.saved = s.Ledger.unfinished.contents[pair]
		if s.Ledger.entries[pair].NeverSucceeded {
			ends.running, ends.halfCreated = &instance.Revision, true
		}
	}
	return ends
}

// endsKey is equal for instances that make the same transition.
type endsKey struct {
	running, goal, saved, forecast string
	halfCreated                    bool
}

func (e transitionEnds) key() endsKey {
	key := endsKey{saved: savedKey(e.saved), halfCreated: e.halfCreated}
	if e.running != nil {
		key.running = e.running.key()
	}
	if e.goal != nil {
		key.goal = e.goal.key()
	}
	if e.forecast.Template != nil {
		key.forecast = cty.ObjectVal(e.forecast.Values).GoString()
	}
	return key
}

func (c *knownContent) transition(ctx context.Context, pair Pair, ends transitionEnds) (t Transition, err error) {
	if t.Before, err = c.before(ctx, pair, ends); err != nil {
		return t, err
	}
	t.After = ends.forecast
	if ends.goal != nil {
		t.After, err = c.find(ctx, pair, ends.goal)
	}
	goalUnknown := ends.goal != nil && t.After.Template == nil
	t.Unknown = len(t.Before) == 0 || goalUnknown
	return t, err
}

// before is empty if it is not known what the instance runs.
func (c *knownContent) before(ctx context.Context, pair Pair, ends transitionEnds) ([]Deployed, error) {
	running, err := c.find(ctx, pair, ends.running)
	if err != nil {
		return nil, err
	}
	isNew, found := ends.running == nil, running.Template != nil
	if found && ends.halfCreated {
		return []Deployed{{}, running}, nil
	}
	if isNew || found {
		return []Deployed{running}, nil
	}
	restored := make([]Deployed, len(ends.saved))
	for i, saved := range ends.saved {
		if restored[i], err = c.set.Ledger.unfinished.restore(saved, c.pool); err != nil {
			return nil, err
		}
	}
	return restored, nil
}
