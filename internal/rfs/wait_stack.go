package rfs

import (
	"context"
	"errors"
	"fmt"
	"time"
)

var (
	errUnlisted   = errors.New("the listing does not show the stack")
	errUnlistable = errors.New("the stacks cannot be listed")
)

// confirmTimeout is how long a waiter queues for a poll of its own before it tries the listing again.
const confirmTimeout = time.Second

// WaitForStack shows check the stack until check is done. It returns StackGone once the stack is gone.
// Every summary comes from a request that began after the last check, or after the start of the wait.
func (c *Client) WaitForStack(
	ctx context.Context, stack Ref, check func(context.Context, StackSummary) (done bool, err error),
) error {
	waiter := stackWaiter{client: c, stack: stack}
	var last StackStatus
	err := repeat(ctx, func(pause time.Duration) (bool, error) {
		summary, err := waiter.look(ctx, pause)
		switch {
		case errors.Is(err, errUnlisted):
			return false, nil
		case err != nil:
			return false, err
		}
		last = summary.Status
		return check(ctx, summary)
	})
	if err != nil && ctx.Err() != nil && last != "" {
		return fmt.Errorf("stack %q was last seen %s: %w", stack.Name, last, err)
	}
	return err
}

// A stackWaiter learns a stack's status from the shared rounds, and from its metadata where a listing falls short.
type stackWaiter struct {
	client *Client
	stack  Ref
	missed bool // by the last listing
	alone  bool // for good, as a policy may allow reading a stack and not listing them
}

// look returns errUnlisted if it has no news.
func (w *stackWaiter) look(ctx context.Context, pause time.Duration) (StackSummary, error) {
	if w.alone {
		if err := w.client.polls.aloneAfter(ctx, pause); err != nil {
			return StackSummary{}, err
		}
		return w.client.pollMetadata(ctx, w.stack)
	}
	summary, err := w.client.joinRound(ctx, w.stack, pause)
	switch {
	case errors.Is(err, errUnlistable):
		w.alone = true
		return w.look(ctx, 0)
	case errors.Is(err, errUnlisted):
		return w.confirm(ctx)
	case err == nil:
		w.missed = false
	}
	return summary, err
}

// confirm asks for the metadata, since only that can say that a stack is gone. The first time is how a wait for a
// deletion ends, so it is an ordinary call. After that the listing is just behind, and asking is a poll like any other.
func (w *stackWaiter) confirm(ctx context.Context) (StackSummary, error) {
	if w.missed {
		queueing, cancel := context.WithTimeout(ctx, confirmTimeout)
		defer cancel()
		if w.client.polls.alone(queueing) != nil {
			return StackSummary{}, errUnlisted
		}
	}
	w.missed = true
	return w.client.pollMetadata(ctx, w.stack)
}

func (c *Client) pollMetadata(ctx context.Context, stack Ref) (StackSummary, error) {
	metadata, err := c.stack(ctx, stack, once)
	return value(metadata).StackSummary, err
}
