package provider_test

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

// mishap is something that goes wrong at one call, and perhaps from then on.
type mishap struct {
	name string
	kind rfsmock.FaultKind
	// then is what all later calls meet: for the given time, or else until the run ends.
	then    rfsmock.FaultKind
	lasting time.Duration
	// interrupt presses Ctrl-C as the call arrives.
	interrupt bool
}

func passing(kind rfsmock.FaultKind) mishap { return mishap{name: string(kind), kind: kind} }

// passes reports whether the run must end as it does without the mishap.
func (m mishap) passes() bool { return m.then == "" && !m.interrupt }

var lastingMishaps = []mishap{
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

// strike is one mishap at some calls of one run. The zero strike does nothing.
type strike struct {
	mishap
	calls []call
}

func (s strike) String() string { return fmt.Sprintf("%s at %v", s.name, s.calls) }

// strikesOn lists the runs that go with a clean one.
//
// A soak gives each mishap at each call a run of its own. Otherwise all calls of a run meet a passing mishap together.
// Each write meets every lasting mishap. Reads take them in turn, starting with the first or the second read.
func strikesOn(requests []rfsmock.Request, turn int) (strikes []strike) {
	var everyFirstAttempt []call
	made := map[string]int{}
	for i, request := range requests {
		made[request.Operation]++
		alone := []call{{request.Operation, made[request.Operation]}}
		everyFirstAttempt = append(everyFirstAttempt, call{request.Operation, 2*made[request.Operation] - 1})
		for m, mishap := range lastingMishaps {
			if soaking || request.Method != http.MethodGet || (i+turn)%(2*len(lastingMishaps)) == 2*m {
				strikes = append(strikes, strike{mishap, alone})
			}
		}
		for _, kind := range rfsmock.FaultKinds() {
			if soaking {
				strikes = append(strikes, strike{passing(kind), alone})
			}
		}
	}
	for _, kind := range rfsmock.FaultKinds() {
		strikes = append(strikes, strike{passing(kind), everyFirstAttempt})
	}
	return strikes
}

// during lets the strike happen to a run, and counts the calls that it hit. A run may poll less often than the clean one.
func (s strike) during(w *world, run func(context.Context) error) (hits int, err error) {
	ctx, interrupt := context.WithCancel(w.t.Context())
	defer interrupt()
	var mu sync.Mutex
	var struckAt time.Time
	var outage *time.Timer
	hit := func() {
		mu.Lock()
		defer mu.Unlock()
		hits, struckAt = hits+1, time.Now()
		if s.interrupt {
			interrupt()
		}
		if s.then != "" {
			w.Inject(rfsmock.Fault{Kind: s.then, Count: rfsmock.Always})
		}
		if s.lasting > 0 {
			outage = time.AfterFunc(s.lasting, w.ClearFaults)
		}
	}
	for _, at := range s.calls {
		w.Inject(rfsmock.Fault{Operation: at.operation, Nth: at.nth, Kind: s.kind, Callback: hit})
	}
	runErr := run(ctx)
	w.ClearFaults()

	mu.Lock()
	defer mu.Unlock()
	if outage != nil {
		outage.Stop()
	}
	if waited := time.Since(struckAt); s.interrupt && hits > 0 && waited > interruptLimit {
		w.t.Errorf("the run went on for %s after Ctrl-C", waited)
	}
	return hits, runErr
}
