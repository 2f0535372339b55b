package rfsmock

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"
)

const (
	selfManaged    = "SELF_MANAGED"
	serviceManaged = "SERVICE_MANAGED"
	stackSetQuota  = 100
)

var stackSetOperations = []operation{
	{"CreateStackSet", "POST /v1/stack-sets", http.StatusCreated, (*Server).createStackSet},
	{"ListStackSets", "GET /v1/stack-sets", http.StatusOK, (*Server).listStackSets},
	{"ShowStackSetMetadata", "GET /v1/stack-sets/{set}/metadata", http.StatusOK, (*Server).showStackSet},
	{"ShowStackSetTemplate", "GET /v1/stack-sets/{set}/templates", http.StatusTemporaryRedirect, (*Server).showStackSetTemplate},
	{"UpdateStackSet", "PATCH /v1/stack-sets/{set}", http.StatusNoContent, (*Server).updateStackSet},
	{"DeleteStackSet", "DELETE /v1/stack-sets/{set}", http.StatusNoContent, (*Server).deleteStackSet},
	{"DeployStackSet", "POST /v1/stack-sets/{set}/deployments", http.StatusAccepted, (*Server).deployStackSet},
	{"CreateStackInstance", "POST /v1/stack-sets/{set}/stack-instances", http.StatusAccepted, (*Server).createInstances},
	{"UpdateStackInstances", "PATCH /v1/stack-sets/{set}/stack-instances", http.StatusAccepted, (*Server).updateInstances},
	{"DeleteStackInstance", "POST /v1/stack-sets/{set}/stack-instances/deletion", http.StatusAccepted, (*Server).deleteInstances},
	{"ListStackInstances", "GET /v1/stack-sets/{set}/stack-instances", http.StatusOK, (*Server).listInstances},
	{"ShowStackInstance", "GET /v1/stack-sets/{set}/stack-instances/{address...}", http.StatusOK, (*Server).showInstance},
	{"ListStackSetOperations", "GET /v1/stack-sets/{set}/operations", http.StatusOK, (*Server).listSetOperations},
	{"ShowStackSetOperationMetadata", "GET /v1/stack-sets/{set}/operations/{id}/metadata", http.StatusOK, (*Server).showSetOperation},
}

type stackSet struct {
	id, name, model  string
	settings         setSettings
	content          content
	created, updated time.Time

	namedUnits   []string // by creations, as the metadata shows them
	managedUnits []string // those, and the units below them that had an account selected
	instances    map[place]*stackInstance
	order        []*stackInstance // oldest first, the deleted ones included
	operations   []*setOperation  // oldest first
	active       int              // operations that have not let go of the set
}

// setSettings is the part of a set, and of requests, that UpdateStackSet changes.
type setSettings struct {
	Description             *string `json:"stack_set_description,omitempty"`
	InitialStackDescription *string `json:"initial_stack_description,omitempty"`
	setAgencies
	ManagedOperation *struct {
		Parallel bool `json:"enable_parallel_operation"`
	} `json:"managed_operation,omitempty"`
}

type setAgencies struct {
	AdministrationName string `json:"administration_agency_name,omitempty"`
	AdministrationURN  string `json:"administration_agency_urn,omitempty"`
	ManagedName        string `json:"managed_agency_name,omitempty"`
}

func (settings setSettings) check(model string) error {
	switch {
	case model == serviceManaged && settings.setAgencies != setAgencies{}:
		return invalid.with("A SERVICE_MANAGED stack set takes no agencies")
	case settings.AdministrationName != "" && settings.AdministrationURN != "":
		return invalid.with("Only one of administration_agency_name and administration_agency_urn may be given")
	}
	return cmp.Or(
		checkDescription("stack_set_description", *cmp.Or(settings.Description, new(""))),
		checkDescription("initial_stack_description", *cmp.Or(settings.InitialStackDescription, new(""))),
		checkLength("administration_agency_name", settings.AdministrationName, 0, 64),
		checkLength("managed_agency_name", settings.ManagedName, 0, 64),
	)
}

// setContent is the part of a request that gives a set its template and variables.
type setContent struct {
	templateSource
	VarsBody string `json:"vars_body"`
	VarsURI  string `json:"vars_uri"`
}

func (s *Server) loadSetContent(c *call, source setContent) (content, error) {
	return s.loadContent(c.project, source.templateSource, varsSource{VarsBody: source.VarsBody, VarsURI: source.VarsURI})
}

// setAddress is how a request says which set it means, beside the name.
type setAddress struct {
	ID       string `json:"stack_set_id"`
	Identity string `json:"call_identity"`
}

