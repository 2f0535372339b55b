package rollout

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

const (
	// maxAttempts bounds the tries at a write that RFS refuses for no visible reason, or never receives.
	maxAttempts = 4
	// patience is how long a write whose reply was lost is given to show its effect.
	patience = 2 * time.Second
	// clockSkew is the most that the gateway lets our clock differ from its own.
	clockSkew = 15 * time.Minute
)

// Create makes the set, without instances. If the reply is lost, it adopts a set of that name only
// if that is what the request would have made.
func (s *Set) Create(ctx context.Context, permissions rfs.PermissionModel, settings rfs.SetSettings, source Source) error {
	content, err := source.Pack(ctx)
	if err != nil {
		return err
	}
	start := time.Now()
	var lost error
	for attempt := 1; ; attempt++ {
		ref, err := s.Client.CreateStackSet(ctx, s.Ref, permissions, settings, content)
		if errors.Is(err, rfs.ErrReplyLost) {
			lost = err
		}
		if errors.Is(err, rfs.ErrReplyLost) || lost != nil && errors.Is(err, rfs.ErrNameTaken) {
			ref, err = s.findCreated(ctx, permissions, settings, start)
			if errors.Is(err, rfs.ErrNotFound) {
				// A request that is only slow does no harm: the name lets one of the two through.
				if err = lost; attempt < maxAttempts && ctx.Err() == nil {
					continue
				}
			}
		}
		if err == nil {
			s.Ref, s.Ledger = ref, NewLedger(source.Content)
		}
		return err
	}
}

// findCreated goes on for a moment after an interruption, so that the set is not left an orphan.
func (s *Set) findCreated(ctx context.Context, permissions rfs.PermissionModel, settings rfs.SetSettings, since time.Time) (rfs.SetRef, error) {
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
	}
	found := &Set{Client: s.Client, Ref: s.Ref}
	if err := found.readMetadata(ctx); err != nil {
		return s.Ref, err
	}
	if err := found.readHistory(ctx); err != nil {
		return s.Ref, err
	}
	set := found.Metadata
	if len(found.history) > 0 || set.PermissionModel != permissions || set.Settings(settings.AdministrationAgency) != settings || set.CreatedAt.Before(since.Add(-clockSkew)) {
		return s.Ref, fmt.Errorf("another stack set is called %q: %w", s.Ref.Name, rfs.ErrNameTaken)
	}
	return found.Ref, nil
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
	if err == nil {
		err = s.readMetadata(ctx)
	}
	if err == nil && current() != settings {
		err = errors.New("RFS accepted the new settings and kept an old one; it may be unable to clear a description, so give another text")
	}
	return err
}

// Destroy deletes the instances that the ledger knows, and then the set.
func (s *Set) Destroy(ctx context.Context, preferences rfs.Preferences) error {
	err := s.Apply(ctx, Request{Preferences: preferences})
	if err == nil {
		err = s.whenIdle(ctx, func() error {
			if len(s.instances) > 0 {
				return fmt.Errorf("the stack set was given new instances after the plan was made, %s among them; plan again to review their deletion", sortedPairs(s.instances)[0])
			}
			return s.Client.DeleteStackSet(ctx, s.Ref)
		})
	}
	// Only the set's own metadata proves that it is gone.
	if errors.Is(err, rfs.ErrNotFound) && errors.Is(s.readMetadata(ctx), rfs.ErrNotFound) {
		return nil
	}
	return withoutNotFound(err)
}

// whenIdle makes a write that is harmless to repeat, and that RFS refuses while the set is busy.
func (s *Set) whenIdle(ctx context.Context, write func() error) error {
	for attempt := 1; ; attempt++ {
		if err := s.Settle(ctx); err != nil {
			return err
		}
		err := write()
		if attempt == maxAttempts || !mayBeBusy(err) && !errors.Is(err, rfs.ErrReplyLost) {
			return err
		}
	}
}

// mayBeBusy reports a refusal that may pass. RFS answers 403 for a busy set as for missing rights.
func mayBeBusy(err error) bool {
	return errors.Is(err, rfs.ErrBusy) || errors.Is(err, rfs.ErrForbidden) && !errors.Is(err, rfs.ErrDenied)
}
