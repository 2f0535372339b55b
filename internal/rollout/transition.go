package rollout

import (
	"cmp"
	"context"
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Deployed is a template with all the values that one instance has for it. The zero value is no instance.
type Deployed struct {
	Template *template.Template
	Values   template.Values
	// Partial means that further variables may be given.
	Partial bool
}

// Transition is what a rollout does to a group of instances that are alike.
type Transition struct {
	Pairs         []Pair
	Before, After Deployed
	// Unknown means that Before or After cannot be told.
	Unknown bool
	// Resumed means that Before is only what an earlier rollout was to bring them to, which its plan has shown.
	Resumed bool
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
	running, announced, goal *Revision
	// forecast stands in for a goal whose values are not all known.
	forecast Deployed
}

func (s *Set) wayOf(pair Pair, have Inventory, goals map[Pair]Revision) (w way) {
	if goal, stays := goals[pair]; stays {
		w.goal = &goal
	}
	if instance, exists := have.Instances[pair]; exists {
		w.running = cmp.Or(instance.Running, &Revision{})
		if announced, found := s.Ledger.announced[pair]; found {
			w.announced = &announced
		}
	}
	return w
}

func (w way) key() (key [4]string) {
	if w.forecast.Template != nil {
		key[3] = cty.ObjectVal(w.forecast.Values).GoString()
	}
	for i, revision := range []*Revision{w.running, w.announced, w.goal} {
		if revision != nil {
			key[i] = revision.key()
		}
	}
	return key
}

func (c *contents) transition(ctx context.Context, pair Pair, w way) (t Transition, err error) {
	if t.Before, err = c.find(ctx, pair, w.running); err != nil {
		return t, err
	}
	// RFS no longer has the template of an instance that an unfinished rollout has not reached.
	if t.Resumed = t.Before.Template == nil && w.announced != nil; t.Resumed {
		if t.Before, err = c.find(ctx, pair, w.announced); err != nil {
			return t, err
		}
	}
	if t.After = w.forecast; w.goal != nil {
		t.After, err = c.find(ctx, pair, w.goal)
	}
	t.Unknown = w.running != nil && t.Before.Template == nil || w.goal != nil && t.After.Template == nil
	return t, err
}

// Announce notes, after a rollout that has stopped, what its plan was to bring the unfinished instances to.
// goals are the revisions of that plan.
func (l *Ledger) Announce(goals map[Pair]Revision) {
	l.announced = map[Pair]Revision{}
	for pair, instance := range l.Inventory().Instances {
		if goal, wanted := goals[pair]; wanted && !instance.Runs(goal) {
			l.announced[pair] = goal
		}
	}
}
