package rfs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/time/rate"
)

const (
	// pollGap keeps a project within four polls a second, even when the network bunches them a little.
	pollGap = 260 * time.Millisecond
	// maxOverrun is the share of its length by which a long wait may overrun.
	maxOverrun = 0.0125
	maxPause   = 15 * time.Second
)

// pauseAfter is the time between two polls of a wait that has lasted this long, unless the budget makes it more.
// RFS does not document how many requests it allows, so a deployment of 30 seconds is to take 45 at most.
func pauseAfter(waited time.Duration) time.Duration {
	switch {
	case waited < time.Second:
		return 0
	case waited < 4*time.Second:
		return 450 * time.Millisecond
	case waited >= 21*time.Second && waited < 29*time.Second:
		return 3 * time.Second // This makes up for the quick polls at the start.
	default:
		return min(max(time.Duration(float64(waited)*maxOverrun), 950*time.Millisecond), maxPause)
	}
}

// A pollBudget hands out the polls of one project.
type pollBudget struct {
	limiter *rate.Limiter
	// single is held by the one lone poll that has booked a slot, so that a crowd of them cannot hold up the listing
	// that serves every stack.
	single chan struct{}
	// spare passes a slot on from a poll that ended its wait. That request fetched a result, which is needed once in
	// any case, so a crowd of finished waits need not drain at the pace of the budget.
	spare chan struct{}
}

func newPollBudget() pollBudget {
	return pollBudget{
		limiter: rate.NewLimiter(rate.Every(pollGap), 1), single: make(chan struct{}, 1), spare: make(chan struct{}),
	}
}

// shared waits for the next slot.
func (b pollBudget) shared(ctx context.Context) error { return b.await(ctx, nil) }

func (b pollBudget) await(ctx context.Context, spare <-chan struct{}) error {
	slot := b.limiter.Reserve()
	select {
	case <-time.After(slot.Delay()):
		return ctx.Err()
	case <-spare:
	case <-ctx.Done():
	}
	slot.Cancel()
	return ctx.Err()
}

// passOn gives a slot to the next lone poll, if one is waiting.
func (b pollBudget) passOn() {
	select {
	case b.spare <- struct{}{}:
	default:
	}
}

// alone waits for a slot behind the other polls that serve one waiter.
func (b pollBudget) alone(ctx context.Context) error {
	select {
	case b.single <- struct{}{}:
		defer func() { <-b.single }()
		return b.await(ctx, b.spare)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (b pollBudget) aloneAfter(ctx context.Context, pause time.Duration) error {
	if err := Pause(ctx, pause); err != nil {
		return err
	}
	return b.alone(ctx)
}

// Wait calls check until it is done, fails for good, or ctx ends.
// Each check but the last is one poll of the project's budget.
func (c *Client) Wait(ctx context.Context, check func(context.Context) (done bool, err error)) error {
	return repeat(ctx, func(pause time.Duration) (bool, error) {
		if err := c.polls.aloneAfter(ctx, pause); err != nil {
			return false, err
		}
		done, err := check(ctx)
		if done && err == nil {
			c.polls.passOn()
		}
		return done, err
	})
}

// AwaitTurn takes one poll from the project's budget, for a further request that a waiter makes again and again.
func (c *Client) AwaitTurn(ctx context.Context) error { return c.polls.alone(ctx) }

// repeat runs poll, which waits out the pause and for its own slot, less and less often. It outlasts transient errors.
func repeat(ctx context.Context, poll func(pause time.Duration) (done bool, err error)) error {
	var failure error // of the last poll that ran to its end
	for start := time.Now(); ; {
		done, err := poll(pauseAfter(time.Since(start)))
		switch {
		case err == nil && done:
			return nil
		case ctx.Err() != nil:
		case err == nil || errors.Is(err, ErrTransient):
			failure = err
		default:
			return err
		}
		if err := ctx.Err(); err != nil {
			if failure != nil {
				return fmt.Errorf("%w; the last check failed: %s", err, failure.Error())
			}
			return err
		}
	}
}

// Pause waits for the given time, or until ctx ends.
func Pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
