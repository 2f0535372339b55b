package deploy

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

var (
	// ErrDeletionProtected refuses to delete a stack whose deletion protection is on.
	ErrDeletionProtected = errors.New("the stack has deletion protection; " +
		"to delete it, first apply enable_deletion_protection = false")
	// ErrWorthKeeping refuses to replace a tainted stack that holds something of value.
	ErrWorthKeeping = errors.New("the stack is tainted, but replacing it would lose resources")

	errChangedBeforeDeletion = errors.New("the stack was changed by someone else since this plan was made, " +
		"so nothing was deleted; make a new plan, with a refresh, and review it")
)

// Deletion is what the plan of a deletion has seen. Terraform hands it on to the apply in private state.
type Deletion struct {
	// Revision is zero if the stack was not seen, or was busy.
	Revision Revision `json:"revision,omitzero"`
	// Shown holds the keys of the resources that the plan has named.
	Shown     []resourceKey `json:"shown,omitempty"`
	Protected Protected     `json:"protected,omitempty"`
	// InChanges means that the plan of a successor has named the resources in its changes, which the apply must repeat.
	InChanges bool `json:"in_changes,omitempty"`
	// Tainted means that nobody asked for the deletion: Terraform starts again after a creation that it saw fail.
	Tainted bool `json:"tainted,omitempty"`
}

// Changes lists the resources that the plan has named. It is nil if there are none.
func (d Deletion) Changes() (changes Changes) {
	for _, key := range d.Shown {
		changes = append(changes, ResourceChange{Address: key.Address, Action: Delete, ID: key.ID})
	}
	return changes
}

// Delete deletes the stack and waits until it is gone. It returns rfs.StackGone, as success, once it is.
func (s *Stack) Delete(ctx context.Context, planned Deletion, safeguards Safeguards) error {
	before, found, err := s.settledForDeletion(ctx, safeguards, planned.Protected)
	if err != nil {
		return err
	}
	found.shown = planned.Shown
	if err := s.checkDeletable(ctx, before, found.asShown(), safeguards.Retain, planned.Tainted); err != nil {
		return err
	}
	changedSincePlan := planned.Revision.known() && planned.Revision != RevisionOf(before)
	// The gate's refusal says more, so it comes first.
	if changedSincePlan && found.check() == nil {
		return errChangedBeforeDeletion
	}
	if err = s.deleteFrom(ctx, before, found, safeguards.Retain); errors.Is(err, ErrChanged) {
		return errChangedBeforeDeletion
	}
	return err
}

// settledForDeletion waits until the stack is not busy, and returns it with the evidence for its deletion.
func (s *Stack) settledForDeletion(
	ctx context.Context, safeguards Safeguards, protected Protected,
) (*rfs.Stack, evidence, error) {
	for {
		live, found, err := s.deletionEvidence(ctx, safeguards, protected)
		if err != nil || !live.Status.Busy() {
			return live, found, err
		}
		if _, err := s.Settled(ctx); err != nil {
			return nil, found, err
		}
	}
}

// deletionEvidence reads the stack and what would go with it, side by side. The caller adds what the plan showed.
func (s *Stack) deletionEvidence(
	ctx context.Context, safeguards Safeguards, protected Protected,
) (*rfs.Stack, evidence, error) {
	found := evidence{deletion: true, waived: safeguards.Waived}
	var listing sync.WaitGroup
	listing.Go(func() {
		if safeguards.Retain {
			found.effect = Changes{}
			return
		}
		resources, protector, err := s.resourcesAtStake(ctx, safeguards.Protection, protected)
		found.protector, found.unknownBecause = protector, err
		if err == nil {
			found.effect = deletionOf(resources)
		}
	})
	live, err := s.Read(ctx)
	listing.Wait()
	return live, found, err
}

// resourcesAtStake also says which are protected. It reads the template's moves only if a pattern matches none.
func (s *Stack) resourcesAtStake(
	ctx context.Context, protection Protection, protected Protected,
) ([]rfs.Resource, protector, error) {
	resources, err := s.Resources(ctx)
	withoutMoves := protection.protector(protected, resources, nil)
	if err != nil || withoutMoves.protected.covers(protection) {
		return resources, withoutMoves, err
	}
	deployed, _, err := s.Template(ctx)
	return resources, protection.protector(protected, resources, movesOf(deployed)), err
}

// checkDeletable refuses a deletion that must not happen, whatever the plan has shown.
func (s *Stack) checkDeletable(ctx context.Context, live *rfs.Stack, found evidence, retain, tainted bool) error {
	if err := found.check(); err != nil {
		return err
	}
	switch {
	case live.Settings.DeletionProtection:
		return ErrDeletionProtected
	case !tainted:
		return nil
	case live.Status == rfs.DeploymentComplete:
		return fmt.Errorf("%w: its deployment has turned out well", ErrWorthKeeping)
	}
	deployed, _, err := s.Template(ctx)
	if deployed != nil && deployed.HasImports() && !retain {
		return fmt.Errorf("%w: its template has import blocks, so it may hold resources that it did not create",
			ErrWorthKeeping)
	}
	return err
}

func (s *Stack) deleteFrom(ctx context.Context, before *rfs.Stack, found evidence, retain bool) error {
	// A deletion has no id. From a failed status, only new events can show that it has run and failed as well.
	var earlier []rfs.Event
	if before.Status.Failed() {
		var err error
		if earlier, err = s.eventsSince(ctx, before.UpdatedAt); err != nil {
			return s.orGone(ctx, err)
		}
	}
	if _, err := s.gate(ctx, before, call{operation: deleteStack, retain: retain}, found); err != nil {
		return err
	}
	return s.awaitDeletion(ctx, before, earlier)
}

// awaitDeletion returns rfs.StackGone, or why the stack is still there. earlier are the events of the last failure.
func (s *Stack) awaitDeletion(ctx context.Context, before *rfs.Stack, earlier []rfs.Event) error {
	var failure Failure
	var begun bool
	mayAsk := s.extraPolls()
	err := s.Client.WaitForStack(ctx, s.Ref, func(ctx context.Context, now rfs.StackSummary) (bool, error) {
		begun = begun || now.Status != before.Status
		switch {
		case now.Status.Busy():
			return false, nil
		case !now.Status.Failed() && !begun:
			return false, nil // The status is left over from the last run.
		case !now.Status.Failed():
			return false, ErrChanged // The run that was taken for ours, after a lost reply, was someone else's.
		case !begun:
			if ask, err := mayAsk(ctx); !ask {
				return false, err
			}
		}
		events, err := s.eventsSince(ctx, before.UpdatedAt)
		newEvents := events[min(len(earlier), len(events)):]
		failure = Failure{Status: now.Status, Message: now.StatusMessage, Events: newEvents}
		// The status was read before these events, so it takes another look to be sure of it.
		ended := begun
		begun = begun || len(failure.Events) > 1
		return ended && err == nil, err
	})
	if err != nil {
		return s.orGone(ctx, err)
	}
	deployed, _, _ := s.Template(ctx) // Without it, every variable counts as secret.
	failure.redactor = content.NewRedactor(deployed, before.Vars)
	return &failure
}
