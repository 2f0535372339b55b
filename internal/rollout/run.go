package rollout

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// Source is content that can be sent to RFS.
type Source struct {
	Fingerprint Fingerprint
	// Pack returns it as a request holds it. It is called for each request, since links expire.
	Pack func(context.Context) (rfs.Payload, error)
}

// Request says what a set is to become, and at which pace.
type Request struct {
	// Source is nil to keep the set's template and variables.
	Source    *Source
	Instances map[Pair]Overrides
	// Unmanaged is as in Goal.
	Unmanaged bool
	// Preferences go with every operation, their RegionOrder cut to its regions.
	Preferences rfs.Preferences
}

// Goal returns what the request asks of a set that has this content.
func (r Request) Goal(content Fingerprint) Goal {
	if r.Source != nil {
		content = r.Source.Fingerprint
	}
	return Goal{content, r.Instances, r.Unmanaged, r.Preferences.RegionOrder}
}

var errDeployedElsewhere = errors.New("someone else has given the stack set another template or other variables since the plan; make a new plan")

// Apply carries out a request, one operation at a time. It touches only the instances that a plan
// from the ledger shows, whatever others have done since. Within those it plans afresh after each
// operation, since others may work on the set too, but deals with no instance twice.
//
// It goes on after an operation whose failures stayed within the tolerance, and stops after any
// other. Either way, the error is then an *Incomplete.
func (s *Set) Apply(ctx context.Context, request Request) error {
	r, err := newRun(s, request)
	if err != nil {
		return err
	}
	defer r.forgetStrangers()
	if err := s.Settle(ctx); err != nil {
		return err
	}

	refusals := 0 // in a row, with no operation of anyone's in between
	for {
		operations, err := r.plan()
		if err != nil {
			return errors.Join(err, r.verdict(nil))
		}
		if len(operations) == 0 || r.stopped != "" {
			return r.verdict(operations)
		}
		op, seen := operations[0], len(s.history)
		id, err := r.start(ctx, op)
		if err != nil {
			refusals++
			if mayPass := rfs.RefusedForStatus(err) || errors.Is(err, errOvertaken); !mayPass || refusals == maxAttempts {
				return errors.Join(r.explainRefusal(op, err), r.verdict(nil))
			}
		}
		if err := s.settleAfter(ctx, id); err != nil {
			return errors.Join(waitError(id, err), r.verdict(nil))
		}
		if id != "" {
			r.judge(id, op)
		}
		if len(s.history) != seen {
			refusals = 0
		}
	}
}

// run is one call of Apply.
type run struct {
	*Set
	request Request
	// reviewed is the set as the plan saw it.
	reviewed Inventory

	pending  map[Pair]bool // shown by the plan, and not yet dealt with, well or badly
	prepared map[Pair]int  // how many preparatory operations it has been through
	failed   map[Pair]string
	skipped  []Pair
	stopped  string // why no further operation is to be sent
}

func newRun(s *Set, request Request) (*run, error) {
	reviewed := s.Ledger.Inventory()
	operations, err := Plan(reviewed, request.Goal(reviewed.Fingerprint))
	return &run{
		Set: s, request: request, reviewed: reviewed,
		pending: Touched(operations), prepared: map[Pair]int{}, failed: map[Pair]string{},
	}, err
}

// forgetStrangers keeps the instances that others have added out of the ledger, until a refresh shows them.
func (r *run) forgetStrangers() {
	maps.DeleteFunc(r.Ledger.entries, func(pair Pair, _ entry) bool {
		_, reviewed := r.reviewed.Instances[pair]
		_, wanted := r.request.Instances[pair]
		return !reviewed && !wanted
	})
}

// plan returns the operations that the pending instances still need.
func (r *run) plan() ([]Operation, error) {
	have := r.Ledger.Inventory()
	goal := r.request.Goal(have.Fingerprint)
	if !have.Fingerprint.Equal(r.reviewed.Fingerprint) && !have.Fingerprint.Equal(goal.Fingerprint) {
		return nil, errDeployedElsewhere
	}
	goal.Instances = maps.Clone(goal.Instances)
	maps.DeleteFunc(goal.Instances, func(pair Pair, _ Overrides) bool { return !r.pending[pair] })
	maps.DeleteFunc(have.Instances, func(pair Pair, _ Instance) bool { return !r.pending[pair] })

	operations, err := Plan(have, goal)
	if errors.Is(err, ErrNoInstance) {
		err = errors.New("someone else has deployed or deleted the instances that were to take the new template and variables; make a new plan")
	}
	return operations, err
}

