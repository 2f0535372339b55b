package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// Deletion says how a stack is deleted.
type Deletion struct {
	Guard Guard `json:"guard,omitempty"`
	// Retain keeps the stack's resources.
	Retain bool `json:"retain,omitempty"`
	// Tainted means that nobody asked for the deletion: Terraform wants to start again after a creation that it saw fail.
	Tainted bool `json:"-"`
}

var (
	// ErrDeletionProtected refuses to delete a stack whose deletion protection is on.
	ErrDeletionProtected = errors.New("the stack has deletion protection; to delete it, first apply enable_deletion_protection = false")
	// ErrWorthKeeping refuses to replace a tainted stack that holds something of value.
	ErrWorthKeeping = errors.New("the stack is tainted, but replacing it would lose resources")
)

// CheckDeletion refuses a deletion that must not happen.
func (s *Stack) CheckDeletion(ctx context.Context, stack *rfs.Stack, deletion Deletion) error {
	if len(deletion.Guard) > 0 && !deletion.Retain {
		resources, err := s.Resources(ctx)
		if err != nil {
			return fmt.Errorf("checking protected_resources: %w", err)
		}
		if err := deletion.Guard.checkDeletion(resources, inputTextsOf(heldValues(stack.Vars))); err != nil {
			return err
		}
	}
	if stack.Settings.DeletionProtection {
		return ErrDeletionProtected
	}
	if !deletion.Tainted {
		return nil
	}
	if stack.Status == rfs.DeploymentComplete {
		return fmt.Errorf("%w: its deployment has turned out well", ErrWorthKeeping)
	}
	deployed, _, err := s.Template(ctx)
	if deployed != nil && deployed.HasImports() && !deletion.Retain {
		return fmt.Errorf("%w: its template has import blocks, so it may hold resources that it did not create", ErrWorthKeeping)
	}
	return err
}

// Resources lists the resources that the stack holds.
func (s *Stack) Resources(ctx context.Context) ([]rfs.Resource, error) {
	resources, err := rfs.Collect(s.Client.StackResources(ctx, s.Ref))
	return slices.DeleteFunc(resources, func(resource rfs.Resource) bool { return resource.Status == "DELETION_COMPLETE" }), err
}

// Delete deletes the stack and waits until it is gone. It returns rfs.ErrNotFound, as success, once it is.
func (s *Stack) Delete(ctx context.Context, deletion Deletion) error {
	for {
		before, err := s.Settled(ctx)
		if err != nil {
			return err
		}
		if err := s.CheckDeletion(ctx, before, deletion); err != nil {
			return err
		}
		// If someone else got in between, wait for them and check again.
		if err := s.deleteFrom(ctx, before, deletion.Retain); !errors.Is(err, ErrChanged) {
			return err
		}
	}
}

func (s *Stack) deleteFrom(ctx context.Context, before *rfs.Stack, retain bool) error {
	// A deletion has no id. From a failed status, only new events can show that it has run and failed as well.
	var earlier []rfs.Event
	var err error
	if before.Status.Failed() {
		if earlier, err = s.eventsSince(ctx, before.UpdatedAt); err != nil {
			return err
		}
	}
	if err := s.sendOnce(ctx, before, func() error { return s.Client.DeleteStack(ctx, s.Ref, retain) }); err != nil {
		return err
	}

	failure, begun, mayAsk := &Failure{}, false, s.extraPolls()
	err = s.Client.WaitForStack(ctx, s.Ref, func(ctx context.Context, now rfs.StackSummary) (bool, error) {
		begun = begun || now.Status != before.Status
		switch {
		case now.Status.Busy(), !now.Status.Failed() && !begun:
			return false, nil
		case !now.Status.Failed():
			return false, ErrChanged // The run that was taken for ours, after a lost reply, was someone else's.
		case !begun:
			if ask, err := mayAsk(ctx); !ask {
				return false, err
			}
		}
		events, err := s.eventsSince(ctx, before.UpdatedAt)
		*failure = Failure{Status: now.Status, Message: now.StatusMessage, Events: events[min(len(earlier), len(events)):]}
		// The status was read before these events, so it takes another look to be sure of it.
		ended := begun
		begun = begun || len(failure.Events) > 1
		return ended && err == nil, err
	})
	if err != nil {
		return err
	}
	deployed, _, _ := s.Template(ctx) // Without it, every variable counts as secret.
	return RedactorFor(deployed, before.Vars).Error(failure)
}
