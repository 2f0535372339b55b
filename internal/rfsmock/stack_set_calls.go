package rfsmock

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"
)

const setPath = "/v1/stack-sets/{set}"

var stackSetOperations = []operation{
	{"CreateStackSet", "POST /v1/stack-sets", 201, (*Server).createStackSet},
	{"ListStackSets", "GET /v1/stack-sets", 200, (*Server).listStackSets},
	{"ShowStackSetMetadata", "GET " + setPath + "/metadata", 200, (*Server).showStackSet},
	{"ShowStackSetTemplate", "GET " + setPath + "/templates", 307, (*Server).showStackSetTemplate},
	{"UpdateStackSet", "PATCH " + setPath, 204, (*Server).updateStackSet},
	{"DeleteStackSet", "DELETE " + setPath, 204, (*Server).deleteStackSet},
	{"DeployStackSet", "POST " + setPath + "/deployments", 202, (*Server).deployStackSet},
	{"CreateStackInstance", "POST " + setPath + "/stack-instances", 202, (*Server).createInstances},
	{"UpdateStackInstances", "PATCH " + setPath + "/stack-instances", 202, (*Server).updateInstances},
	{"DeleteStackInstance", "POST " + setPath + "/stack-instances/deletion", 202, (*Server).deleteInstances},
	{"ListStackInstances", "GET " + setPath + "/stack-instances", 200, (*Server).listInstances},
	{"ShowStackInstance", "GET " + setPath + "/stack-instances/{address...}", 200, (*Server).showInstance},
	{"ListStackSetOperations", "GET " + setPath + "/operations", 200, (*Server).listSetOperations},
	{"ShowStackSetOperationMetadata", "GET " + setPath + "/operations/{id}/metadata", 200, (*Server).showSetOperation},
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
	owner, err := s.ownerOfSets(c, request.Identity)
	if err := cmp.Or(err, checkName("stack_set_name", request.Name), request.check(model)); err != nil {
		return nil, err
	}
	lacksAgency := request.AdministrationName+request.AdministrationURN == "" || request.ManagedName == ""
	switch {
	case model != selfManaged && model != serviceManaged:
		return nil, invalid.with("permission_model must be SELF_MANAGED or SERVICE_MANAGED")
	case model == selfManaged && request.Identity != "":
		return nil, invalid.with("A SELF_MANAGED stack set takes no call_identity")
	case model == selfManaged && lacksAgency:
		return nil, fieldMissing.with("A SELF_MANAGED stack set needs an administration agency and managed_agency_name")
	case model == serviceManaged && owner.account.id != DomainID:
		return nil, forbidden.with(
			"Only the management account or a delegated administrator may create a SERVICE_MANAGED stack set")
	case owner.stackSet(request.Name) != nil:
		return nil, conflict.with("The stack set %s already exists", request.Name)
	case s.countInAccount(owner.account, func(p *project) int { return len(p.stackSets) }) >= defaultQuota:
		return nil, forbidden.with("The quota of %d stack sets is reached", defaultQuota)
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

// lifetime ends every such object.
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
	return setSummary{
		setName:     setName{set.id, set.name},
		Description: set.settings.Description,
		Model:       set.model,
		Status:      status,
		lifetime:    lifetimeOf(set.created, set.updated),
	}
}

func (s *Server) listStackSets(c *call) (any, error) {
	owner, err := s.ownerOfSets(c, c.query.Get("call_identity"))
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
	return sortedPage(c, "stack_sets", sets)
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
		return nil, s.refuseBusySet(set)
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

func (s *Server) refuseBusySet(set *stackSet) error {
	if s.config.Readings.BusySetIs409 {
		return conflict.with("Another request is being handled on the stack set %s", set.name)
	}
	return forbidden.with("The stack set %s is in the status %s", set.name, operationInProgress)
}

func (s *Server) deleteStackSet(c *call) (any, error) {
	set, owner, err := s.findSet(c, queryAddress(c))
	gone := err != nil && errorReply(err).status == http.StatusNotFound
	switch {
	case gone && s.config.Readings.DeletingGoneSetSucceeds:
		return nil, nil
	case err != nil:
		return nil, err
	case set.active > 0:
		return nil, s.refuseBusySet(set)
	case len(set.instances) > 0:
		return nil, forbidden.with("The stack set %s still has stack instances", set.name)
	}
	owner.stackSets = slices.DeleteFunc(owner.stackSets, func(other *stackSet) bool { return other == set })
	return nil, nil
}