// errOvertaken marks a request that never arrived, and that must be planned again because others have worked on the set since.
var errOvertaken = errors.New("the request was lost, and someone else has started an operation since")

// start sends an operation, and returns its id even if the reply is lost.
func (r *run) start(ctx context.Context, op Operation) (id string, err error) {
	request, err := r.describe(ctx, op)
	if err != nil {
		return "", err
	}
	overtaken := false
	err = r.Client.SendOnce(ctx, rfs.Write{
		Send: func(ctx context.Context) (err error) {
			if overtaken {
				return errOvertaken
			}
			id, err = r.Client.StartOperation(ctx, r.Ref, request)
			return err
		},
		Arrived: func(ctx context.Context) (_ bool, err error) {
			id, overtaken, err = r.findStarted(ctx, request)
			return id != "", err
		},
	})
	if err == nil {
		r.Ledger.record(id, op, r.request.Goal(r.Ledger.content).Fingerprint)
	}
	return id, err
}

func (r *run) describe(ctx context.Context, op Operation) (request rfs.OperationRequest, err error) {
	request = rfs.OperationRequest{Action: op.Action, Preferences: r.request.Preferences}
	if len(request.Preferences.RegionOrder) > 0 {
		request.Preferences.RegionOrder = op.Regions
	}
	if request.Targets, err = r.targets(ctx, op); err != nil {
		return request, err
	}
	if op.Action == rfs.DeploySet {
		request.Payload, err = r.request.Source.Pack(ctx)
	}
	if op.Overrides != nil && (op.Action == rfs.UpdateInstances || len(op.Overrides.values) > 0) {
		inherited, err := content.ParseHeld(r.Metadata.Vars)
		if err != nil {
			return request, err
		}
		maps.DeleteFunc(inherited, func(name string, _ cty.Value) bool { return op.Overrides.digests.certain(name) })
		request.Overrides = &rfs.VarOverrides{VarsBody: op.Overrides.values.Encode(), Inherited: slices.Sorted(maps.Keys(inherited))}
	}
	return request, err
}

// targets names exactly the operation's pairs. A service-managed set must be given units too, and
// reaches only the accounts in them; after a creation it takes only units that a creation named.
// Creating through the root therefore keeps every instance within reach, wherever its account moves.
func (r *run) targets(ctx context.Context, op Operation) (rfs.Targets, error) {
	targets := rfs.Targets{Regions: op.Regions, Accounts: op.Accounts}
	if r.Metadata.PermissionModel != rfs.ServiceManaged {
		return targets, nil
	}
	root, err := r.Client.Session().Organization().Root(ctx)
	targets.Units, targets.Filter = []string{root}, rfs.FilterIntersection
	if op.Action != rfs.CreateInstances && !slices.Contains(r.Metadata.Units, root) {
		targets.Units = r.Metadata.Units
	}
	return targets, err
}

// findStarted looks for the operation of a request whose reply was lost, among those that are new.
func (r *run) findStarted(ctx context.Context, request rfs.OperationRequest) (id string, anyNew bool, err error) {
	for op, err := range r.Client.SetOperations(ctx, r.Ref) {
		if err != nil {
			return "", anyNew, err
		}
		if _, known := r.operation(op.ID); known {
			break
		}
		anyNew = true
		if op.Action != request.Action && op.Action != rfs.DeployInstances {
			continue
		}
		targets, err := r.Client.OperationTargets(ctx, r.Ref, op.ID)
		if err != nil {
			return "", anyNew, err
		}
		if sameItems(targets.Regions, request.Targets.Regions) && sameItems(targets.Accounts, request.Targets.Accounts) {
			return op.ID, anyNew, nil
		}
	}
	return "", anyNew, nil
}

func sameItems(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}
