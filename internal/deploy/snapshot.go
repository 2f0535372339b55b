package deploy

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Snapshot is a stack at one moment. Outputs are absent while it is busy.
type Snapshot struct {
	*rfs.Stack
	Outputs []rfs.Output
	// Template is nil if the stack has none, or one that cannot be parsed. TemplateSHA256 is empty only in the first case.
	Template       *template.Template
	TemplateSHA256 string
	// Superseded means that the snapshot follows a deployment of ours, but may show a later one.
	Superseded bool
}

// LacksOutputs reports whether a failure may be why no output is listed: RFS does not document what it lists then.
func (s *Snapshot) LacksOutputs() bool { return s.Status.Failed() && len(s.Outputs) == 0 }

// Inspect reads all that goes with the given metadata, or with newer metadata if the stack changes meanwhile.
func (s *Stack) Inspect(ctx context.Context, stack *rfs.Stack) (*Snapshot, error) {
	for {
		snapshot := &Snapshot{Stack: stack}
		reads, readCtx := errgroup.WithContext(ctx)
		reads.Go(func() (err error) {
			snapshot.Template, snapshot.TemplateSHA256, err = s.Template(readCtx)
			return err
		})
		if stack.Status.Busy() {
			return snapshot, reads.Wait()
		}
		reads.Go(func() (err error) {
			snapshot.Outputs, err = s.Client.StackOutputs(readCtx, s.Ref)
			return err
		})
		if err := reads.Wait(); err != nil {
			return nil, err
		}
		// No outputs is also what a stack answers that has just become busy.
		if len(snapshot.Outputs) > 0 || snapshot.Template != nil && len(snapshot.Template.Outputs()) == 0 {
			return snapshot, nil
		}
		now, err := s.Read(ctx)
		if err != nil || RevisionOf(now) == RevisionOf(stack) {
			return snapshot, err
		}
		stack = now
	}
}

// InspectSettled waits until the stack is not busy, and reads all of it.
func (s *Stack) InspectSettled(ctx context.Context) (*Snapshot, error) {
	for {
		stack, err := s.Settled(ctx)
		if err != nil {
			return nil, err
		}
		snapshot, err := s.Inspect(ctx, stack)
		if err != nil || !snapshot.Status.Busy() {
			return snapshot, err
		}
	}
}

// Template returns the template of the latest deployment and its hash, as Snapshot describes them.
func (s *Stack) Template(ctx context.Context) (*template.Template, string, error) {
	data, err := s.Client.StackTemplate(ctx, s.Ref)
	if errors.Is(err, rfs.ErrNotFound) {
		// Only the metadata may say that the stack itself is gone.
		_, err = s.Read(ctx)
		return nil, "", err
	}
	if errors.Is(err, rfs.ErrNoTemplate) {
		return nil, "", nil
	}
	if err != nil {
		return nil, "", err
	}
	deployed, hash := template.DecodeHeld("the deployed template", data)
	return deployed, hash, nil
}
