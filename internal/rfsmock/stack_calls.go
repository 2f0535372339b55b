package rfsmock

import (
	"cmp"
	"reflect"
	"slices"
	"time"
)

const stackPath = "/v1/{project_id}/stacks/{stack_name}"

var stackOperations = []operation{
	{"CreateStack", "POST /v1/{project_id}/stacks", 201, (*Server).createStack},
	{"ListStacks", "GET /v1/{project_id}/stacks", 200, (*Server).listStacks},
	{"GetStackMetadata", "GET " + stackPath + "/metadata", 200, withStack((*Server).getStackMetadata)},
	{"UpdateStack", "PATCH " + stackPath, 204, (*Server).updateStack},
	{"DeployStack", "POST " + stackPath + "/deployments", 202, (*Server).deployStack},
	{"ContinueDeployStack", "POST " + stackPath + "/continuations", 202, continuing((*Server).continueDeployment)},
	{"ContinueRollbackStack", "POST " + stackPath + "/rollbacks", 202, continuing((*Server).continueRollback)},
	{"DeleteStack", "DELETE " + stackPath, 202, withStack((*Server).deleteStack)},
	{"DeleteStackEnhanced", "POST " + stackPath + "/deletion", 202, (*Server).deleteStackEnhanced},
	{"GetStackTemplate", "GET " + stackPath + "/templates", 307, withStack((*Server).getStackTemplate)},
	{"ListStackOutputs", "GET " + stackPath + "/outputs", 200, withStack((*Server).listStackOutputs)},
	{"ListStackResources", "GET " + stackPath + "/resources", 200, withStack((*Server).listStackResources)},
	{"ListStackEvents", "GET " + stackPath + "/events", 200, withStack((*Server).listStackEvents)},
}

// stackGuard is the part of a request body that names the stack's id.
type stackGuard struct {
	StackID string `json:"stack_id"`
}

// findStack returns the stack in the call's path, if it has the id that the caller expects.
func (c *call) findStack(id string) (*stack, error) {
	name := c.PathValue("stack_name")
	if err := cmp.Or(checkName("stack_name", name), checkID("stack_id", id)); err != nil {
		return nil, err
	}
	st := c.project.stack(name)
	if st == nil || time.Now().Before(st.visibleFrom) {
		return nil, noSuchStack.with("The stack %s does not exist", name)
	}
	return st, checkGuard("stack_id", id, st.id, otherStackID)
}

// withStack makes the handler of a call that has the stack's id in its query.
func withStack(handle func(*Server, *call, *stack) (any, error)) func(*Server, *call) (any, error) {
	return func(s *Server, c *call) (any, error) {
		st, err := c.findStack(c.query.Get("stack_id"))
		if err != nil {
			return nil, err
		}
		return handle(s, c, st)
	}
}

// started answers a call that starts a deployment.
func started(r *run, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return map[string]string{"deployment_id": r.ID}, nil
}

