package rfsmock

import (
	"slices"
	"time"

	"github.com/google/uuid"
)

const (
	createAction = "CREATE_STACK_INSTANCES"
	updateAction = "UPDATE_STACK_INSTANCES"
	deleteAction = "DELETE_STACK_INSTANCES"
	deployAction = "DEPLOY_STACK_SET"

	operationQueued     = "QUEUE_IN_PROGRESS"
	operationInProgress = "OPERATION_IN_PROGRESS"
	operationComplete   = "OPERATION_COMPLETE"
	operationFailed     = "OPERATION_FAILED"
	instanceWaiting     = "WAIT_IN_PROGRESS"
	instanceCancelled   = "CANCEL_COMPLETE"

	maxParallelOperations = 10
)

type setOperation struct {
	id, action       string
	status, message  string
	request          operationRequest
	agencies         setAgencies
	created, updated time.Time

	set       *stackSet
	content   content
	overrides *variables // nil to keep them
	accounts  []string
	done      chan struct{}
}

// operationRequest is what the four asynchronous calls have in common.
type operationRequest struct {
	setAddress
	Targets     deploymentTargets    `json:"deployment_targets"`
	Preferences operationPreferences `json:"operation_preferences"`
}

func (op *setOperation) places() []place {
	var places []place
	for _, region := range op.request.Targets.Regions {
		for _, account := range op.accounts {
			places = append(places, place{region, account})
		}
	}
	return places
}

func (op *setOperation) unfinished() bool {
	return op.status == operationQueued || op.status == operationInProgress
}

func (op *setOperation) overlaps(other *setOperation) bool {
	share := func(a, b []string) bool {
		return slices.ContainsFunc(a, func(item string) bool { return slices.Contains(b, item) })
	}
	return share(op.request.Targets.Regions, other.request.Targets.Regions) && share(op.accounts, other.accounts)
}

func (s *Server) createInstances(c *call) (any, error) { return s.overrideInstances(c, createAction) }
func (s *Server) updateInstances(c *call) (any, error) { return s.overrideInstances(c, updateAction) }

func (s *Server) overrideInstances(c *call, action string) (any, error) {
	var request struct {
		operationRequest
		Overrides *varOverrides `json:"var_overrides"`
	}
	if err := c.decode(&request); err != nil {
		return nil, err
	}
	op, err := s.newOperation(c, action, request.operationRequest)
	if err != nil {
		return nil, err
	}
	if op.overrides, err = s.loadOverrides(c, op.set, request.Overrides); err != nil {
		return nil, err
	}
	return s.accept(op), nil
}

func (s *Server) deleteInstances(c *call) (any, error) {
	var request operationRequest
	if err := c.decode(&request); err != nil {
		return nil, err
	}
	op, err := s.newOperation(c, deleteAction, request)
	if err != nil {
		return nil, err
	}
	return s.accept(op), nil
}

func (s *Server) deployStackSet(c *call) (any, error) {
	var request struct {
		operationRequest
		setContent
	}
	if err := c.decode(&request); err != nil {
		return nil, err
	}
	op, err := s.newOperation(c, deployAction, request.operationRequest)
	if err != nil {
		return nil, err
	}
	if op.content, err = s.loadSetContent(c, request.setContent); err != nil {
		return nil, err
	}
	for _, at := range op.places() {
		instance := op.set.instances[at]
		if instance == nil {
			continue
		}
		for _, name := range instance.overrides.names {
			if !slices.Contains(op.content.vars.names, name) {
				return nil, invalid.with("The stack instance %s overrides %s, which the new variables lack", at, name)
			}
		}
	}
	op.set.content, op.set.updated = op.content, s.now()
	return s.accept(op), nil
}

// newOperation checks what the four calls have in common. It changes nothing.
func (s *Server) newOperation(c *call, action string, request operationRequest) (*setOperation, error) {
	set, _, err := s.findSet(c, request.setAddress)
	if err != nil {
		return nil, err
	}
	room := 1
	if parallel := set.settings.ManagedOperation; parallel != nil && parallel.Parallel {
		room = maxParallelOperations
	}
	if set.active >= room {
		return nil, s.refuseBusySet(set)
	}
	accounts, err := s.selectAccounts(c, set, action, request.Targets)
	if err != nil {
		return nil, err
	}
	if err := request.Preferences.check(request.Targets.Regions, s.config.Readings); err != nil {
		return nil, err
	}
	op := &setOperation{
		id: uuid.NewString(), action: action, status: operationQueued, request: request, accounts: accounts,
		set: set, content: set.content, agencies: set.settings.setAgencies,
		created: s.now(), updated: s.now(), done: make(chan struct{}),
	}
	return op, s.checkPlaces(op)
}

