package cloud

import (
	"net/http"
	"sync"
	"time"
)

// serviceClock is a lower bound of RFS's own time. A Date header has whole seconds, so it keeps the one that has
// shown the latest time, and runs on from there.
type serviceClock struct {
	mu             sync.Mutex
	date, received time.Time
}

// observe returns a time that RFS's clock had reached when a request was sent. It is zero if the reply has no date.
func (c *serviceClock) observe(sent time.Time, reply *http.Response) time.Time {
	date, err := http.ParseTime(reply.Header.Get("Date"))
	if err != nil {
		return time.Time{}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := time.Now(); c.date.IsZero() || date.After(c.at(now)) {
		c.date, c.received = date, now
	}
	if reached := c.at(sent); reached.Before(date) {
		return reached
	}
	return date
}

func (c *serviceClock) at(local time.Time) time.Time { return c.date.Add(local.Sub(c.received)) }

// ServiceTime is a time that RFS's clock has reached. It is zero until RFS has answered with a date.
func (s *Session) ServiceTime() time.Time {
	s.clock.mu.Lock()
	defer s.clock.mu.Unlock()
	if s.clock.date.IsZero() {
		return time.Time{}
	}
	return s.clock.at(time.Now())
}
