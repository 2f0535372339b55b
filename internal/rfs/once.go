package rfs

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	// MaxSends bounds how often a write is sent when its reply is lost and nothing shows that it arrived.
	MaxSends = 4
	// ArrivalPatience is how long such a write is given to show.
	ArrivalPatience = 2 * time.Second
	// VisibilityPatience is how long something that has happened may still not show.
	VisibilityPatience = 30 * time.Second
	// ClockSlack allows for times in whole seconds, and for a service whose clock is a little behind ours.
	ClockSlack = 5 * time.Second

	// InterruptGrace is how long work that must not be cut short may go on after Ctrl-C.
	InterruptGrace = 1500 * time.Millisecond
	// replyGrace leaves part of that for a look, in case the reply does not come.
	replyGrace = time.Second
)

// ErrMayExist marks a creation whose reply was lost, when the time ran out before its outcome was known.
var ErrMayExist = errors.New("it may have been created all the same")

// CreateOnce makes something at most once, even if replies are lost or ctx ends meanwhile, and returns its id.
// find looks for what send made. It returns no id if nothing shows, and ErrNameTaken if someone else's has the name.
func (c *Client) CreateOnce(ctx context.Context, send, find func(context.Context) (id string, err error)) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	// Giving up at once would leave an object that no state knows.
	sending, stopSending := Lingering(ctx, replyGrace)
	defer stopSending()
	looking, stopLooking := Lingering(ctx, InterruptGrace)
	defer stopLooking()

	for sends := 1; ; sends++ {
		id, err := send(sending)
		patience := ArrivalPatience
		switch {
		case sends > 1 && errors.Is(err, ErrNameTaken):
			patience = VisibilityPatience // The earlier one has probably arrived after all.
		case sends > 1 && errors.Is(err, ErrTransient):
		case !errors.Is(err, ErrReplyLost):
			return id, err
		}
		found, lookErr := c.Within(looking, patience, func(ctx context.Context) (_ bool, err error) {
			id, err = find(ctx)
			return id != "", err
		})
		switch {
		case found:
			return id, nil
		case errors.Is(lookErr, ErrNameTaken):
			return "", lookErr
		case lookErr != nil:
			return "", fmt.Errorf("%w\n\nThe request's outcome could not be found out, so %w: %s", err, ErrMayExist, lookErr.Error())
		case sends == MaxSends, ctx.Err() != nil, errors.Is(err, ErrNameTaken):
			return "", err
		}
	}
}

// Within polls check for at most the given time, and reports whether it came true. Like Wait, it outlasts transient errors.
func (c *Client) Within(ctx context.Context, patience time.Duration, check func(context.Context) (bool, error)) (happened bool, err error) {
	start := time.Now()
	// The first look is no poll, and need not queue behind those of other waiters.
	if happened, err = check(ctx); !errors.Is(err, ErrTransient) && (happened || err != nil || patience == 0) {
		return happened, err
	}
	err = c.Wait(ctx, func(ctx context.Context) (done bool, err error) {
		late := time.Since(start) >= patience
		happened, err = check(ctx)
		return happened || late, err
	})
	return happened && err == nil, err
}

// Lingering returns a context that ends a moment after ctx does.
func Lingering(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	late, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return late, func() { stop(); cancel() }
}
