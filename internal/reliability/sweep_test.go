package reliability_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// TestFaultAtEveryCall plays each lifecycle cleanly, and then again with faults at the calls that it made.
func TestFaultAtEveryCall(t *testing.T) {
	t.Parallel()
	total := newTally(t)
	for name, steps := range lifecycles() {
		for turn, reading := range bothReadings {
			t.Run(name+"/"+reading.name, func(t *testing.T) {
				t.Parallel()
				aim := func(clean []rfsmock.Request) []injection { return faultsAtEveryCall(clean, turn) }
				sweep(t, reading.Readings, steps, total, aim)
			})
		}
	}
}

// faultsAtEveryCall lists the injections that go with the requests of a clean step.
//
// A soak gives each fault at each call an injection of its own. Otherwise all calls meet a transient fault together.
// Each write meets every lasting and late fault. Reads take the lasting ones in turn, from the first or second read on.
func faultsAtEveryCall(requests []rfsmock.Request, turn int) (injections []injection) {
	var everyFirstAttempt []call
	made := map[string]int{}
	for i, request := range requests {
		made[request.Operation]++
		alone := []call{{request.Operation, made[request.Operation]}}
		everyFirstAttempt = append(everyFirstAttempt, call{request.Operation, 2*made[request.Operation] - 1})
		isWrite := request.Method != http.MethodGet
		for f, fault := range lastingFaults {
			hasTurn := (i+turn)%(2*len(lastingFaults)) == 2*f
			if soaking || isWrite || hasTurn {
				injections = append(injections, injection{fault, alone})
			}
		}
		if isWrite {
			for _, fault := range lateFaults {
				injections = append(injections, injection{fault, alone})
			}
		}
		if soaking {
			injections = append(injections, transientFaultsAt(alone)...)
		}
	}
	return append(injections, transientFaultsAt(everyFirstAttempt)...)
}

func transientFaultsAt(calls []call) (injections []injection) {
	for _, kind := range rfsmock.FaultKinds() {
		injections = append(injections, injection{transientFault(kind), calls})
	}
	return injections
}

// sweep plays a lifecycle in rounds. Each step ends where its clean play did, so one round can inject into every step.
func sweep(
	t *testing.T, readings rfsmock.Readings, steps []step, total *tally, aim func([]rfsmock.Request) []injection,
) {
	config := briefRuns
	config.Readings = readings
	clean, injections := make([]outcome, len(steps)), make([][]injection, len(steps))
	inWorld(t, config, func(w *world) {
		u := w.user()
		for i, step := range steps {
			clean[i] = u.play(step, injection{}, nil)
			injections[i] = aim(clean[i].requests)
			if len(injections[i]) == 0 || len(clean[i].requests) == 0 {
				w.t.Errorf("no fault is aimed at step %q", step.name)
			}
		}
	})
	for round := 0; ; round++ {
		for len(steps) > 0 && len(injections[len(steps)-1]) <= round {
			steps = steps[:len(steps)-1]
		}
		if len(steps) == 0 {
			return
		}
		playRound := func(w *world) {
			u := w.user()
			for i := 0; i < len(steps) && !w.t.Failed(); i++ {
				if round < len(injections[i]) {
					injection := injections[i][round]
					total.add(w.t, injection, u.play(steps[i], injection, &clean[i]).hits)
				} else {
					u.runCleanly(steps[i])
				}
			}
		}
		t.Run(fmt.Sprint("round ", round), func(t *testing.T) { inWorld(t, config, playRound) })
	}
}
