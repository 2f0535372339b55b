// Package deploy changes one stack safely. Decide says what a plan should do, Stack.Plan previews that, and Stack.Apply
// carries it out. Every call that can destroy a resource goes through the gate.
package deploy

import (
	"context"
	"errors"
	"fmt"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// ErrChanged stops a change that was planned against an earlier revision of the stack.
var ErrChanged = errors.New("the stack was changed by someone else since this plan was made, " +
	"so nothing was deployed; make a new plan, with a refresh, and review it")

// Stack is one stack, and the means to change it.
type Stack struct {
	// Client is nil while the provider's settings are unknown, which only Plan can cope with.
	Client *rfs.Client
	Ref    rfs.Ref
	// Bucket takes the templates that do not fit inline.
	Bucket string
	// Warn tells the user something that does not stop the run.
	Warn func(summary, detail string)
	// Progress, if set, is given each event of a deployment while it runs, without secrets. That costs further polls.
	Progress func(rfs.Event)
}

// warn names the stack in the summary's %s, since Terraform folds warnings whose summaries are equal.
func (s *Stack) warn(summary, detail string) {
	s.Warn(fmt.Sprintf(summary, fmt.Sprintf("stack %q", s.Ref.Name)), detail)
}

// Read returns the stack's metadata.
func (s *Stack) Read(ctx context.Context) (*rfs.Stack, error) {
	return s.Client.Stack(ctx, s.Ref)
}

// Settled returns the stack's metadata once it is not busy.
func (s *Stack) Settled(ctx context.Context) (*rfs.Stack, error) {
	for {
		stack, err := s.Read(ctx)
		if err != nil || !stack.Status.Busy() {
			return stack, err
		}
		err = s.Client.WaitForStack(ctx, stack.Ref, func(_ context.Context, now rfs.StackSummary) (bool, error) {
			return !now.Status.Busy(), nil
		})
		if err != nil {
			return nil, err
		}
	}
}

// WaitVisible is Read for a stack that has not been seen since its creation, which RFS may not show at once.
func (s *Stack) WaitVisible(ctx context.Context) (stack *rfs.Stack, err error) {
	shown, err := s.Client.Within(ctx, rfs.VisibilityTimeout, func(ctx context.Context) (_ bool, err error) {
		stack, err = s.Read(ctx)
		return err == nil, rfs.UnlessNotFound(err)
	})
	if !shown && err == nil {
		err = rfs.StackGone
	}
	return stack, err
}

// Resources lists the resources that the stack holds.
func (s *Stack) Resources(ctx context.Context) (resources []rfs.Resource, err error) {
	for resource, err := range s.Client.StackResources(ctx, s.Ref) {
		if err != nil {
			return nil, s.orGone(ctx, err)
		}
		if resource.Status != "DELETION_COMPLETE" {
			resources = append(resources, resource)
		}
	}
	return resources, nil
}

// orGone asks the metadata whether a 404 for some part of the stack means that the stack itself is gone.
func (s *Stack) orGone(ctx context.Context, err error) error {
	if !errors.Is(err, rfs.ErrNotFound) || errors.Is(err, rfs.StackGone) {
		return err
	}
	if _, readErr := s.Read(ctx); readErr != nil {
		return readErr
	}
	return err
}