func queryAddress(c *call) setAddress {
	return setAddress{c.query.Get("stack_set_id"), c.query.Get("call_identity")}
}

// setOwner returns the project whose sets a caller addresses under an identity.
func (s *Server) setOwner(c *call, identity string) (*project, error) {
	switch {
	case identity == "" || identity == "SELF":
		return c.project, nil
	case identity != "DELEGATED_ADMIN":
		return nil, invalid.with("call_identity must be SELF or DELEGATED_ADMIN")
	case !slices.Contains(s.organization.delegated, c.account.id):
		return nil, forbidden.with("The account is not a delegated administrator of stack sets")
	}
	return s.project(DomainID, c.project.region), nil
}

func (p *project) stackSet(name string) *stackSet {
	if i := slices.IndexFunc(p.stackSets, func(set *stackSet) bool { return set.name == name }); i >= 0 {
		return p.stackSets[i]
	}
	return nil
}

// visible reports whether a caller who addresses the sets of owner sees this one.
func (set *stackSet) visible(c *call, owner *project) bool {
	return set != nil && (owner == c.project || set.model == serviceManaged)
}

// findSet returns the set that a call names, and its project.
func (s *Server) findSet(c *call, address setAddress) (*stackSet, *project, error) {
	owner, err := s.setOwner(c, address.Identity)
	if err != nil {
		return nil, nil, err
	}
	name := c.PathValue("set")
	if set := owner.stackSet(name); set.visible(c, owner) {
		return set, owner, checkGuard("stack_set_id", address.ID, set.id, invalid)
	}
	management := s.project(DomainID, c.project.region)
	if slices.Contains(s.organization.delegated, c.account.id) && management.stackSet(name).visible(c, management) && !s.config.Readings.UndelegatedCallIs404 {
		return nil, nil, forbidden.with("The stack set %s belongs to the management account", name)
	}
	return nil, nil, notFound.with("The stack set %s does not exist", name)
}

func (s *Server) createStackSet(c *call) (any, error) {
	var request struct {
		Name     string `json:"stack_set_name"`
		Model    string `json:"permission_model"`
		Identity string `json:"call_identity"`
		setSettings
		setContent
	}
	if err := c.decode(&request); err != nil {
		return nil, err
	}
	model := cmp.Or(request.Model, selfManaged)
	owner, err := s.setOwner(c, request.Identity)
	if err := cmp.Or(err, checkName("stack_set_name", request.Name), request.check(model)); err != nil {
		return nil, err
	}
	switch {
	case model != selfManaged && model != serviceManaged:
		return nil, invalid.with("permission_model must be SELF_MANAGED or SERVICE_MANAGED")
	case model == selfManaged && request.Identity != "":
		return nil, invalid.with("A SELF_MANAGED stack set takes no call_identity")
	case model == selfManaged && (request.AdministrationName+request.AdministrationURN == "" || request.ManagedName == ""):
		return nil, fieldMissing.with("A SELF_MANAGED stack set needs an administration agency and managed_agency_name")
	case model == serviceManaged && owner.account.id != DomainID:
		return nil, forbidden.with("Only the management account or a delegated administrator may create a SERVICE_MANAGED stack set")
	case owner.stackSet(request.Name) != nil:
		return nil, conflict.with("The stack set %s already exists", request.Name)
	case len(owner.stackSets) >= stackSetQuota:
		return nil, forbidden.with("The quota of %d stack sets is reached", stackSetQuota)
	}
	loaded, err := s.loadSetContent(c, request.setContent)
	if err != nil {
		return nil, err
	}
	set := &stackSet{
		id: uuid.NewString(), name: request.Name, model: model, settings: request.setSettings, content: loaded,
		created: s.now(), updated: s.now(), instances: map[place]*stackInstance{},
	}
	owner.stackSets = append(owner.stackSets, set)
	return map[string]string{"stack_set_id": set.id}, nil
}

// setName begins every object that RFS returns about a set.
type setName struct {
	ID   string `json:"stack_set_id"`
	Name string `json:"stack_set_name"`
}

// lifetime ends them.
type lifetime struct {
	Created string `json:"create_time"`
	Updated string `json:"update_time"`
}

func lifetimeOf(created, updated time.Time) lifetime {
	return lifetime{milliseconds(created), milliseconds(updated)}
}

type setSummary struct {
	setName
	Description *string `json:"stack_set_description,omitempty"`
	Model       string  `json:"permission_model"`
	Status      string  `json:"status"`
	lifetime
}

