package main

import "cmp"

const setsPath = "/v1/stack-sets"

// A stackSet is one that a trial has made. Its only instance is in the probe's own account and region.
type stackSet struct {
	*trial

	name, path string
}

func (t *trial) stackSet(name string) *stackSet {
	return &stackSet{trial: t, name: name, path: setsPath + "/" + name}
}

// newStackSet makes a set without instances, whose agencies need not exist.
func (t *trial) newStackSet(suffix string) *stackSet {
	s := t.stackSet(t.prefix + "-" + suffix)
	body := content(fragileTemplate, soundVars)
	body["stack_set_name"], body["initial_stack_description"] = s.name, s.name
	body["administration_agency_name"] = cmp.Or(t.administrationAgency, t.prefix)
	body["managed_agency_name"] = cmp.Or(t.managedAgency, t.prefix)
	remove := func(t *trial) bool { return t.stackSet(s.name).remove() }
	t.require(t.create("POST "+setsPath, body, object{"the stack set " + s.name, remove}))
	return s
}

func (s *stackSet) tryMetadata() reply { return s.ask("GET "+s.path+"/metadata", nil) }

func (s *stackSet) idle() bool { return !busy(s.require(s.tryMetadata())) }

func (s *stackSet) instances() []fields {
	return s.must("GET "+s.path+"/stack-instances", nil).list("stack_instances")
}

// start asks for an operation on the instance, at a path within the set.
func (s *stackSet) start(method, path string, body fields) reply {
	body["deployment_targets"] = fields{"regions": []string{s.session.Region()}, "domain_ids": []string{s.account}}
	return s.ask(method+" "+s.path+path, body)
}

// awaitEnd waits for an operation, and returns its metadata.
func (s *stackSet) awaitEnd(started reply) (operation reply) {
	s.require(started)
	s.await(func() bool {
		operation = s.must("GET "+s.path+"/operations/"+started.text("stack_set_operation_id")+"/metadata", nil)
		return !busy(operation)
	})
	return operation
}

// awaitIdle is awaitEnd that also waits until the set takes another operation.
func (s *stackSet) awaitIdle(started reply) reply {
	operation := s.awaitEnd(started)
	s.await(s.idle)
	return operation
}

func (s *stackSet) deleteInstance() {
	deletion := s.awaitIdle(s.start("POST", "/stack-instances/deletion", fields{}))
	s.expect(deletion.text("status") == operationComplete, "the set's instance could not be deleted")
	s.await(func() bool { return len(s.instances()) == 0 })
}

const operationComplete = "OPERATION_COMPLETE"

// remove takes the next step towards deleting the set, and reports whether it is gone.
func (s *stackSet) remove() bool {
	switch now := s.tryMetadata(); {
	case now.missing():
		return s.removeStrayStack()
	case busy(now):
	case len(s.instances()) > 0:
		s.deleteInstance()
	default:
		s.ask("DELETE "+s.path, nil)
	}
	return false
}

// removeStrayStack looks for the stack of an instance that RFS has forgotten. Its description is the set's name.
func (s *stackSet) removeStrayStack() (gone bool) {
	stray := where(s.must("GET "+stacksPath, nil).list("stacks"), "description", s.name)
	return stray == nil || s.stack(stray.text("stack_name")).remove()
}
