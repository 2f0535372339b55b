package cloud

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	// maxFailures spreads a call's attempts over about six seconds.
	maxFailures = 6
	// retryTimeout is how long a call goes on when it is only being asked to wait.
	// Throttling windows last up to a minute.
	retryTimeout = 5 * time.Minute
	// maxRetryAfterSeconds caps the wait that a Retry-After header can ask for.
	maxRetryAfterSeconds = 60
)

// retry runs send until it succeeds, or until trying again is unsafe or pointless.
func (s *Session) retry(ctx context.Context, call Call, send func(*exchange) error) error {
	if endDryRun(ctx) {
		return context.Canceled
	}
	pacer := s.pacer(call)
	delays := backoff.ExponentialBackOff{
		InitialInterval: 200 * time.Millisecond, RandomizationFactor: 0.3, Multiplier: 2, MaxInterval: 5 * time.Second,
	}
	start, failures := time.Now(), 0
	last := &Error{Operation: call.Operation, Message: "not sent"}
	for {
		turn, err := pacer.wait(ctx)
		if err != nil {
			return interrupted(ctx, last)
		}
		x, err := s.newExchange(ctx, call)
		if err != nil {
			return err
		}
		err = x.run(ctx, send)
		throttled := x.reply != nil && x.reply.StatusCode == http.StatusTooManyRequests
		if x.reply != nil {
			pacer.record(turn, throttled)
		}
		if failed := errors.As(err, &last); !failed {
			return err
		}

		var delay time.Duration
		var again bool
		switch {
		case ctx.Err() != nil:
			return interrupted(ctx, last)
		case throttled:
			// A call goes on for as long as the others in its lane get through.
			blocked := min(time.Since(start), pacer.blockedFor())
			delay, again = retryAfter(x.reply), blocked < retryTimeout
		case errors.Is(last, ErrContended):
			delay, again = delays.NextBackOff(), time.Since(start) < retryTimeout
		case errors.Is(last, ErrTransient):
			failures++
			delay, again = delays.NextBackOff(), failures < maxFailures
		}
		if !again || call.Once {
			return last
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return interrupted(ctx, last)
		}
	}
}

// newExchange finds out who makes the attempt. Keys come last, so that they are as fresh as can be.
func (s *Session) newExchange(ctx context.Context, call Call) (x *exchange, err error) {
	x = &exchange{session: s, call: call}
	switch call.Service {
	case RFS:
		x.projectID, err = s.ProjectID(ctx, call.Region)
	case Organizations:
		x.domainID, err = s.DomainID(ctx)
	}
	if err != nil {
		return nil, err
	}
	who := s.caller.identity
	if call.as != nil {
		who = call.as
	}
	x.credentials, err = who(ctx)
	return x, err
}

// interrupted reports the end of ctx, and keeps what the last attempt showed.
func interrupted(ctx context.Context, last *Error) error {
	last.Message = ctx.Err().Error() + ": " + last.Message
	last.Causes = append(last.Causes, ctx.Err())
	return last
}

func retryAfter(reply *http.Response) time.Duration {
	seconds, _ := strconv.Atoi(reply.Header.Get("Retry-After"))
	return time.Duration(min(seconds, maxRetryAfterSeconds)) * time.Second
}
