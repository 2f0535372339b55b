package rfsmock

import (
	"cmp"
	"context"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// trouble is a fail, hang or drift block of a scenario.
type trouble struct {
	scope    stackScope
	fails    []engine.Fail
	drifts   []engine.Drift
	driftKey string // tells a drift from others, over edits of the file and restarts
}

// stackScope chooses stacks. An empty field fits any.
type stackScope struct{ name, domainID, region string }

func (scope stackScope) holds(st *stack) bool {
	fits := func(wanted, actual string) bool { return cmp.Or(wanted, actual) == actual }
	inProject := fits(scope.domainID, st.project.account.id) && fits(scope.region, st.project.region)
	return inProject && fits(scope.name, st.name)
}

// troublesOf leaves out the drift that the stack has been rid of.
func (sc scenario) troublesOf(st *stack) []trouble {
	return slices.DeleteFunc(slices.Clone(sc.troubles), func(t trouble) bool {
		return !t.scope.holds(st) || slices.Contains(st.repairedDrift, t.driftKey)
	})
}

func withTroubles(rules engine.Rules, troubles []trouble) engine.Rules {
	for _, t := range troubles {
		rules.Fail, rules.Drift = slices.Concat(rules.Fail, t.fails), slices.Concat(rules.Drift, t.drifts)
	}
	return rules
}

// hangSignal is the error with which the engine shows that a run has reached a resource that hangs. Resources exist
// only in a run's result, so the mock can drop that and start over later, and no Terraform has to be kept waiting.
const hangSignal = "rfsmock: this resource hangs"

type engineChange = func(engine.Runner, context.Context, engine.Input) (*engine.Result, error)

// runThroughTroubles applies or destroys. While a resource hangs, it waits for the next scenario.
// It is called without mu.
func (s *Server) runThroughTroubles(r *run, change engineChange, input engine.Input) (*engine.Result, error) {
	logged := map[string]bool{}
	for {
		var troubles []trouble
		var replaced chan struct{}
		s.locked(func() {
			input.Rules, troubles, replaced = s.rulesFor(r.stack), s.scenario.troublesOf(r.stack), s.scenario.replaced
		})
		result, err := runEngine(s.ctx, r.config, change, input)
		if err != nil {
			return nil, err
		}
		if result.Failure == nil {
			s.locked(func() { r.stack.noteRepairs(troubles) })
			return result, nil
		}
		if !slices.ContainsFunc(result.Failure.Diagnostics, isHang) {
			return result, nil
		}
		s.locked(func() { s.logHanging(r, result, logged) })
		if !s.await(replaced) {
			return nil, errClosed
		}
	}
}

func isHang(diagnostic engine.Diagnostic) bool { return diagnostic.Summary == hangSignal }

// logHanging logs the start of work on each resource that hangs, once.
func (s *Server) logHanging(r *run, result *engine.Result, logged map[string]bool) {
	for _, line := range slices.Backward(result.Events) {
		address := line.Resource.String()
		hangs := slices.ContainsFunc(result.Failure.Diagnostics, func(d engine.Diagnostic) bool {
			return isHang(d) && d.Address == address
		})
		if line.Kind == engine.EventStart && hangs && !logged[address] {
			logged[address] = true
			s.logEvent(r, event{
				Type: eventActions[line.Action] + eventStages[line.Kind], Message: line.Message,
				ResourceType: line.Resource.Type, ResourceName: line.Resource.Name,
				ResourceKey: plainText(line.Resource.Key),
			})
		}
	}
}

// noteRepairs is called when a run has succeeded, before its result is recorded. A stack that had no resources had no
// drift either, so its drift is still to come.
func (st *stack) noteRepairs(troubles []trouble) {
	for _, t := range troubles {
		if t.driftKey != "" && len(st.resources) > 0 {
			st.repairedDrift = append(st.repairedDrift, t.driftKey)
		}
	}
}
