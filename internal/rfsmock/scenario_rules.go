package rfsmock

import (
	"context"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// A scenarioRule is a fail, hang or drift block of a scenario.
type scenarioRule struct {
	scope    stackScope
	fails    []engine.Fail
	drifts   []engine.Drift
	driftKey string // tells a drift from others, over edits of the file and restarts
}

// stackScope chooses stacks. An empty field fits any.
type stackScope struct{ name, domainID, region string }

func (scope stackScope) holds(st *stack) bool {
	inProject := fits(scope.domainID, st.project.account.id) && fits(scope.region, st.project.region)
	return inProject && fits(scope.name, st.name)
}

// rulesFor returns the rules that apply to a stack, without the drift that a deployment has repaired.
func (sc scenario) rulesFor(st *stack) (rules []scenarioRule) {
	for _, rule := range sc.rules {
		if rule.scope.holds(st) && !slices.Contains(st.repairedDrift, rule.driftKey) {
			rules = append(rules, rule)
		}
	}
	return rules
}

func (sc scenario) hasDrift(key string) bool {
	return slices.ContainsFunc(sc.rules, func(rule scenarioRule) bool { return rule.driftKey == key })
}

// hangSignal is the error with which the engine shows that a run has reached a resource that hangs. Resources exist
// only in a run's result, so the mock can drop that and start over later, and no Terraform has to be kept waiting.
const hangSignal = "rfsmock: this resource hangs"

type engineChange = func(engine.Runner, context.Context, engine.Input) (*engine.Result, error)

// runPastHangs applies or destroys. While a resource hangs, it waits for the next scenario.
// It is called without mu.
func (s *Server) runPastHangs(r *run, change engineChange, input engine.Input) (*engine.Result, error) {
	logged := map[string]bool{}
	for {
		var rules []scenarioRule
		var replaced chan struct{}
		s.locked(func() {
			input.Rules = s.rulesFor(r.stack)
			rules, replaced = s.scenario.rulesFor(r.stack), s.scenario.replaced
		})
		result, err := runEngine(s.ctx, r.config, change, input)
		if err != nil {
			return nil, err
		}
		if result.Failure == nil {
			s.locked(func() { r.stack.noteRepairs(rules) })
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
			s.logEvent(r, eventOf(line))
		}
	}
}

// noteRepairs is called when a run has succeeded, before its result is recorded. A stack that had no resources had no
// drift either, so its drift is still to come.
func (st *stack) noteRepairs(rules []scenarioRule) {
	for _, rule := range rules {
		if rule.driftKey != "" && len(st.resources) > 0 {
			st.repairedDrift = append(st.repairedDrift, rule.driftKey)
		}
	}
}
