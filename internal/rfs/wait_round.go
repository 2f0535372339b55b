package rfs

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"
)

// stackWatch gathers those who want a stack's status into rounds, so that one request serves them all.
type stackWatch struct {
	mu   sync.Mutex
	next *round // still open to join, as it has sent nothing
}

type round struct {
	wanted  map[Ref]bool
	waiters int
	cancel  context.CancelFunc
	due     chan struct{} // gets a value once the pause of any waiter is over

	done  chan struct{} // closed once found and err are set
	found map[Ref]StackSummary
	err   error
}

// joinRound waits for the answer of the next round. A round lasts as long as anyone waits for it.
// It asks after the given pause, or sooner for the sake of others: a request that serves ten waiters may be made ten
// times as often.
func (c *Client) joinRound(ctx context.Context, stack Ref, pause time.Duration) (StackSummary, error) {
	c.watch.mu.Lock()
	r := c.watch.next
	if r == nil {
		roundCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		r = &round{wanted: map[Ref]bool{}, found: map[Ref]StackSummary{}, cancel: cancel}
		r.due, r.done = make(chan struct{}, 1), make(chan struct{})
		c.watch.next = r
		go func() {
			defer close(r.done)
			r.err = c.runRound(roundCtx, r)
		}()
	}
	r.wanted[stack] = true
	r.waiters++
	pause /= time.Duration(r.waiters)
	c.watch.mu.Unlock()
	defer c.watch.leave(r)
	defer time.AfterFunc(pause, r.becomeDue).Stop()

	select {
	case <-r.done:
		if summary, ok := r.found[stack]; ok {
			return summary, nil
		}
		return StackSummary{}, r.err
	case <-ctx.Done():
		return StackSummary{}, ctx.Err()
	}
}

func (r *round) becomeDue() {
	select {
	case r.due <- struct{}{}:
	default:
	}
}

func (w *stackWatch) leave(r *round) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if r.waiters--; r.waiters == 0 {
		r.cancel()
		if w.next == r {
			w.next = nil
		}
	}
}

func (w *stackWatch) closeEntry(r *round) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.next == r {
		w.next = nil
	}
}

// runRound fills r.found. Its error is for those whose stack it did not find.
func (c *Client) runRound(ctx context.Context, r *round) error {
	select {
	case <-r.due:
	case <-ctx.Done():
	}
	err := c.polls.shared(ctx)
	c.watch.closeEntry(r)
	if err != nil {
		return err
	}
	if len(r.wanted) > 1 {
		return c.findInListing(ctx, r)
	}
	for stack := range r.wanted {
		summary, err := c.pollMetadata(ctx, stack)
		if err != nil {
			return err
		}
		r.found[stack] = summary
	}
	return nil
}

func (c *Client) findInListing(ctx context.Context, r *round) error {
	listing := paged(stackSummaryFrom, func(marker *string) (*[]model.Stack, *model.PageInfo, error) {
		if marker != nil {
			if err := c.polls.shared(ctx); err != nil {
				return nil, nil, err
			}
		}
		return c.stackPage(ctx, marker, once)
	})
	for summary, err := range listing {
		if errors.Is(err, ErrTransient) {
			return err
		}
		if err != nil {
			return errUnlistable
		}
		for _, ref := range []Ref{summary.Ref, {Name: summary.Name}} {
			if r.wanted[ref] {
				r.found[ref] = summary
			}
		}
		if len(r.found) == len(r.wanted) {
			return nil
		}
	}
	return errUnlisted
}
