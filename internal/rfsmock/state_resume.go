package rfsmock

// cutShort is the cause of failure of all that was under way when the last process ended.
const cutShort = "The mock was stopped before this had ended"

// resume puts a server in order after its state has been loaded.
func (s *Server) resume() error {
	for _, p := range s.projects {
		for _, st := range p.stacks {
			s.failRunsUnderWay(st)
		}
		for _, set := range p.stackSets {
			s.failOperationsUnderWay(set)
		}
		if err := p.compilePolicies(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) failRunsUnderWay(st *stack) {
	for _, p := range st.plans {
		if p.status == planCreationInProgress {
			p.status, p.statusMessage = planCreationFailed, cutShort
		}
	}
	r := st.running
	if r == nil {
		return
	}
	r.done, r.config = make(chan struct{}), s.config
	status := deploymentFailed
	switch {
	case r.Kind == Deletion:
		status = deletionFailed
	case r.Kind == Rollback || st.status == rollbackInProgress:
		status = rollbackFailed
	default:
		st.shown = st.current
	}
	if r.rejected.template != nil {
		st.shown = r.rejected
	}
	s.finishStackRun(r, status, s.fail(r, cutShort).failure)
}

func (s *Server) failOperationsUnderWay(set *stackSet) {
	set.active = 0
	for _, op := range set.operations {
		op.done = make(chan struct{})
		close(op.done)
		if op.action == deleteAction {
			op.unlist(set.order, operationComplete) // see Readings.LateRemoval
		}
		if !op.unfinished() {
			continue
		}
		op.status, op.message, op.updated = operationFailed, cutShort, s.now()
		for _, instance := range set.instances {
			switch {
			case instance.operationID != op.id:
			case instance.status == operationInProgress:
				s.setInstanceStatus(op, instance, operationFailed, cutShort)
			case instance.status == instanceWaiting:
				s.setInstanceStatus(op, instance, instanceCancelled, "")
			}
		}
	}
}

func (p *project) compilePolicies() (err error) {
	for _, e := range p.libraries[hookFamily] {
		for _, v := range e.versions {
			if v.policy, err = compilePolicy(v.content.files); err != nil {
				return err
			}
		}
	}
	return nil
}