func (set *stackSet) summary() setSummary {
	status := "IDLE"
	if set.active > 0 {
		status = operationInProgress
	}
	return setSummary{setName{set.id, set.name}, set.settings.Description, set.model, status, lifetimeOf(set.created, set.updated)}
}

// byCreation takes items oldest first, and returns them as the sort parameters of a call ask.
func byCreation[T any](c *call, items []T) ([]T, error) {
	keys, directions := c.query["sort_key"], c.query["sort_dir"]
	switch {
	case len(keys) != len(directions) || slices.ContainsFunc(keys, func(key string) bool { return key != "create_time" }):
		return nil, invalid.with("sort_key must be create_time, and come with one sort_dir")
	case len(directions) == 0 || directions[0] == "desc":
		slices.Reverse(items)
	case directions[0] != "asc":
		return nil, invalid.with("sort_dir must be asc or desc")
	}
	return items, nil
}

func (s *Server) listStackSets(c *call) (any, error) {
	owner, err := s.setOwner(c, c.query.Get("call_identity"))
	if err != nil {
		return nil, err
	}
	wanted, err := parseFilter(c, "permission_model")
	if err != nil {
		return nil, err
	}
	var sets []setSummary
	for _, set := range owner.stackSets {
		if set.visible(c, owner) && wanted.allows("permission_model", set.model) {
			sets = append(sets, set.summary())
		}
	}
	if sets, err = byCreation(c, sets); err != nil {
		return nil, err
	}
	return page(c, "stack_sets", sets)
}

func (s *Server) showStackSet(c *call) (any, error) {
	set, _, err := s.findSet(c, queryAddress(c))
	if err != nil {
		return nil, err
	}
	summary := set.summary()
	return struct {
		setName
		setSettings
		variables
		Model  string   `json:"permission_model"`
		Status string   `json:"status"`
		Units  []string `json:"organizational_unit_ids,omitempty"`
		lifetime
	}{summary.setName, set.settings, set.content.vars, set.model, summary.Status, set.namedUnits, summary.lifetime}, nil
}

func (s *Server) showStackSetTemplate(c *call) (any, error) {
	set, _, err := s.findSet(c, queryAddress(c))
	if err != nil {
		return nil, err
	}
	return s.redirectToTemplate(set.content.template)
}

func (s *Server) updateStackSet(c *call) (any, error) {
	var request struct {
		setAddress
		setSettings
	}
	if err := c.decode(&request); err != nil {
		return nil, err
	}
	set, _, err := s.findSet(c, request.setAddress)
	if err != nil {
		return nil, err
	}
	if err := request.check(set.model); err != nil {
		return nil, err
	}
	if set.active > 0 {
		return nil, s.setBusy(set)
	}

	settings, readings := &set.settings, s.config.Readings
	describe := func(description **string, sent *string) {
		if sent != nil && (*sent != "" || !readings.EmptySettingsIgnored) {
			*description = sent
		}
	}
	describe(&settings.Description, request.Description)
	describe(&settings.InitialStackDescription, request.InitialStackDescription)
	if request.AdministrationName+request.AdministrationURN != "" && !readings.OldAgencyShown {
		settings.AdministrationName, settings.AdministrationURN = "", ""
	}
	settings.AdministrationName = cmp.Or(request.AdministrationName, settings.AdministrationName)
	settings.AdministrationURN = cmp.Or(request.AdministrationURN, settings.AdministrationURN)
	settings.ManagedName = cmp.Or(request.ManagedName, settings.ManagedName)
	settings.ManagedOperation = cmp.Or(request.ManagedOperation, settings.ManagedOperation)
	set.updated = s.now()
	if readings.SetUpdateAnswers200 {
		return jsonReply(http.StatusOK, nil), nil
	}
	return nil, nil
}

func (s *Server) setBusy(set *stackSet) error {
	if s.config.Readings.BusySetIs409 {
		return conflict.with("Another request is being handled on the stack set %s", set.name)
	}
	return forbidden.with("The stack set %s is in the status %s", set.name, operationInProgress)
}

func (s *Server) deleteStackSet(c *call) (any, error) {
	set, owner, err := s.findSet(c, queryAddress(c))
	switch {
	case set == nil && s.config.Readings.DeletingGoneSetSucceeds && errorReply(err).status == http.StatusNotFound:
		return nil, nil
	case err != nil:
		return nil, err
	case set.active > 0:
		return nil, s.setBusy(set)
	case len(set.instances) > 0:
		return nil, forbidden.with("The stack set %s still has stack instances", set.name)
	}
	owner.stackSets = slices.DeleteFunc(owner.stackSets, func(other *stackSet) bool { return other == set })
	return nil, nil
}
