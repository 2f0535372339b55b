package deploy

import (
	"context"
	"errors"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

const (
	// maxSends bounds how often a write is sent again when its reply was lost and nothing shows that it arrived.
	maxSends = 4
	// arrivalPatience is how long such a write is given to show.
	arrivalPatience = 2 * time.Second
	// visibilityPatience is how long something that has happened may still not show.
	visibilityPatience = 30 * time.Second
	// clockSlack allows for whole seconds, and for a service whose clock is a little behind ours.
	clockSlack = 5 * time.Second
)

// Create makes the stack named s.Ref.Name, empty, so that it can be recognised if the reply is lost.
// It sets s.Ref.ID as soon as the stack exists, even if it goes on to fail.
func (s *Stack) Create(ctx context.Context, settings rfs.StackSettings) (stack *rfs.Stack, err error) {
	find := func(ctx context.Context) (ref rfs.Ref, err error) {
		if stack, err = s.Read(ctx); err != nil {
			return rfs.Ref{}, err
		}
		return stack.Ref, nil
	}
	ref, err := claim(ctx, s.Client, creation{
		send: func(ctx context.Context) (rfs.Ref, error) { return s.Client.CreateStack(ctx, s.Ref.Name, settings) },
		find: find,
		isOurs: func(since time.Time) bool {
			return stack.Status == rfs.CreationComplete && SameSettings(stack.Settings, settings) && stack.CreatedAt.After(since)
		},
	})
	if err != nil {
		return nil, err
	}
	s.Ref = ref
	if ref, err = lookFor(ctx, s.Client, visibilityPatience, find); err == nil && ref.ID == "" {
		err = errors.New("RFS created the stack, but does not show it")
	}
	return stack, err
}

// creation makes a named object.
type creation struct {
	send func(context.Context) (rfs.Ref, error)
	// find reads whatever has the name, and isOurs judges what it last found.
	find   func(context.Context) (rfs.Ref, error)
	isOurs func(since time.Time) bool
}

// claim creates an object exactly once, even if replies are lost.
func claim(ctx context.Context, client *rfs.Client, object creation) (rfs.Ref, error) {
	if err := ctx.Err(); err != nil {
		return rfs.Ref{}, err
	}
	// Giving up on the reply would leave an object that no state knows.
	ctx, cancel := lingering(ctx)
	defer cancel()

	since := time.Now().Add(-clockSlack)
	for sends := 1; ; sends++ {
		ref, err := object.send(ctx)
		patience := arrivalPatience
		switch {
		case sends > 1 && errors.Is(err, rfs.ErrNameTaken):
			patience = visibilityPatience
		case !errors.Is(err, rfs.ErrReplyLost):
			return ref, err
		}
		found, lookErr := lookFor(ctx, client, patience, object.find)
		switch {
		case lookErr != nil, found.ID == "" && sends == maxSends:
			return rfs.Ref{}, errors.Join(err, lookErr)
		case found.ID == "":
		case object.isOurs(since):
			return found, nil
		default:
			return rfs.Ref{}, rfs.ErrNameTaken
		}
	}
}

// lookFor returns what find finds, or nothing if it stays absent for the given time.
func lookFor(ctx context.Context, client *rfs.Client, patience time.Duration, find func(context.Context) (rfs.Ref, error)) (found rfs.Ref, err error) {
	look := func(ctx context.Context) (done bool, err error) {
		if found, err = find(ctx); errors.Is(err, rfs.ErrNotFound) {
			return false, nil
		}
		return err == nil, err
	}
	// The first look is no poll, and need not queue behind other stacks' polls.
	if done, err := look(ctx); done || err != nil && !errors.Is(err, rfs.ErrTransient) {
		return found, err
	}
	_, err = within(ctx, client, patience, look)
	return found, err
}