func (s *Server) createStack(c *call) (any, error) {
	var body struct {
		Name string `json:"stack_name"`
		stackSettings
		templateSource
		varsSource
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	var first content
	var err error
	if body.templateSource == (templateSource{}) {
		_, err = s.loadVars(c.project, body.varsSource)
	} else {
		first, err = s.loadContent(c.project, body.templateSource, body.varsSource)
	}
	if err := cmp.Or(err, first.checkImports(body.stackSettings)); err != nil {
		return nil, err
	}
	st, err := s.newStack(c.project, body.Name, body.stackSettings)
	if err != nil {
		return nil, err
	}
	st.visibleFrom = time.Now().Add(s.config.Readings.LateStack)
	ids := map[string]string{"stack_id": st.id}
	if first.template != nil {
		ids["deployment_id"] = s.launchDeployment(st, c.operation, first, nil).ID
		st.status = deploymentInProgress // however late statuses are, there is no older one to show
	}
	return ids, nil
}

type stackSummary struct {
	ID            string `json:"stack_id"`
	Name          string `json:"stack_name"`
	Status        string `json:"status"`
	StatusMessage string `json:"status_message,omitempty"`
	Created       string `json:"create_time"`
	Updated       string `json:"update_time"`
}

func (st *stack) summary() stackSummary {
	return stackSummary{st.id, st.name, st.status, st.statusMessage, wholeSeconds(st.created), wholeSeconds(st.updated)}
}

func (s *Server) listStacks(c *call) (any, error) {
	type listed struct {
		stackSummary
		Description string `json:"description,omitempty"`
	}
	p, now := c.project, time.Now()
	p.deletedStacks = slices.DeleteFunc(p.deletedStacks, func(st *stack) bool { return !now.Before(st.listedUntil) })
	var stacks []listed
	for _, st := range slices.Concat(p.stacks, p.deletedStacks) {
		if !now.Before(st.visibleFrom) {
			stacks = append(stacks, listed{st.summary(), st.settings.Description})
		}
	}
	return page(c, "stacks", stacks)
}

func (s *Server) getStackMetadata(c *call, st *stack) (any, error) {
	settings, deployed := st.settings, st.shown
	settings.Agencies = unordered(c, len(s.requests), settings.Agencies)
	if s.config.Readings.BothAgencyFormsShown {
		settings.Agencies = inBothForms(settings.Agencies, c.account)
	}
	if st.inProgress() && !s.config.Readings.OldVarsWhileBusy {
		deployed = st.current
	}
	return struct {
		stackSummary
		stackSettings
		variables
	}{st.summary(), settings, s.shownVars(c, deployed)}, nil
}

// settingsUpdate has nil for each setting that a request leaves as it is.
type settingsUpdate struct {
	Description        *string   `json:"description"`
	Agencies           *[]agency `json:"agencies"`
	AutoRollback       *bool     `json:"enable_auto_rollback"`
	DeletionProtection *bool     `json:"enable_deletion_protection"`
}

func (s *Server) updateStack(c *call) (any, error) {
	var body struct {
		stackGuard
		settingsUpdate
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	st, err := c.findStack(body.StackID)
	if err != nil {
		return nil, err
	}
	if body.settingsUpdate == (settingsUpdate{}) {
		return nil, nothingToChange.with("The request changes nothing")
	}
	settings, mayClear := st.settings, !s.config.Readings.EmptySettingsIgnored
	if body.Description != nil && (mayClear || *body.Description != "") {
		settings.Description = *body.Description
	}
	if body.Agencies != nil && (mayClear || len(*body.Agencies) > 0) {
		settings.Agencies = append([]agency(nil), *body.Agencies...) // nil if empty, for the comparison below
	}
	settings.AutoRollback = *cmp.Or(body.AutoRollback, &settings.AutoRollback)
	settings.DeletionProtection = *cmp.Or(body.DeletionProtection, &settings.DeletionProtection)
	if s.config.Readings.UnchangedSettingsRefused && reflect.DeepEqual(settings, st.settings) {
		return nil, nothingToChange.with("The request changes nothing")
	}
	return nil, s.changeSettings(st, settings)
}

// deployRequest is what a deployment and a plan are made from.
type deployRequest struct {
	stackGuard
	templateSource
	varsSource
}

func (s *Server) loadDeployRequest(c *call, request deployRequest) (*stack, content, error) {
	st, err := c.findStack(request.StackID)
	if err != nil {
		return nil, content{}, err
	}
	next, err := s.loadContent(c.project, request.templateSource, request.varsSource)
	return st, next, err
}

func (s *Server) deployStack(c *call) (any, error) {
	var body deployRequest
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	st, next, err := s.loadDeployRequest(c, body)
	if err != nil {
		return nil, err
	}
	return started(s.startDeployment(st, next))
}

// continuing makes the handler of a call that resumes a failed run.
func continuing(resume func(*Server, *stack) (*run, error)) func(*Server, *call) (any, error) {
	return func(s *Server, c *call) (any, error) {
		var body stackGuard
		if err := c.decodeOptional(&body); err != nil {
			return nil, err
		}
		st, err := c.findStack(body.StackID)
		if err != nil {
			return nil, err
		}
		return started(resume(s, st))
	}
}

func (s *Server) deleteStack(_ *call, st *stack) (any, error) {
	_, err := s.startDeletion(st, false)
	return nil, err
}

func (s *Server) deleteStackEnhanced(c *call) (any, error) {
	var body struct {
		stackGuard
		Retain bool `json:"retain_all_resources"`
	}
	if err := c.decodeOptional(&body); err != nil {
		return nil, err
	}
	st, err := c.findStack(body.StackID)
	if err != nil {
		return nil, err
	}
	_, err = s.startDeletion(st, body.Retain)
	return nil, err
}

func (s *Server) getStackTemplate(_ *call, st *stack) (any, error) {
	if st.shown.template == nil {
		return nil, noSuchTemplate.with("The stack %s has no template", st.name)
	}
	return s.redirectToTemplate(st.shown.template)
}
