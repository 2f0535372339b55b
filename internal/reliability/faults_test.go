package reliability_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/reliability/minitf"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

const (
	// outageLength is more than the retries of one call can bridge.
	outageLength = 10 * time.Second
	// interruptLimit is how soon the provider must return after Ctrl-C.
	interruptLimit = 2 * time.Second
)

// fault is something that goes wrong at one call, and perhaps from then on.
type fault struct {
	name string
	kind rfsmock.FaultKind
	// then is what all later calls meet: for the given time, or else until the command ends.
	then    rfsmock.FaultKind
	lasting time.Duration
	// stop, if set, ends the command as the call arrives. It is errInterrupted or minitf.ErrKilled.
	stop error
}

var errInterrupted = errors.New("interrupted")

func transientFault(kind rfsmock.FaultKind) fault { return fault{name: string(kind), kind: kind} }

// transient reports whether a command must end as it does without the fault.
func (f fault) transient() bool { return f.then == "" && f.stop == nil }

var lastingFaults = []fault{
	{name: "Ctrl-C", stop: errInterrupted},
	{name: "a lost reply and an outage", kind: rfsmock.ResetAfter, then: rfsmock.Unavailable, lasting: outageLength},
	{name: "Ctrl-C in a stall", kind: rfsmock.StallAfter, stop: errInterrupted},
	{
		name:    "a spell of gateway 404s",
		kind:    rfsmock.GatewayNotFound,
		then:    rfsmock.GatewayNotFound,
		lasting: outageLength,
	},
	{name: "silence until the timeout", kind: rfsmock.StallAfter, then: rfsmock.StallBefore},
}

// lateFaults matter only at a write. A read that lands late is one that was reset.
var lateFaults = []fault{
	transientFault(rfsmock.LandsLate),
	{name: "Ctrl-C as a call is delayed", kind: rfsmock.LandsLate, stop: errInterrupted},
}

// killed lets the call through, and nothing after it.
var killed = fault{name: "kill -9", stop: minitf.ErrKilled}

// call is the nth call of an operation in a command, or of any operation if that is empty.
type call struct {
	operation string
	nth       int
}

// injection is one fault at some calls of one command. The zero injection does nothing.
type injection struct {
	fault
	calls []call
}

func (in injection) String() string { return fmt.Sprintf("%s at %v", in.name, in.calls) }

// during runs a command with the injection, and returns the calls that it hit.
func (in injection) during(w *world, command func(context.Context) error) (hits []call, _ error) {
	ctx, stop := context.WithCancelCause(w.t.Context())
	defer stop(nil)
	var mu sync.Mutex
	var hitAt time.Time
	var outage *time.Timer
	hit := func(at call) {
		mu.Lock()
		defer mu.Unlock()
		hits, hitAt = append(hits, at), time.Now()
		if in.stop != nil {
			stop(in.stop)
		}
		if in.then != "" {
			w.Inject(rfsmock.Fault{Kind: in.then, Count: rfsmock.Always})
		}
		if in.lasting > 0 {
			outage = time.AfterFunc(in.lasting, w.ClearFaults)
		}
	}
	for _, at := range in.calls {
		w.Inject(rfsmock.Fault{Operation: at.operation, Nth: at.nth, Kind: in.kind, Callback: func() { hit(at) }})
	}
	err := command(ctx)
	w.ClearFaults()

	mu.Lock()
	defer mu.Unlock()
	if outage != nil {
		outage.Stop()
	}
	interrupted := errors.Is(context.Cause(ctx), errInterrupted)
	if waited := time.Since(hitAt); interrupted && waited > interruptLimit {
		w.t.Errorf("the command went on for %s after Ctrl-C", waited)
	}
	return hits, err
}
