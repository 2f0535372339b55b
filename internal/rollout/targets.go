package rollout

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// Target selects accounts and regions, and says how their instances differ from the set.
type Target struct {
	Regions []string
	// Accounts are listed here, in the file behind AccountsURI, or not at all.
	Accounts    []string
	AccountsURI string
	// Filter says how the listed accounts combine with those in the organizational Units.
	Units  []string
	Filter rfs.AccountFilter
	Spec
}

// TargetError is a fault of one named target.
type TargetError struct {
	Target string
	Err    error
}

func (e *TargetError) Error() string { return fmt.Sprintf("target %q: %v", e.Target, e.Err) }
func (e *TargetError) Unwrap() error { return e.Err }

// Resolve returns the instances that targets ask for, as the organization and the account lists
// stand now. Targets may overlap if their overrides agree. An instance then goes in the earliest of their waves,
// so that a canary need not be taken out of its unit.
func Resolve(ctx context.Context, session *cloud.Session, targets map[string]Target) (map[Pair]Spec, error) {
	organization := session.Organization()
	instances := map[Pair]Spec{}
	selectedBy := map[Pair]string{}
	for _, name := range slices.Sorted(maps.Keys(targets)) {
		target := targets[name]
		accounts, err := target.accounts(ctx, session, organization)
		if err != nil {
			return nil, &TargetError{name, err}
		}
		for _, pair := range (Rectangle{target.Regions, accounts}).Pairs() {
			other, selected := instances[pair]
			if selected && !maps.Equal(other.Overrides.digests, target.Overrides.digests) {
				earlier := selectedBy[pair]
				err := fmt.Errorf("it selects %s, as the target %q does, but with other variables", pair, earlier)
				return nil, &TargetError{name, err}
			}
			if !selected || target.Wave < other.Wave {
				instances[pair], selectedBy[pair] = target.Spec, name
			}
		}
	}
	return instances, nil
}

func (t Target) accounts(
	ctx context.Context, session *cloud.Session, organization *cloud.Organization,
) ([]string, error) {
	listed := t.Accounts
	if t.AccountsURI != "" {
		data, err := session.Download(ctx, t.AccountsURI, MaxAccountListSize)
		if err == nil {
			listed, err = ParseAccounts(data)
		}
		if err != nil {
			return nil, fmt.Errorf("reading its list of accounts: %w", err)
		}
	}
	if len(t.Units) == 0 {
		return listed, nil
	}

	members := map[string]bool{}
	for _, unit := range t.Units {
		accounts, err := organization.Accounts(ctx, unit)
		if err != nil {
			return nil, err
		}
		for _, account := range accounts {
			members[account] = true
		}
	}
	selected := members
	if t.Filter == rfs.FilterIntersection {
		selected = map[string]bool{}
	}
	for _, account := range listed {
		switch {
		case t.Filter == rfs.FilterDifference:
			delete(selected, account)
		case t.Filter == rfs.FilterUnion || members[account]:
			selected[account] = true
		}
	}

	// RFS never deploys to the management account, wherever it sits.
	management, err := organization.ManagementAccount(ctx)
	if err != nil {
		return nil, err
	}
	delete(selected, management)
	return slices.Sorted(maps.Keys(selected)), nil
}
