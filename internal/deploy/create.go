package deploy

import (
	"context"
	"errors"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// Create makes the stack named s.Ref.Name, empty, so that it can be recognised if the reply is lost.
// It sets s.Ref.ID as soon as the stack exists, even if it goes on to fail.
func (s *Stack) Create(ctx context.Context, settings rfs.StackSettings) (stack *rfs.Stack, err error) {
	since := time.Now().Add(-rfs.ClockSlack)
	send := func(ctx context.Context) (string, error) {
		ref, err := s.Client.CreateStack(ctx, s.Ref.Name, settings)
		return ref.ID, err
	}
	find := func(ctx context.Context) (string, error) {
		found, err := s.Read(ctx)
		switch {
		case err != nil:
			return "", rfs.UnlessNotFound(err)
		case found.Status == rfs.CreationComplete && SameSettings(found.Settings, settings) && found.CreatedAt.After(since):
			return found.ID, nil
		default:
			return "", rfs.ErrNameTaken
		}
	}
	if s.Ref.ID, err = s.Client.CreateOnce(ctx, send, find); err != nil {
		return nil, err
	}
	if stack, err = s.Appeared(ctx); errors.Is(err, rfs.ErrNotFound) {
		err = errors.New("RFS created the stack, but does not show it")
	}
	return stack, err
}

// Appeared is Read for a stack that has not been seen since its creation, which RFS may not show at once.
func (s *Stack) Appeared(ctx context.Context) (stack *rfs.Stack, err error) {
	shown, err := s.Client.Within(ctx, rfs.VisibilityPatience, func(ctx context.Context) (_ bool, err error) {
		stack, err = s.Read(ctx)
		return err == nil, rfs.UnlessNotFound(err)
	})
	if !shown && err == nil {
		err = rfs.ErrNotFound
	}
	return stack, err
}
