package rfsmock

import (
	"cmp"
	"slices"
	"time"
)

const (
	selfManaged    = "SELF_MANAGED"
	serviceManaged = "SERVICE_MANAGED"
)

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
	active       int              // operations that keep the set busy; see Readings.LateIdle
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
	if model == serviceManaged && settings.setAgencies != (setAgencies{}) {
		return invalid.with("A SERVICE_MANAGED stack set takes no agencies")
	}
	return cmp.Or(
		checkDescription("stack_set_description", *cmp.Or(settings.Description, new(""))),
		checkDescription("initial_stack_description", *cmp.Or(settings.InitialStackDescription, new(""))),
		checkAgency("administration_agency", settings.AdministrationName, settings.AdministrationURN),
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
	vars := varsSource{VarsBody: source.VarsBody, VarsURI: source.VarsURI}
	return s.loadContent(c.project, source.templateSource, vars)
}

// setAddress is how a request says which set it means, beside the name.
type setAddress struct {
	ID       string `json:"stack_set_id"`
	Identity string `json:"call_identity"`
}

func queryAddress(c *call) setAddress {
	return setAddress{c.query.Get("stack_set_id"), c.query.Get("call_identity")}
}

// ownerOfSets returns the project whose sets a caller addresses under an identity.
func (s *Server) ownerOfSets(c *call, identity string) (*project, error) {
	switch {
	case identity == "" || identity == "SELF":
		return c.project, nil
	case identity != "DELEGATED_ADMIN":
		return nil, invalid.with("call_identity must be SELF or DELEGATED_ADMIN")
	case !s.organization.delegatesTo(c.account):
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
	name := c.PathValue("set")
	owner, err := s.ownerOfSets(c, address.Identity)
	if err := cmp.Or(checkName("stack_set_name", name), checkID("stack_set_id", address.ID), err); err != nil {
		return nil, nil, err
	}
	if set := owner.stackSet(name); set.visible(c, owner) {
		return set, owner, checkGuard("stack_set_id", address.ID, set.id, invalid)
	}
	management := s.project(DomainID, c.project.region)
	lacksIdentity := s.organization.delegatesTo(c.account) && management.stackSet(name).visible(c, management)
	if lacksIdentity && !s.config.Readings.UndelegatedCallIs404 {
		return nil, nil, forbidden.with("The stack set %s belongs to the management account", name)
	}
	return nil, nil, notFound.with("The stack set %s does not exist", name)
}
