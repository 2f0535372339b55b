package rfsmock

import (
	"cmp"
)

const (
	plansPath = stackPath + "/execution-plans"
	planPath  = plansPath + "/{execution_plan_name}"
)

var planOperations = []operation{
	{"CreateExecutionPlan", "POST " + plansPath, 202, (*Server).createExecutionPlan},
	{"ListExecutionPlans", "GET " + plansPath, 200, withStack((*Server).listExecutionPlans)},
	{"GetExecutionPlanMetadata", "GET " + planPath + "/metadata", 200, withPlan((*Server).getExecutionPlanMetadata)},
	{"GetExecutionPlan", "GET " + planPath, 200, withPlan((*Server).getExecutionPlan)},
	{"EstimateExecutionPlanPrice", "GET " + planPath + "/prices", 200, withPlan((*Server).estimateExecutionPlanPrice)},
	{"ApplyExecutionPlan", "POST " + planPath, 202, (*Server).applyExecutionPlan},
	{"DeleteExecutionPlan", "DELETE " + planPath, 204, withPlan((*Server).deleteExecutionPlan)},
}

// findPlan returns the plan in the call's path, if it and its stack have the ids that the caller expects.
func (c *call) findPlan(stackID, planID string) (*plan, error) {
	name := c.PathValue("execution_plan_name")
	st, err := c.findStack(stackID)
	if err := cmp.Or(checkName("execution_plan_name", name), err); err != nil {
		return nil, err
	}
	p, err := st.findPlan(name)
	if err != nil {
		return nil, err
	}
	return p, checkGuard("execution_plan_id", planID, p.id, otherPlanID)
}

// withPlan makes the handler of a call that has the ids of stack and plan in its query.
func withPlan(handle func(*Server, *call, *plan) (any, error)) func(*Server, *call) (any, error) {
	return func(s *Server, c *call) (any, error) {
		p, err := c.findPlan(c.query.Get("stack_id"), c.query.Get("execution_plan_id"))
		if err != nil {
			return nil, err
		}
		return handle(s, c, p)
	}
}

func (s *Server) createExecutionPlan(c *call) (any, error) {
	var body struct {
		deployRequest
		Name        string `json:"execution_plan_name"`
		Description string `json:"description"`
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	st, next, err := s.loadDeployRequest(c, body.deployRequest)
	if err != nil {
		return nil, err
	}
	r, err := s.startPlanning(st, body.Name, body.Description, next)
	if err != nil {
		return nil, err
	}
	return map[string]string{"execution_plan_id": r.ID}, nil
}

type listedPlan struct {
	StackID       string `json:"stack_id"`
	StackName     string `json:"stack_name"`
	ID            string `json:"execution_plan_id"`
	Name          string `json:"execution_plan_name"`
	Description   string `json:"description,omitempty"`
	Status        string `json:"status"`
	StatusMessage string `json:"status_message,omitempty"`
	Created       string `json:"create_time"`
	Applied       string `json:"apply_time,omitempty"`
}

func (p *plan) listed() listedPlan {
	return listedPlan{
		StackID: p.stack.id, StackName: p.stack.name,
		ID: p.id, Name: p.name, Description: p.description,
		Status: p.status, StatusMessage: p.statusMessage,
		Created: wholeSeconds(p.created), Applied: wholeSeconds(p.applied),
	}
}

func (*Server) listExecutionPlans(c *call, st *stack) (any, error) {
	var plans []listedPlan
	for _, p := range st.plans {
		plans = append(plans, p.listed())
	}
	return page(c, "execution_plans", plans)
}

func (s *Server) getExecutionPlanMetadata(c *call, p *plan) (any, error) {
	return struct {
		listedPlan
		variables
		Summary planSummary `json:"summary,omitzero"`
	}{p.listed(), s.shownVars(c, p.content), s.summarize(p)}, nil
}

func (s *Server) getExecutionPlan(c *call, p *plan) (any, error) {
	items := s.planItems(p)
	switch c.fault {
	case PlanItemsMissing:
		items = nil
	case PlanActionsUnknown:
		for i := range items {
			items[i].Action = UndocumentedAction
		}
	}
	return struct {
		Items []planItem `json:"execution_plan_items,omitempty"`
	}{unordered(c, len(s.requests), items)}, nil
}

func (s *Server) applyExecutionPlan(c *call) (any, error) {
	var body struct {
		stackGuard
		PlanID string `json:"execution_plan_id"`
	}
	if err := c.decodeOptional(&body); err != nil {
		return nil, err
	}
	p, err := c.findPlan(body.StackID, body.PlanID)
	if err != nil {
		return nil, err
	}
	return started(s.applyPlan(p))
}

func (*Server) deleteExecutionPlan(_ *call, p *plan) (any, error) {
	return nil, p.remove()
}
