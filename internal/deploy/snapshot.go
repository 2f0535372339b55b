package deploy

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Snapshot is a stack at one moment. Outputs are absent while it is busy.
type Snapshot struct {
	*rfs.Stack
	Outputs []rfs.Output
	// Template is nil if there is none, or one that cannot be parsed. TemplateSHA256 is empty only in the first case.
	Template       *template.Template
	TemplateSHA256 string
	// Superseded means that the snapshot follows a deployment of ours, but may show a later one.
	Superseded bool
}

// Held is the stack's content.
func (s *Snapshot) Held() content.Held {
	return content.Held{Template: s.Template, TemplateSHA256: s.TemplateSHA256, Vars: s.Vars, Failed: s.Status.Failed()}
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
			return snapshot, s.orGone(ctx, reads.Wait())
		}
		reads.Go(func() (err error) {
			snapshot.Outputs, err = s.Client.StackOutputs(readCtx, s.Ref)
			return err
		})
		if err := reads.Wait(); err != nil {
			return nil, s.orGone(ctx, err)
		}
		// No outputs is also what a stack answers that has just become busy.
		declaresNone := snapshot.Template != nil && len(snapshot.Template.Outputs()) == 0
		if len(snapshot.Outputs) > 0 || declaresNone {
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
	// RFS documents a code for a stack without a template, but any 404 may mean that, unless it is deployed.
	if errors.Is(err, rfs.ErrNotFound) {
		if live, readErr := s.Read(ctx); readErr != nil || live.Status != rfs.DeploymentComplete {
			return nil, "", readErr
		}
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
