package rollout

import (
	"context"
	"errors"
	"fmt"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// maxAttempts bounds the tries at a write that RFS refuses for no visible reason.
const maxAttempts = 4

// Create makes the set, without instances.
func (s *Set) Create(
	ctx context.Context, permissions rfs.PermissionModel, settings rfs.SetSettings, source Source,
) error {
	payload, err := source.Pack(ctx)
	if err != nil {
		return err
	}
	ref, err := s.Client.CreateStackSet(ctx, s.Ref, permissions, settings, payload)
	if err == nil {
		s.Ref, s.Ledger = ref, NewLedger(source.Fingerprint)
	}
	return err
}

// Configure changes the set's settings, once it is idle, and checks that RFS took them.
func (s *Set) Configure(ctx context.Context, settings rfs.SetSettings) error {
	// Instances that have appeared since the plan stay out of the ledger, or Apply would delete them.
	defer func(planned *Ledger) { s.Ledger = planned }(s.Ledger)
	current := func() rfs.SetSettings { return s.Metadata.Settings(settings.AdministrationAgency) }
	err := s.whenIdle(ctx, func() error {
		if current() == settings {
			return nil
		}
		return s.Client.UpdateStackSet(ctx, s.Ref, current(), settings)
	})
	if err != nil {
		return err
	}
	if err := s.readMetadata(ctx); err != nil {
		return err
	}
	if current() != settings {
		return errors.New("RFS accepted the new settings and kept an old one; " +
			"it may be unable to clear a description, so give another text")
	}
	return nil
}

// Destroy deletes the instances that the ledger knows, and then the set. RFS deletes no set that has an instance,
// so if abandoned ones are left, it returns those and leaves the set. The request has no source and no instances.
func (s *Set) Destroy(ctx context.Context, request Request) (left []Pair, err error) {
	err = s.Apply(ctx, request)
	if err == nil {
		err = s.whenIdle(ctx, func() error {
			if added := sortedPairs(without(s.instances, request.Abandoned)); len(added) > 0 {
				return fmt.Errorf("the instances that the plan showed are deleted, but the stack set was given new "+
					"instances after the plan was made, %s among them; plan again to review their deletion", added[0])
			}
			if left = sortedPairs(s.instances); len(left) > 0 {
				return nil
			}
			return s.Client.DeleteStackSet(ctx, s.Ref)
		})
	}
	// Only the set's own metadata proves that it is gone.
	if errors.Is(err, rfs.ErrNotFound) && errors.Is(s.readMetadata(ctx), rfs.StackSetGone) {
		return nil, nil
	}
	return left, err
}

// whenIdle makes a write that is idempotent, and that RFS refuses while the set is busy.
func (s *Set) whenIdle(ctx context.Context, write func() error) error {
	for attempt := 1; ; attempt++ {
		if err := s.Settle(ctx); err != nil {
			return err
		}
		err := write()
		retryable := rfs.RefusedForStatus(err) || errors.Is(err, rfs.ErrReplyLost)
		if attempt == maxAttempts || !retryable {
			return err
		}
	}
}
