package cloud

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"
)

const (
	minGap   = 40 * time.Millisecond
	maxGap   = 20 * time.Second
	slowDown = 1.3
	speedUp  = 0.6
)

// A lane is the requests that are likely to share a rate limit.
type lane struct {
	service Service
	region  string
	write   bool
}

// A pacer spaces out the requests of a lane while the service throttles them. Limits are not published and may count
// refused requests too, so callers slow down together instead of each backing off alone.
type pacer struct {
	queue   chan struct{} // held by the request that goes next
	changed chan struct{} // wakes it when the gap changes

	mu           sync.Mutex
	gap          time.Duration // zero while nothing is throttled
	lastSent     time.Time
	turn         int // counts the requests sent
	slowedAt     int // the turn at which the gap last grew
	blockedSince time.Time
}

func (s *Session) pacer(call Call) *pacer {
	key := lane{call.Service, call.Region, call.Write}
	p, _ := s.pacers.LoadOrStore(key, &pacer{queue: make(chan struct{}, 1), changed: make(chan struct{}, 1)})
	return p.(*pacer)
}

// wait returns when a request may go, with the turn to give to record.
func (p *pacer) wait(ctx context.Context) (turn int, err error) {
	select {
	case p.queue <- struct{}{}:
		defer func() { <-p.queue }()
	case <-ctx.Done():
	}
	for ctx.Err() == nil {
		turn, remaining := p.take()
		if remaining <= 0 {
			return turn, nil
		}
		select {
		case <-time.After(remaining):
		case <-p.changed:
		case <-ctx.Done():
		}
	}
	return 0, ctx.Err()
}

// take claims the next turn, or says how long there is to go.
func (p *pacer) take() (turn int, remaining time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if remaining = time.Until(p.lastSent.Add(p.gap)); remaining <= 0 {
		p.lastSent = time.Now()
		p.turn++
	}
	return p.turn, remaining
}

// record adapts the gap to the answer that a request got.
func (p *pacer) record(turn int, throttled bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if turn <= p.slowedAt {
		return // it left at a pace that has been corrected since
	}
	if throttled {
		jitter := 0.95 + rand.Float64()/10
		p.gap = min(max(time.Duration(float64(p.gap)*slowDown*jitter), minGap), maxGap)
		p.slowedAt = p.turn
		if p.blockedSince.IsZero() {
			p.blockedSince = time.Now()
		}
	} else {
		p.gap = time.Duration(float64(p.gap) * speedUp).Truncate(time.Millisecond)
		p.blockedSince = time.Time{}
	}
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

// blockedFor is how long it is since the lane began to let nothing through.
func (p *pacer) blockedFor() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.blockedSince.IsZero() {
		return 0
	}
	return time.Since(p.blockedSince)
}
