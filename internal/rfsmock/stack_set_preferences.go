package rfsmock

import (
	"cmp"
	"slices"
)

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
	knownConcurrency := slices.Contains([]string{"", "SEQUENTIAL", "PARALLEL"}, p.RegionConcurrency)
	knownMode := p.ToleranceMode == "" || p.ToleranceMode == "STRICT_FAILURE_TOLERANCE" || p.soft()
	sameRegions := slices.Equal(slices.Sorted(slices.Values(p.RegionOrder)), slices.Sorted(slices.Values(regions)))
	twoTolerances := p.ToleranceCount != nil && p.TolerancePercent != nil
	twoConcurrencies := p.ConcurrencyCount != nil && p.ConcurrencyPercent != nil
	switch {
	case !knownConcurrency:
		return invalid.with("region_concurrency_type must be SEQUENTIAL or PARALLEL")
	case !knownMode:
		return invalid.with("failure_tolerance_mode must be STRICT_FAILURE_TOLERANCE or SOFT_FAILURE_TOLERANCE")
	case p.RegionOrder != nil && p.parallel():
		return invalid.with("region_order needs the region_concurrency_type SEQUENTIAL")
	case p.RegionOrder != nil && !sameRegions:
		return invalid.with("region_order must hold exactly the regions of deployment_targets")
	case twoTolerances || twoConcurrencies:
		return invalid.with("A count and a percentage exclude each other")
	case !p.inRange():
		return invalid.with("A count or a percentage of operation_preferences is out of range")
	case readings.ExcessConcurrencyRefused && p.hasExcessConcurrency():
		return invalid.with("max_concurrent_count may exceed failure_tolerance_count by one at most")
	}
	return nil
}

func (p operationPreferences) inRange() bool {
	const unlimited = 1 << 30
	within := func(value *int, least, most int) bool { return value == nil || least <= *value && *value <= most }
	tolerance := within(p.ToleranceCount, 0, unlimited) && within(p.TolerancePercent, 0, 100)
	concurrency := within(p.ConcurrencyCount, 1, unlimited) && within(p.ConcurrencyPercent, 1, 100)
	return tolerance && concurrency
}

// hasExcessConcurrency compares the two counts under the strict mode. Percentages are not compared.
func (p operationPreferences) hasExcessConcurrency() bool {
	if p.soft() || p.TolerancePercent != nil || p.ConcurrencyCount == nil {
		return false
	}
	tolerance := *cmp.Or(p.ToleranceCount, new(0))
	return *p.ConcurrencyCount > tolerance+1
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
