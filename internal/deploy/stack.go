// Package deploy changes one stack safely: it previews, protects, applies, recovers and tidies.
// It serves the stack, the execution plan and the actions, and loads the content that all of them send.
package deploy

import (
	"context"
	"errors"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// ErrChanged stops a change that was planned against an earlier revision of the stack.
var ErrChanged = errors.New("the stack was changed by someone else since this plan was made, so nothing was deployed; " +
	"make a new plan, with a refresh, and review it")

// Stack is one stack, and the means to change it.
type Stack struct {
	Client *rfs.Client
	Ref    rfs.Ref
	// Bucket takes the templates that do not fit inline.
	Bucket string
	// Progress, if set, is given each event of a deployment while it runs, without secrets. That costs further polls.
	Progress func(rfs.Event)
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