// checkPlaces refuses to create an instance that exists, or to change one that does not.
func (s *Server) checkPlaces(op *setOperation) error {
	managed := map[string]bool{} // regions and accounts
	for at := range op.set.instances {
		managed[at.region], managed[at.account] = true, true
	}
	found := false
	for _, at := range op.places() {
		exists := op.set.instances[at] != nil
		found = found || exists
		unmanaged := !managed[at.region] || !managed[at.account]
		switch {
		case unmanaged && op.action == deployAction:
			return invalid.with("The stack set does not manage the region or the account of %s", at)
		case s.config.Readings.StrayPlacesSkipped:
		case exists && op.action == createAction:
			return invalid.with("The stack instance %s already exists", at)
		case !exists && op.action != createAction:
			return invalid.with("The stack set has no instance %s", at)
		}
	}
	if !found && op.action != createAction {
		return invalid.with("deployment_targets selects no stack instance")
	}
	return nil
}

// accept queues an operation behind those that share an instance with it.
func (s *Server) accept(op *setOperation) any {
	set := op.set
	var earlier []*setOperation
	for _, other := range set.operations {
		if other.unfinished() && op.overlaps(other) {
			earlier = append(earlier, other)
		}
	}
	set.operations = append(set.operations, op)
	set.active++

	// Units are checked only after the request has been accepted.
	var instances []*stackInstance
	missing := func(unit string) bool { return !s.organization.hasUnit(unit) }
	if i := slices.IndexFunc(op.request.Targets.Units, missing); i >= 0 {
		op.message = "The organizational unit " + op.request.Targets.Units[i] + " does not exist"
	} else {
		instances = s.targetInstances(op)
	}
	readings := s.config.Readings
	s.background(func() { s.runOperation(op, instances, earlier, readings) })
	return map[string]string{"stack_set_operation_id": op.id}
}

// targetInstances returns the instances that an operation acts on, and adds those that it creates.
func (s *Server) targetInstances(op *setOperation) []*stackInstance {
	var instances []*stackInstance
	for _, at := range op.places() {
		switch instance := op.set.instances[at]; {
		case instance != nil && op.action != createAction:
			instances = append(instances, instance)
		case instance == nil && op.action == createAction:
			instance = &stackInstance{place: at, units: s.organization.path(at.account), created: s.now()}
			s.setInstanceStatus(op, instance, instanceWaiting, "")
			op.set.instances[at] = instance
			op.set.order = append(op.set.order, instance)
			instances = append(instances, instance)
		}
	}
	if op.action == createAction {
		s.manageUnits(op.set, op.request.Targets.Units, op.accounts)
	}
	return instances
}

type operationSummary struct {
	setName
	Action  string `json:"action"`
	Status  string `json:"status"`
	Message string `json:"status_message,omitempty"`
	lifetime
}

func (op *setOperation) summary(readings Readings) operationSummary {
	summary := operationSummary{
		setName{op.set.id, op.set.name}, op.action, op.status, op.message, lifetimeOf(op.created, op.updated),
	}
	if op.action == deployAction && readings.DeploymentListedAsInstances {
		summary.Action = "DEPLOY_STACK_INSTANCES"
	}
	return summary
}

func (s *Server) listSetOperations(c *call) (any, error) {
	set, _, err := s.findSet(c, queryAddress(c))
	if err != nil {
		return nil, err
	}
	wanted, err := parseFilter(c, "status", "action")
	if err != nil {
		return nil, err
	}
	type listed struct {
		OperationID string `json:"operation_id"`
		operationSummary
	}
	var operations []listed
	for _, op := range set.operations {
		summary := op.summary(s.config.Readings)
		if wanted.allows("status", summary.Status) && wanted.allows("action", summary.Action) {
			operations = append(operations, listed{op.id, summary})
		}
	}
	return sortedPage(c, "stack_set_operations", operations)
}

func (s *Server) showSetOperation(c *call) (any, error) {
	set, _, err := s.findSet(c, queryAddress(c))
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(set.operations, func(op *setOperation) bool { return op.id == c.PathValue("id") })
	if i < 0 {
		return nil, notFound.with("The stack set operation %s does not exist", c.PathValue("id"))
	}
	op := set.operations[i]
	return struct {
		OperationID string `json:"stack_set_operation_id"`
		operationSummary
		setAgencies
		Targets     deploymentTargets    `json:"deployment_targets"`
		Preferences operationPreferences `json:"operation_preferences"`
	}{op.id, op.summary(s.config.Readings), op.agencies, op.request.Targets, op.request.Preferences}, nil
}
