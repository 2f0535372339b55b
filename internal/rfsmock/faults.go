package rfsmock

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"time"
)

// FaultKind is a way for a call to go wrong.
type FaultKind string

// The service never sees a call that meets one of these.
const (
	Throttled       FaultKind = "429"
	InternalError   FaultKind = "500"
	Unavailable     FaultKind = "503"
	GatewayNotFound FaultKind = "gateway 404"
	ResetBefore     FaultKind = "reset before acting"
	StallBefore     FaultKind = "stall before acting"
	// Refused answers with the fault's own Status and Code.
	Refused FaultKind = "refused"
)

// The service acts on a call that meets one of these, and the answer is lost.
const (
	ResetAfter    FaultKind = "reset after acting"
	StallAfter    FaultKind = "stall after acting"
	ErrorAfter    FaultKind = "504 after acting"
	TruncatedBody FaultKind = "truncated body"
	NonJSONBody   FaultKind = "non-JSON body"
)

// LandsLate resets the connection at once, and lets the service act on the call after the fault's Delay.
const LandsLate FaultKind = "lands late"

// DefaultLandingDelay outlasts the few seconds for which a client might look for the effect of a lost write.
const DefaultLandingDelay = 9 * time.Second

// These falsify the answer of GetExecutionPlan, and leave the plan and its summary as they are.
const (
	PlanItemsMissing FaultKind = "plan items missing"
	// PlanActionsUnknown gives every item the action UndocumentedAction.
	PlanActionsUnknown FaultKind = "plan actions unknown"
)

// UndocumentedAction is none of the actions that RFS lists, which it says may grow in number.
const UndocumentedAction = "RECONCILE"

// FaultKinds lists the kinds that any call can meet, and that are over when the call is.
func FaultKinds() []FaultKind {
	return []FaultKind{
		Throttled, InternalError, Unavailable, GatewayNotFound, ResetBefore, StallBefore,
		ResetAfter, StallAfter, ErrorAfter, TruncatedBody, NonJSONBody,
	}
}

// Always is the Count of a fault that lasts until ClearFaults.
const Always = math.MaxInt

// Fault makes chosen calls go wrong. A stall lasts until the client gives up.
type Fault struct {
	Operation string // empty for any
	Stack     string // empty for any
	Nth       int    // the first matching call to meet it, counted from Inject; 1 unless set
	Count     int    // how many matching calls in a row; 1 unless set

	Kind   FaultKind     // empty to let the call through after Callback
	Status int           // for Refused
	Code   string        // for Refused
	Delay  time.Duration // for LandsLate; DefaultLandingDelay unless set
	// Callback runs when a call that meets the fault arrives, before the service acts. It may use the server.
	Callback func()
}

type pendingFault struct {
	Fault
	seen int // matching calls so far
}

// Inject adds a fault. A call for which several are due meets the one that was added first.
func (s *Server) Inject(fault Fault) {
	s.locked(func() { s.faults = append(s.faults, &pendingFault{Fault: fault}) })
}

// ClearFaults removes all faults.
func (s *Server) ClearFaults() {
	s.locked(func() { s.faults = nil })
}

// takeFault counts a request towards every fault that it matches, and returns the one that it meets, if any.
func (s *Server) takeFault(r *Request) Fault {
	var met *pendingFault
	for _, f := range s.faults {
		if !fits(f.Operation, r.Operation) || !fits(f.Stack, r.Stack) {
			continue
		}
		f.seen++
		if met == nil && f.due() {
			met = f
		}
	}
	if met == nil {
		return Fault{}
	}
	return met.Fault
}

// due reports whether the latest matching call is among those that Nth and Count choose.
func (f *pendingFault) due() bool {
	sinceFirst := f.seen - max(f.Nth, 1)
	return 0 <= sinceFirst && sinceFirst < max(f.Count, 1)
}

// actUnderFault runs act, or not, as the fault demands. It is called without mu.
func (s *Server) actUnderFault(ctx context.Context, fault Fault, act func() *reply) (*reply, error) {
	if fault.Callback != nil {
		fault.Callback()
	}
	switch fault.Kind {
	case Throttled:
		return errorReply(throttled.with("Too many requests")), nil
	case InternalError:
		return errorReply(internalError.with("Internal server error")), nil
	case Unavailable:
		return errorReply(unavailable.with("Backend unavailable")), nil
	case GatewayNotFound:
		return errorReply(errNoSuchRoute), nil
	case Refused:
		return errorReply(refusal{fault.Status, fault.Code}.with("The request was refused")), nil
	case ResetBefore:
		return nil, errReset
	case StallBefore:
		return nil, s.stall(ctx)
	case LandsLate:
		s.locked(func() { s.actLater(cmp.Or(fault.Delay, DefaultLandingDelay), act) })
		return nil, errReset
	}

	answer := act()
	switch fault.Kind {
	case ResetAfter:
		return nil, errReset
	case StallAfter:
		return nil, s.stall(ctx)
	case ErrorAfter:
		return errorReply(refusal{http.StatusGatewayTimeout, "APIGW.0203"}.with("Backend timeout")), nil
	case TruncatedBody:
		sent := len(answer.body) / 2
		answer.body, answer.missing = answer.body[:sent], len(answer.body)-sent
	case NonJSONBody:
		if answer.status != http.StatusNoContent {
			answer.body = []byte("<html><body>This page is being maintained.</body></html>")
			answer.header.Set("Content-Type", "text/html")
		}
	}
	return answer, nil
}

// actLater lets a call reach the service when nobody waits for its answer any more.
func (s *Server) actLater(delay time.Duration, act func() *reply) {
	landed := make(chan struct{})
	s.lateCalls = append(s.lateCalls, landed)
	s.background(func() {
		defer close(landed)
		if s.sleep(s.ctx, delay) == nil {
			act()
		}
	})
}

func (s *Server) stall(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-s.ctx.Done():
		return errClosed
	}
}
