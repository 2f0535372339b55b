package rfsmock

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// place is where an instance is.
type place struct{ region, account string }

func (p place) String() string { return p.region + "/" + p.account }

type deploymentTargets struct {
	Regions     []string `json:"regions"`
	Accounts    []string `json:"domain_ids,omitempty"`
	AccountsURI string   `json:"domain_ids_uri,omitempty"`
	Units       []string `json:"organizational_unit_ids,omitempty"`
	Filter      string   `json:"domain_id_filter_type,omitempty"`
}

const maxAccountFileBytes = 100 << 10

var (
	domainIDPattern    = regexp.MustCompile(`^[0-9a-f]{32}$`)
	accountsURIPattern = regexp.MustCompile(`^https?://[^?\s]*\.csv(\?\S+)?$`)
)

// selectAccounts checks the targets of an operation, and returns the accounts that they select.
func (s *Server) selectAccounts(c *call, set *stackSet, action string, t deploymentTargets) ([]string, error) {
	if len(t.Regions) == 0 {
		return nil, fieldMissing.with("deployment_targets.regions is required")
	}
	for i, region := range t.Regions {
		if !slices.Contains(regions, region) || slices.Contains(t.Regions[:i], region) {
			return nil, invalid.with("The region %s is unknown or given twice", region)
		}
	}
	listed, err := s.listedAccounts(c, t)
	if err != nil {
		return nil, err
	}
	if set.model == serviceManaged {
		return s.accountsInUnits(set, action, t, listed)
	}
	if len(t.Units) > 0 || t.Filter != "" || len(listed) == 0 {
		return nil, invalid.with(
			"A SELF_MANAGED stack set takes accounts, and neither organizational units nor a filter type")
	}
	return slices.Sorted(maps.Keys(listed)), nil
}

func (s *Server) listedAccounts(c *call, t deploymentTargets) (map[string]bool, error) {
	ids := t.Accounts
	if t.AccountsURI != "" {
		data, err := s.readURI(c.project, t.AccountsURI)
		switch {
		case t.Accounts != nil:
			return nil, invalid.with("Only one of domain_ids and domain_ids_uri may be given")
		case err != nil:
			return nil, invalid.with("domain_ids_uri cannot be read: %v", err)
		case !accountsURIPattern.MatchString(t.AccountsURI):
			return nil, invalid.with("domain_ids_uri must name a .csv file")
		case len(data) > maxAccountFileBytes:
			return nil, invalid.with("The file behind domain_ids_uri is larger than 100 KB")
		}
		ids = strings.FieldsFunc(string(data), func(r rune) bool { return r == ',' || r == '\r' || r == '\n' })
	}
	listed := map[string]bool{}
	for _, id := range ids {
		if err := checkPattern("A domain id", id, domainIDPattern, invalid); err != nil {
			return nil, err
		}
		listed[id] = true
	}
	return listed, nil
}

// accountsInUnits goes by where accounts are now, not by where they were when their instances were made.
func (s *Server) accountsInUnits(
	set *stackSet, action string, t deploymentTargets, listed map[string]bool,
) ([]string, error) {
	filter := cmp.Or(t.Filter, "NONE")
	switch {
	case len(t.Units) == 0:
		return nil, fieldMissing.with("A SERVICE_MANAGED stack set needs organizational_unit_ids")
	case !slices.Contains([]string{"NONE", "INTERSECTION", "DIFFERENCE", "UNION"}, filter):
		return nil, invalid.with("domain_id_filter_type %s is unknown", filter)
	case (filter == "NONE") != (len(listed) == 0):
		return nil, invalid.with("Accounts must be listed with every domain_id_filter_type but NONE, and only then")
	case filter == "UNION" && action == createAction:
		return nil, invalid.with("UNION cannot be used to create stack instances")
	}
	for _, unit := range t.Units {
		if action != createAction && !slices.Contains(set.managedUnits, unit) {
			return nil, invalid.with("The stack set does not manage the organizational unit %s", unit)
		}
	}
	selected := map[string]bool{}
	for id := range s.organization.members {
		if s.organization.holds(t.Units, id) {
			selected[id] = true
		}
	}
	switch filter {
	case "INTERSECTION":
		maps.DeleteFunc(selected, func(id string, _ bool) bool { return !listed[id] })
	case "DIFFERENCE":
		maps.DeleteFunc(selected, func(id string, _ bool) bool { return listed[id] })
	case "UNION":
		maps.Copy(selected, listed)
	}
	delete(selected, DomainID) // the management account is never a target
	return slices.Sorted(maps.Keys(selected)), nil
}

// manageUnits records the units that a creation names, and those below them that hold its accounts.
func (s *Server) manageUnits(set *stackSet, units, accounts []string) {
	managed := slices.Concat(set.managedUnits, units)
	for _, id := range accounts {
		path := s.organization.path(id)
		// A path ends at the root. Drop what lies above the outermost named unit.
		for len(path) > 0 && !slices.Contains(units, path[len(path)-1]) {
			path = path[:len(path)-1]
		}
		managed = append(managed, path...)
	}
	set.managedUnits = slices.Compact(slices.Sorted(slices.Values(managed)))
	set.namedUnits = slices.Compact(slices.Sorted(slices.Values(slices.Concat(set.namedUnits, units))))
}

// pruneUnits forgets the units in which none of the remaining instances was created.
func (set *stackSet) pruneUnits() {
	used := map[string]bool{}
	for _, instance := range set.instances {
		for _, unit := range instance.units {
			used[unit] = true
		}
	}
	unused := func(unit string) bool { return !used[unit] }
	set.namedUnits = slices.DeleteFunc(set.namedUnits, unused)
	set.managedUnits = slices.DeleteFunc(set.managedUnits, unused)
}
