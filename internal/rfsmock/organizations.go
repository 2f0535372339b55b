package rfsmock

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// RootID is the root of the one organization, which the first account manages.
const RootID = "r-00000000000000000000000000000000"

// organization is a tree of units and accounts. Its zero value holds the management account alone.
type organization struct {
	units, members map[string]string // id => the id of its parent
	delegated      []string          // the accounts that may administer stack sets
}

// AddUnit adds an organizational unit under the root or another unit, and returns its id.
func (s *Server) AddUnit(parent, name string) string {
	id := fmt.Sprintf("ou-%.16x", sha256.Sum256([]byte(parent+"/"+name)))
	s.locked(func() { s.organization.units = withEntry(s.organization.units, id, parent) })
	return id
}

// PlaceAccount puts an account in a unit or in the root, or moves it there.
func (s *Server) PlaceAccount(domainID, unit string) {
	s.locked(func() { s.organization.members = withEntry(s.organization.members, domainID, unit) })
}

// ExpelAccount takes an account out of the organization.
func (s *Server) ExpelAccount(domainID string) {
	s.locked(func() { delete(s.organization.members, domainID) })
}

// DelegateAdministrator makes a member account an administrator of stack sets, and returns keys for it.
func (s *Server) DelegateAdministrator(domainID string) Credential {
	s.locked(func() { s.organization.delegated = append(s.organization.delegated, domainID) })
	return s.AddCredential(Credential{DomainID: domainID})
}

func withEntry[K comparable, V any](m map[K]V, key K, value V) map[K]V {
	if m == nil {
		m = map[K]V{}
	}
	m[key] = value
	return m
}

func (o *organization) hasUnit(id string) bool { return id == RootID || o.units[id] != "" }

func (o *organization) delegatesTo(a *account) bool { return slices.Contains(o.delegated, a.id) }

// path lists the units that hold an account, innermost first.
func (o *organization) path(domainID string) []string {
	var units []string
	for unit := o.members[domainID]; unit != ""; unit = o.units[unit] {
		units = append(units, unit)
	}
	return units
}

// holds reports whether an account is in or below one of the units.
func (o *organization) holds(units []string, domainID string) bool {
	return slices.ContainsFunc(o.path(domainID), func(unit string) bool { return slices.Contains(units, unit) })
}

var organizationOperations = []operation{
	{"ShowOrganization", "GET /v1/organizations", 200, (*Server).showOrganization},
	{"ListRoots", "GET /v1/organizations/roots", 200, (*Server).listRoots},
	{"ListEntities", "GET /v1/organizations/entities", 200, (*Server).listEntities},
}

// Organizations publishes few of its codes; these are stand-ins in its format.
var (
	notAdministrator = refusal{http.StatusForbidden, "Organizations.1001"}
	noSuchParent     = refusal{http.StatusNotFound, "Organizations.1201"}
)

func (s *Server) admitToOrganizations(c *call) error {
	readings := s.config.Readings
	if inEurope := strings.HasSuffix(c.Host, ".myhuaweicloud.eu"); inEurope {
		atGlobalHost := c.Host == "organizations.myhuaweicloud.eu"
		if atGlobalHost != readings.OrganizationsGlobalInEurope {
			return errNoSuchRoute
		}
	}
	if err := s.authenticate(c); err != nil {
		return err
	}
	if c.caller.Token != "" && !readings.OrganizationsTakesTokens {
		return badSignature.with("Incorrect IAM authentication information: the request is not signed")
	}
	administrator := c.account.id == DomainID || s.organization.delegatesTo(c.account)
	if !administrator || !c.caller.may(c) {
		const format = "Only the management account or a delegated administrator may call %s"
		return notAdministrator.with(format, c.operation)
	}
	return nil
}

type entity struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Type string `json:"type,omitempty"`
}

func (s *Server) showOrganization(*call) (any, error) {
	return map[string]any{"organization": map[string]string{
		"id":                      "o-00000000000000000000000000000000",
		"management_account_id":   DomainID,
		"management_account_name": DomainName,
	}}, nil
}

func (s *Server) listRoots(c *call) (any, error) {
	return page(c, "roots", []entity{{ID: RootID, Name: "root"}})
}

func (s *Server) listEntities(c *call) (any, error) {
	o, parent := &s.organization, c.query.Get("parent_id")
	if !o.hasUnit(parent) {
		return nil, noSuchParent.with("No root or organizational unit has the id %q", parent)
	}
	var children []entity
	if parent == RootID && o.members[DomainID] == "" {
		children = append(children, entity{DomainID, DomainName, "account"})
	}
	add := func(parents map[string]string, kind string) {
		for _, id := range slices.Sorted(maps.Keys(parents)) {
			if parents[id] == parent {
				children = append(children, entity{id, id, kind})
			}
		}
	}
	add(o.units, "organizational_unit")
	add(o.members, "account")
	return page(c, "entities", children)
}
