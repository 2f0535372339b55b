package reliability_test

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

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
	// then is what all later calls meet: for the given time, or else until the run ends.
	then    rfsmock.FaultKind
	lasting time.Duration
	// interrupt presses Ctrl-C as the call arrives.
	interrupt bool
}

func transientFault(kind rfsmock.FaultKind) fault { return fault{name: string(kind), kind: kind} }

// transient reports whether the run must end as it does without the fault.
func (f fault) transient() bool { return f.then == "" && !f.interrupt }

var lastingFaults = []fault{
	{name: "Ctrl-C", interrupt: true},
	{name: "a lost reply and an outage", kind: rfsmock.ResetAfter, then: rfsmock.Unavailable, lasting: outageLength},
	{name: "Ctrl-C in a stall", kind: rfsmock.StallAfter, interrupt: true},
	{name: "a spell of gateway 404s", kind: rfsmock.GatewayNotFound, then: rfsmock.GatewayNotFound, lasting: outageLength},
	{name: "silence until the timeout", kind: rfsmock.StallAfter, then: rfsmock.StallBefore},
}

// call is the nth call of an operation in a run.
type call struct {
	operation string
	nth       int
}

// injection is one fault at some calls of one run. The zero injection does nothing.
type injection struct {
	fault
	calls []call
}

func (in injection) String() string { return fmt.Sprintf("%s at %v", in.name, in.calls) }

// injectionsFor lists the runs that go with a clean one.
//
// A soak gives each fault at each call a run of its own. Otherwise all calls of a run meet a transient fault together.
// Each write meets every lasting fault. Reads take them in turn, starting with the first or the second read.
func injectionsFor(requests []rfsmock.Request, turn int) (injections []injection) {
	var everyFirstAttempt []call
	made := map[string]int{}
	for i, request := range requests {
		made[request.Operation]++
		alone := []call{{request.Operation, made[request.Operation]}}
		everyFirstAttempt = append(everyFirstAttempt, call{request.Operation, 2*made[request.Operation] - 1})
		for m, fault := range lastingFaults {
			if soaking || request.Method != http.MethodGet || (i+turn)%(2*len(lastingFaults)) == 2*m {
				injections = append(injections, injection{fault, alone})
			}
		}
		for _, kind := range rfsmock.FaultKinds() {
			if soaking {
				injections = append(injections, injection{transientFault(kind), alone})
			}
		}
	}
	for _, kind := range rfsmock.FaultKinds() {
		injections = append(injections, injection{transientFault(kind), everyFirstAttempt})
	}
	return injections
}

// during lets the injection happen to a run, and counts the calls that it hit. A run may poll less often than the clean one.
func (in injection) during(w *world, run func(context.Context) error) (hits int, err error) {
	ctx, interrupt := context.WithCancel(w.t.Context())
	defer interrupt()
	var mu sync.Mutex
	var hitAt time.Time
	var outage *time.Timer
	hit := func() {
		mu.Lock()
		defer mu.Unlock()
		hits, hitAt = hits+1, time.Now()
		if in.interrupt {
			interrupt()
		}
		if in.then != "" {
			w.Inject(rfsmock.Fault{Kind: in.then, Count: rfsmock.Always})
		}
		if in.lasting > 0 {
			outage = time.AfterFunc(in.lasting, w.ClearFaults)
		}
	}
	for _, at := range in.calls {
		w.Inject(rfsmock.Fault{Operation: at.operation, Nth: at.nth, Kind: in.kind, Callback: hit})
	}
	runErr := run(ctx)
	w.ClearFaults()

	mu.Lock()
	defer mu.Unlock()
	if outage != nil {
		outage.Stop()
	}
	if waited := time.Since(hitAt); in.interrupt && hits > 0 && waited > interruptLimit {
		w.t.Errorf("the run went on for %s after Ctrl-C", waited)
	}
	return hits, runErr
}
