package rfs

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	// maxSends bounds how often a write is sent when its reply is lost and nothing shows that it arrived.
	maxSends = 4
	// resendDelay is how long a Unique write is given to show before it is sent again.
	resendDelay = 2 * time.Second
	// ArrivalTimeout is how long any other write may be on its way. One that landed after its repeat would run twice.
	ArrivalTimeout = time.Minute
	// VisibilityTimeout is how long something that has happened may still not show.
	VisibilityTimeout = 30 * time.Second
	// ClockSlack allows for times in whole seconds, and for a service whose clock is a little behind ours.
	ClockSlack = 5 * time.Second

	// InterruptGrace is how long work that must not be cut short may go on after Ctrl-C.
	InterruptGrace = 1500 * time.Millisecond
	// replyGrace is how much of that a reply may take. The rest is for looking whether the write has arrived.
	replyGrace = time.Second
)

var (
	// ErrUnconfirmed marks a write whose reply was lost, and whose outcome could not be found out.
	ErrUnconfirmed = errors.New("it is not known whether RFS received the request")
	// ErrMayExist marks a creation that is ErrUnconfirmed.
	ErrMayExist = errors.New("it may have been created all the same")
)

// Write is a request that must take effect at most once.
type Write struct {
	Send func(context.Context) error
	// Arrived looks for the effect of Send. ErrNameTaken and Gone are answers. Any other error is a failure to look.
	Arrived func(context.Context) (bool, error)
	// Unique means that RFS refuses the request for good once it has taken effect.
	Unique bool
}

// SendOnce makes a write at most once, even if replies are lost or ctx ends meanwhile.
func (c *Client) SendOnce(ctx context.Context, write Write) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// Giving up at once would leave an effect that no state knows.
	sending, stopSending := WithGrace(ctx, replyGrace)
	defer stopSending()
	looking, stopLooking := WithGrace(ctx, InterruptGrace)
	defer stopLooking()

	for sends := 1; ; sends++ {
		err := write.Send(sending)
		timeout, inDoubt := write.lookTimeout(err, sends)
		if !inDoubt {
			return err
		}
		arrived, lookErr := c.Within(looking, timeout, write.Arrived)
		_, gone := errors.AsType[Gone](lookErr)
		switch {
		case arrived:
			return nil
		case gone, errors.Is(lookErr, ErrNameTaken):
			return lookErr
		case lookErr != nil:
			return fmt.Errorf("%w\n\nAfter that, %w: %s", err, ErrUnconfirmed, lookErr.Error())
		case sends == maxSends, ctx.Err() != nil, isRefusal(err):
			return err
		}
	}
}

// lookTimeout says whether the write may have arrived although its latest send ended in err, and how long to
// look for it.
func (w Write) lookTimeout(err error, sends int) (timeout time.Duration, inDoubt bool) {
	repeated := sends > 1
	repeatFailed := repeated && errors.Is(err, ErrTransient)
	unanswered := errors.Is(err, ErrReplyLost) || repeatFailed
	switch {
	case unanswered && w.Unique:
		return resendDelay, true
	case unanswered:
		return ArrivalTimeout, true
	case repeated && isRefusal(err):
		return VisibilityTimeout, true // The earlier one has probably arrived after all.
	default:
		return 0, false
	}
}

// isRefusal reports whether RFS refused a write for something that an earlier write may have done.
func isRefusal(err error) bool {
	return !errors.Is(err, ErrTransient) && (errors.Is(err, ErrNameTaken) || RefusedForStatus(err))
}

// CreateOnce is SendOnce for a write that claims a name, and returns the id of what it made.
// find looks for that. It returns no id if nothing shows, and ErrNameTaken if someone else's has the name.
func (c *Client) CreateOnce(
	ctx context.Context, send, find func(context.Context) (id string, err error),
) (string, error) {
	return c.create(ctx, true, send, find)
}

// FindByName returns a find for CreateOnce. read asks for the object that has the name, and identify returns its id
// and whether it is the one that was asked for.
func FindByName[T any](
	read func(context.Context) (T, error), identify func(T) (id string, ours bool),
) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		found, err := read(ctx)
		if err != nil {
			return "", UnlessNotFound(err)
		}
		id, ours := identify(found)
		if !ours {
			return "", ErrNameTaken
		}
		return id, nil
	}
}

// create is CreateOnce for a write that need not be Unique.
func (c *Client) create(
	ctx context.Context, unique bool, send, find func(context.Context) (string, error),
) (string, error) {
	var id string
	err := c.SendOnce(ctx, Write{
		Unique: unique,
		Send: func(ctx context.Context) (err error) {
			id, err = send(ctx)
			return err
		},
		Arrived: func(ctx context.Context) (_ bool, err error) {
			id, err = find(ctx)
			return id != "", err
		},
	})
	switch {
	case errors.Is(err, ErrUnconfirmed):
		return "", fmt.Errorf("%w\n\nSo %w", err, ErrMayExist)
	case err != nil:
		return "", err
	default:
		return id, nil
	}
}

// Within polls check for at most the given time, and reports whether it came true.
// Like Wait, it outlasts transient errors.
func (c *Client) Within(
	ctx context.Context, timeout time.Duration, check func(context.Context) (bool, error),
) (happened bool, err error) {
	start := time.Now()
	// The first look is no poll, and need not queue behind those of other waiters.
	happened, err = check(ctx)
	final := happened || err != nil || timeout == 0
	if final && !errors.Is(err, ErrTransient) {
		return happened, err
	}
	err = c.Wait(ctx, func(ctx context.Context) (done bool, err error) {
		late := time.Since(start) >= timeout
		happened, err = check(ctx)
		return happened || late, err
	})
	return happened && err == nil, err
}

// WithGrace returns a context that ends a moment after ctx does.
func WithGrace(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	late, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return late, func() { stop(); cancel() }
}
