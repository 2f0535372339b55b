package rfsmock

import (
	"cmp"
	"slices"
)

// scenario is a scenario file that has been checked. It never changes, and its zero value sets up nothing.
type scenario struct {
	rights   Rights
	denied   []string
	readings Readings

	buckets          map[string]bucket
	accounts         []account
	organization     organization
	instanceFailures map[place]string

	rules    []scenarioRule
	replaced chan struct{} // closed when another scenario takes its place
}

// setScenario undoes the settings of the last scenario and makes those of the next. It deletes no data: an account or
// a bucket that the next one lacks stays, with all that it holds.
func (s *Server) setScenario(next scenario) {
	if s.scenario.replaced != nil {
		close(s.scenario.replaced)
	}
	next.replaced = make(chan struct{})
	s.scenario = next

	s.config.Readings = next.readings
	s.organization, s.instanceFailures = next.organization, next.instanceFailures
	s.credentials[AccessKey].Rights, s.credentials[AccessKey].Denied = next.rights, next.denied
	for _, known := range s.accounts {
		known.agencies = nil
	}
	for _, member := range next.accounts {
		added := s.addAccount(member.id, member.name)
		added.name, added.agencies = member.name, member.agencies
	}
	for name, wanted := range next.buckets {
		owner := cmp.Or(wanted.owner, DomainID)
		b := s.createBucket(name, owner, wanted.region)
		b.owner, b.region = owner, wanted.region
	}
	// A drift that is taken out and put back happens again.
	for _, p := range s.projects {
		for _, st := range p.stacks {
			st.repairedDrift = slices.DeleteFunc(st.repairedDrift, func(key string) bool { return !next.hasDrift(key) })
		}
	}
}
