package rfsmock

import (
	"slices"
	"sync"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// SetRules makes the resources of the named stack, which need not exist yet, fail, drift or need
// replacement. The empty name sets the rules of all stacks that have none of their own.
// A successful deployment repairs drift, and so removes a stack's own Drift rules.
func (s *Server) SetRules(stack string, rules engine.Rules) {
	s.locked(func() { s.rules[stack] = rules })
}

// rulesFor returns the rules that a test has set for a stack, and those of the scenario.
func (s *Server) rulesFor(st *stack) engine.Rules {
	rules, ok := s.rules[st.name]
	if !ok {
		rules = s.rules[""]
	}
	for _, rule := range s.scenario.rulesFor(st) {
		rules.Fail = slices.Concat(rules.Fail, rule.fails)
		rules.Drift = slices.Concat(rules.Drift, rule.drifts)
	}
	return rules
}

func (s *Server) forgetDrift(st *stack) {
	if rules, ok := s.rules[st.name]; ok {
		rules.Drift = nil
		s.rules[st.name] = rules
	}
}

// BreakAgency makes plans, deployments and deletions fail on stacks that use the agency of this name or URN.
func (s *Server) BreakAgency(agency string) (repair func()) {
	s.locked(func() { s.brokenAgencies[agency] = true })
	return func() { s.locked(func() { delete(s.brokenAgencies, agency) }) }
}

type hold struct {
	stack    string
	kinds    []RunKind
	released chan struct{}
}

// Hold keeps new runs in progress, before they touch anything, until release is called. It holds
// those of the named stack, or of all for the empty name; of the given kinds, or of all but Planning.
func (s *Server) Hold(stack string, kinds ...RunKind) (release func()) {
	if len(kinds) == 0 {
		kinds = []RunKind{Deployment, Rollback, Deletion}
	}
	h := hold{stack, kinds, make(chan struct{})}
	s.locked(func() { s.holds = append(s.holds, h) })
	return sync.OnceFunc(func() { close(h.released) })
}

func (s *Server) holdsOn(r Run) []hold {
	return slices.DeleteFunc(slices.Clone(s.holds), func(h hold) bool {
		applies := fits(h.stack, r.Stack) && slices.Contains(h.kinds, r.Kind)
		return !applies
	})
}

// Settle waits until every late call has landed and every run that has been started has ended, or the server is closed.
func (s *Server) Settle() {
	var lateCalls []chan struct{}
	s.locked(func() { lateCalls = slices.Clone(s.lateCalls) })
	for _, landed := range lateCalls {
		s.await(landed)
	}
	var runs []*run
	s.locked(func() { runs = slices.Clone(s.runs) })
	for _, r := range runs {
		s.await(r.done)
	}
}

// await is called without mu. It reports whether done came before Close.
func (s *Server) await(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-s.ctx.Done():
		return false
	}
}
