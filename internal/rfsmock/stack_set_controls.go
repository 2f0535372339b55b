package rfsmock

import "cmp"

// StackInstance is what a test can see of an instance, which is more than a client can.
type StackInstance struct {
	Status  string
	StackID string
	// Template and Vars are what was last deployed with success. Vars holds the text of each value.
	Template string
	Vars     map[string]string
	// Overridden names the variables that the instance overrides.
	Overridden []string
	// Deployments counts the operations that have tried to deploy the instance.
	Deployments int
}

// StackInstances returns the instances of a set of the first account, by "region/domain id".
func (s *Server) StackInstances(setName string) map[string]StackInstance {
	s.mu.Lock()
	defer s.mu.Unlock()
	instances := map[string]StackInstance{}
	for at, instance := range cmp.Or(s.project(DomainID, Region).stackSet(setName), &stackSet{}).instances {
		seen := StackInstance{
			Status: instance.status, Overridden: instance.overrides.names, Deployments: instance.deployments,
		}
		if instance.stack != nil {
			seen.StackID = instance.stack.id
		}
		if deployed := instance.deployed; deployed.template != nil {
			seen.Template = string(deployed.template.data)
			seen.Vars = deployed.vars.valueTexts()
		}
		instances[at.String()] = seen
	}
	return instances
}

// FailInstance makes every operation on a place fail with this cause, in every set, as it does
// when an agency is missing there. An empty cause ends that.
func (s *Server) FailInstance(region, domainID, cause string) {
	s.locked(func() { s.instanceFailures = withEntry(s.instanceFailures, place{region, domainID}, cause) })
}

// SettleStackSets waits until every operation on a stack set of the first account has ended, or the server is closed.
func (s *Server) SettleStackSets() {
	var operations []*setOperation
	s.locked(func() {
		for _, set := range s.project(DomainID, Region).stackSets {
			operations = append(operations, set.operations...)
		}
	})
	for _, op := range operations {
		s.await(op.done)
	}
}
