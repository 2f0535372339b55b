package rfsmock

import (
	"cmp"
	"slices"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// The statuses of an execution plan.
const (
	planCreationInProgress = "CREATION_IN_PROGRESS"
	planCreationFailed     = "CREATION_FAILED"
	planAvailable          = "AVAILABLE"
	planApplyInProgress    = "APPLY_IN_PROGRESS"
	planApplied            = "APPLIED"
)

type plan struct {
	id, name, description string
	stack                 *stack
	content               content
	revision              int // of the stack when the plan was made
	status, statusMessage string
	created, applied      time.Time
	result                engine.Plan // empty until creation has succeeded
}

func (st *stack) findPlan(name string) (*plan, error) {
	if i := slices.IndexFunc(st.plans, func(p *plan) bool { return p.name == name }); i >= 0 {
		return st.plans[i], nil
	}
	return nil, noSuchPlan.with("The execution plan %s does not exist", name)
}

func (p *plan) expired() bool { return p.revision != p.stack.revision }

// startPlanning adds a plan. Its id is that of the run.
func (s *Server) startPlanning(st *stack, name, description string, next content) (*run, error) {
	if err := cmp.Or(checkName("execution_plan_name", name), checkDescription("description", description)); err != nil {
		return nil, err
	}
	namesake, _ := st.findPlan(name)
	switch quota := cmp.Or(s.config.PlanQuota, defaultQuota); {
	case st.running != nil:
		return nil, st.refuse(s.unpublished(cannotUpdate))
	case namesake != nil:
		return nil, planNameTaken.with("An execution plan named %s already exists", name)
	case len(st.plans) >= quota:
		const format = "The stack has reached its quota of %d execution plans"
		return nil, s.unpublished(stackQuotaReached).with(format, quota)
	}
	r := s.newRun(Planning, st, "CreateExecutionPlan")
	p := &plan{
		id: r.ID, name: name, description: description, stack: st, content: next,
		revision: st.revision, status: planCreationInProgress, created: s.now(),
	}
	st.plans = slices.Insert(st.plans, 0, p)
	s.background(func() {
		result, failure := s.computePlan(r, next)
		s.locked(func() {
			p.result, p.status, p.statusMessage = result, planAvailable, failure
			if failure != "" {
				p.status = planCreationFailed
			}
			s.endRun(r, failure)
		})
	})
	return r, nil
}

// computePlan is the work of a Planning run. It is called without mu.
func (s *Server) computePlan(r *run, next content) (_ engine.Plan, failure string) {
	defer s.takeAtLeast(r.config.PlanDuration)()
	input, stopped := s.prepare(r, step{content: next, checkHooks: true})
	if stopped.failure != "" {
		return engine.Plan{}, stopped.failure
	}
	result, err := runEngine(s.ctx, r.config, engine.Runner.Plan, input)
	switch {
	case err != nil:
		return engine.Plan{}, "Internal error: " + err.Error()
	case result.Failure != nil && result.Failure.Init:
		return engine.Plan{}, initFailure(result.Failure)
	case result.Failure != nil:
		return engine.Plan{}, "Error: " + result.Failure.Error()
	}
	return *result, ""
}

func (s *Server) applyPlan(p *plan) (*run, error) {
	if err := s.checkDeployable(p.stack, p.content, cannotApplyToStack); err != nil {
		return nil, err
	}
	switch {
	case p.status != planAvailable:
		return nil, cannotApplyPlan.with("The execution plan %s is %s and cannot be applied", p.name, p.status)
	case p.expired():
		return nil, planExpired.with("The execution plan %s has expired", p.name)
	case s.config.Readings.EmptyPlanRefused && s.summarize(p) == planSummary{}:
		return nil, forbidden.with("The execution plan %s has no changes to apply", p.name)
	}
	return s.launchDeployment(p.stack, "ApplyExecutionPlan", p.content, p), nil
}

func (p *plan) remove() error {
	st := p.stack
	beingApplied := st.running != nil && st.running.plan == p
	if p.status == planCreationInProgress || beingApplied {
		return cannotDeletePlan.with("The execution plan %s is being created or applied", p.name)
	}
	st.plans = slices.DeleteFunc(st.plans, func(other *plan) bool { return other == p })
	return nil
}
