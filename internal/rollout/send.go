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

// errOvertaken marks a request that never arrived, and must be planned again since others have worked on the set.
var errOvertaken = errors.New("the request was lost, and someone else has started an operation since")

// start sends an operation, and returns its id even if the reply is lost.
func (r *run) start(ctx context.Context, op Operation) (id string, err error) {
	request, err := r.buildRequest(ctx, op)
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
		r.expected.content = r.Ledger.content
		for _, pair := range op.Pairs() {
			r.expected.entries[pair] = r.Ledger.entries[pair]
		}
	}
	return id, err
}

func (r *run) buildRequest(ctx context.Context, op Operation) (request rfs.OperationRequest, err error) {
	request = rfs.OperationRequest{Action: op.Action, Preferences: r.request.Preferences}
	if len(request.Preferences.RegionOrder) > 0 {
		request.Preferences.RegionOrder = op.Regions
	}
	if request.Targets, err = r.targets(ctx, op); err != nil {
		return request, err
	}
	switch {
	case op.Action == rfs.DeploySet:
		request.Payload, err = r.payload(ctx, op)
	case op.sendsOverrides():
		request.Overrides, err = r.varOverrides(*op.Overrides)
	}
	return request, err
}

// sendsOverrides is true of an update even if it has none, since that is how they are cleared.
func (op Operation) sendsOverrides() bool {
	if op.Overrides == nil {
		return false
	}
	return op.Action == rfs.UpdateInstances || len(op.Overrides.values) > 0
}

func (r *run) payload(ctx context.Context, op Operation) (rfs.Payload, error) {
	if op.Interim == nil {
		return r.request.Source.Pack(ctx)
	}
	source, err := r.interimSource(ctx, r.request, op, r.values)
	if err != nil {
		return rfs.Payload{}, err
	}
	if op.Restates {
		// A failure may quote old values that the caller does not know.
		old := content.NewRedactor(r.Template, rfs.Vars{Body: source.Values.Encode()})
		r.request.Redactor = r.request.Redactor.And(old)
	}
	return source.Pack(ctx)
}

func (r *run) varOverrides(overrides Overrides) (*rfs.VarOverrides, error) {
	inherited, err := content.ParseHeld(r.Metadata.Vars)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(inherited, func(name string, _ cty.Value) bool { return overrides.digests.certain(name) })
	return &rfs.VarOverrides{VarsBody: overrides.values.Encode(), Inherited: slices.Sorted(maps.Keys(inherited))}, nil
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
	if err != nil {
		return rfs.Targets{}, err
	}
	targets.Units, targets.Filter = []string{root}, rfs.FilterIntersection
	if op.Action != rfs.CreateInstances && !slices.Contains(r.Metadata.Units, root) {
		targets.Units = r.Metadata.Units
	}
	return targets, nil
}

// findStarted looks for the operation of a request whose reply was lost, among those that are new.
func (r *run) findStarted(ctx context.Context, request rfs.OperationRequest) (id string, anyNew bool, err error) {
	for op, err := range r.Client.RecentSetOperations(ctx, r.Ref) {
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
		sent := request.Targets
		if sameItems(targets.Regions, sent.Regions) && sameItems(targets.Accounts, sent.Accounts) {
			return op.ID, anyNew, nil
		}
	}
	return "", anyNew, nil
}

func sameItems(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}
