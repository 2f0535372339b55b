package rfsmock

import "time"

// fewRequests is how many calls Readings.FewRequestsAllowed admits in 30 seconds.
const fewRequests = 45

// throttle counts a call towards its account's rate limits, and refuses it at the first that it exceeds.
func (s *Server) throttle(c *call) error {
	const refused = "The throttling threshold has been reached: policy user over ratelimit,limit:%d,time:%s"
	now, config := s.now(), &s.config
	switch {
	case !c.account.requests.admit(now, time.Second, config.RequestsPerSecond):
		return gatewayThrottled.with(refused, config.RequestsPerSecond, "1 second")
	case config.Readings.FewRequestsAllowed && !c.account.halfMinute.admit(now, 30*time.Second, fewRequests):
		return gatewayThrottled.with(refused, fewRequests, "30 second")
	case c.writes() && !c.account.writes.admit(now, time.Minute, config.WritesPerMinute):
		return gatewayThrottled.with(refused, config.WritesPerMinute, "1 minute")
	}
	return nil
}

// window counts calls from the first one until its length has passed, as the gateway does.
type window struct {
	opened time.Time
	calls  int
}

// admit counts a call, and reports whether it is within the limit. A limit of 0 is none.
func (w *window) admit(now time.Time, length time.Duration, limit int) bool {
	if limit == 0 {
		return true
	}
	if now.Sub(w.opened) >= length {
		*w = window{opened: now}
	}
	w.calls++
	return w.calls <= limit
}
