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

var domainIDPattern = regexp.MustCompile(`^[0-9a-f]{32}$`)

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
		return nil, invalid.with("A SELF_MANAGED stack set takes accounts, and neither organizational units nor a filter type")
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
		case len(data) > maxAccountFileBytes:
			return nil, invalid.with("The file behind domain_ids_uri is larger than 100 KB")
		}
		ids = strings.FieldsFunc(string(data), func(r rune) bool { return r == ',' || r == '\n' })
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
func (s *Server) accountsInUnits(set *stackSet, action string, t deploymentTargets, listed map[string]bool) ([]string, error) {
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
	if filter == "UNION" {
		maps.Copy(selected, listed)
	}
	for id := range s.organization.members {
		if s.organization.holds(t.Units, id) && listed[id] == (filter == "INTERSECTION") {
			selected[id] = true
		}
	}
	delete(selected, DomainID)
	return slices.Sorted(maps.Keys(selected)), nil
}

// manageUnits records the units that a creation names, and those below them that hold its accounts.
func (s *Server) manageUnits(set *stackSet, units, accounts []string) {
	managed := slices.Concat(set.managedUnits, units)
	for _, id := range accounts {
		path := s.organization.path(id)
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
	set.namedUnits, set.managedUnits = slices.DeleteFunc(set.namedUnits, unused), slices.DeleteFunc(set.managedUnits, unused)
}

type operationPreferences struct {
	RegionConcurrency  string   `json:"region_concurrency_type,omitempty"`
	RegionOrder        []string `json:"region_order,omitempty"`
	ToleranceCount     *int     `json:"failure_tolerance_count,omitempty"`
	TolerancePercent   *int     `json:"failure_tolerance_percentage,omitempty"`
	ConcurrencyCount   *int     `json:"max_concurrent_count,omitempty"`
	ConcurrencyPercent *int     `json:"max_concurrent_percentage,omitempty"`
	ToleranceMode      string   `json:"failure_tolerance_mode,omitempty"`
}

func (p operationPreferences) parallel() bool { return p.RegionConcurrency == "PARALLEL" }
func (p operationPreferences) soft() bool     { return p.ToleranceMode == "SOFT_FAILURE_TOLERANCE" }

func (p operationPreferences) check(regions []string, readings Readings) error {
	outside := func(value *int, least, most int) bool { return value != nil && (*value < least || *value > most) }
	const unlimited = 1 << 30
	switch {
	case !p.parallel() && p.RegionConcurrency != "" && p.RegionConcurrency != "SEQUENTIAL":
		return invalid.with("region_concurrency_type must be SEQUENTIAL or PARALLEL")
	case !p.soft() && p.ToleranceMode != "" && p.ToleranceMode != "STRICT_FAILURE_TOLERANCE":
		return invalid.with("failure_tolerance_mode must be STRICT_FAILURE_TOLERANCE or SOFT_FAILURE_TOLERANCE")
	case p.RegionOrder != nil && p.parallel():
		return invalid.with("region_order needs the region_concurrency_type SEQUENTIAL")
	case p.RegionOrder != nil && !slices.Equal(slices.Sorted(slices.Values(p.RegionOrder)), slices.Sorted(slices.Values(regions))):
		return invalid.with("region_order must hold exactly the regions of deployment_targets")
	case p.ToleranceCount != nil && p.TolerancePercent != nil, p.ConcurrencyCount != nil && p.ConcurrencyPercent != nil:
		return invalid.with("A count and a percentage exclude each other")
	case outside(p.ToleranceCount, 0, unlimited), outside(p.TolerancePercent, 0, 100),
		outside(p.ConcurrencyCount, 1, unlimited), outside(p.ConcurrencyPercent, 1, 100):
		return invalid.with("A count or a percentage of operation_preferences is out of range")
	case readings.ExcessConcurrencyRefused && !p.soft() && p.TolerancePercent == nil &&
		outside(p.ConcurrencyCount, 1, *cmp.Or(p.ToleranceCount, new(0))+1):
		return invalid.with("max_concurrent_count may exceed failure_tolerance_count by one at most")
	}
	return nil
}

// limits returns how many of a region's instances may fail, and how many may run at once.
func (p operationPreferences) limits(instances int) (tolerance, concurrency int) {
	share := func(count, percent *int) int {
		if percent != nil {
			return instances * *percent / 100
		}
		return *cmp.Or(count, new(0))
	}
	return share(p.ToleranceCount, p.TolerancePercent), max(share(p.ConcurrencyCount, p.ConcurrencyPercent), 1)
}
