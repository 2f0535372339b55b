package rfsmock

import (
	"slices"
	"time"

	"github.com/google/uuid"
)

func (c content) checkImports(settings stackSettings) error {
	if c.declared.hasImports && settings.AutoRollback {
		return invalid.with("A template with import blocks cannot be deployed to a stack with auto-rollback")
	}
	return nil
}

// checkDeployable refuses with whenBusy if the stack's status is in the way.
func (s *Server) checkDeployable(st *stack, next content, whenBusy refusal) error {
	stuck := st.status == rollbackFailed && s.config.Readings.FailedStatusSticks
	if st.running != nil || stuck {
		return st.refuse(whenBusy)
	}
	return next.checkImports(st.settings)
}

func (s *Server) startDeployment(st *stack, next content) (*run, error) {
	if err := s.checkDeployable(st, next, s.unpublished(cannotUpdate)); err != nil {
		return nil, err
	}
	return s.launchDeployment(st, "DeployStack", next, nil), nil
}

func (s *Server) continueDeployment(st *stack) (*run, error) {
	if st.running != nil || st.status != deploymentFailed {
		return nil, st.refuse(cannotContinue)
	}
	return s.launchDeployment(st, "ContinueDeployStack", st.current, nil), nil
}

func (s *Server) continueRollback(st *stack) (*run, error) {
	if st.running != nil || st.status != rollbackFailed {
		return nil, st.refuse(s.unpublished(cannotContinue))
	}
	st.revision++
	r := s.newRun(Rollback, st, "ContinueRollbackStack")
	s.launch(r, func() { s.setStatus(st, rollbackInProgress, "") }, func() { s.rollBack(r) })
	return r, nil
}

func (s *Server) startDeletion(st *stack, retain bool) (*run, error) {
	stuck := st.status == deletionFailed && s.config.Readings.FailedStatusSticks
	switch {
	case st.running != nil || stuck:
		return nil, st.refuse(cannotDelete)
	case st.settings.DeletionProtection && s.config.Readings.ProtectionIs400:
		return nil, invalid.with("The stack %s has deletion protection", st.name)
	case st.settings.DeletionProtection:
		return nil, s.unpublished(cannotDelete).with("The stack %s has deletion protection", st.name)
	}
	r := s.newRun(Deletion, st, "DeleteStack")
	r.Retain = retain
	s.launch(r, func() { s.setStatus(st, deletionInProgress, "") }, func() { s.remove(r) })
	return r, nil
}

// launchDeployment starts a deployment that has passed its checks. from is the plan being applied, or nil.
func (s *Server) launchDeployment(st *stack, operation string, next content, from *plan) *run {
	st.deployments++
	st.revision++
	r := s.newRun(Deployment, st, operation)
	r.plan = from
	begin := func() {
		st.current = next
		s.setStatus(st, deploymentInProgress, "")
		if from != nil {
			from.status, from.applied = planApplyInProgress, s.now()
		}
	}
	s.launch(r, begin, func() { s.deploy(r, next) })
	return r
}

// launch makes the stack busy. begin shows that to callers, now or late, and then work runs without mu.
func (s *Server) launch(r *run, begin, work func()) {
	r.stack.running = r
	s.openEvents(r.stack, r.ID)
	late := r.config.Readings.LateStatus
	if late == 0 {
		begin()
	}
	s.background(func() {
		if late > 0 {
			_ = s.sleep(s.ctx, late)
			s.locked(begin)
		}
		work()
	})
}

func (s *Server) setStatus(st *stack, status, message string) {
	st.status, st.statusMessage, st.updated = status, message, s.now()
}

// finishStackRun ends a run and frees its stack.
func (s *Server) finishStackRun(r *run, status, failure string) {
	message := failure
	if failure != "" && r.config.Readings.CauseAsLog {
		message = "The operation failed. See the stack's events for details."
	}
	s.setStatus(r.stack, status, message)
	r.stack.running = nil
	if r.plan != nil {
		r.plan.status = planApplied
	}
	s.endRun(r, failure)
}

// deploy, rollBack and remove are the work of runs, and are called without mu.

func (s *Server) deploy(r *run, next content) {
	st := r.stack
	outcome := s.perform(r, step{
		content: next, duration: r.config.DeployDuration, checkHooks: true, log: "Creating required resource now",
	})
	rollBack := false
	s.locked(func() {
		switch {
		case outcome.failure == "":
			st.shown, st.good = next, next
			s.forgetDrift(st)
			s.logEvent(r, event{Type: eventLog, Message: successText(r.config.Readings)})
			s.finishStackRun(r, deploymentComplete, "")
		case st.settings.AutoRollback && !outcome.refusedByHook:
			rollBack = true
			r.Failure, r.rejected = outcome.failure, next
			s.setStatus(st, rollbackInProgress, "")
			if r.config.Readings.RollbackHasOwnID {
				r.eventsID = uuid.NewString()
				s.openEvents(st, r.eventsID)
			}
		default:
			st.shown = next
			s.finishStackRun(r, deploymentFailed, outcome.failure)
		}
	})
	if rollBack {
		s.rollBack(r)
	}
}

func successText(readings Readings) string {
	if readings.OtherSuccessText {
		return "The stack was deployed."
	}
	return "Apply required resource success. "
}

func (s *Server) rollBack(r *run) {
	st := r.stack
	back := step{duration: r.config.DeployDuration, log: "Rolling back resources now"}
	s.locked(func() {
		r.rollingBack = true
		back.destroy = st.good.template == nil // a first deployment rolls back to nothing
		if !back.destroy {
			st.current = st.good
		}
		back.content = st.current
	})
	outcome := s.perform(r, back)
	s.locked(func() {
		if r.rejected.template != nil {
			st.shown = r.rejected
		}
		if outcome.failure != "" {
			s.finishStackRun(r, rollbackFailed, outcome.failure)
			return
		}
		if back.destroy {
			st.outputs = nil // a failed apply can leave outputs even where it leaves no resource to destroy
		}
		if r.config.Readings.RollbackRestoresContent {
			st.shown = st.good
		}
		s.logEvent(r, event{Type: eventLog, Message: "Rollback resource success. "})
		s.finishStackRun(r, rollbackComplete, "")
	})
}

func (s *Server) remove(r *run) {
	st := r.stack
	removal := step{destroy: true, duration: r.config.DeleteDuration, checkHooks: true, log: "Deleting resources now"}
	s.locked(func() { removal.content = st.current })
	outcome := s.perform(r, removal)
	s.locked(func() {
		if outcome.failure != "" {
			s.finishStackRun(r, deletionFailed, outcome.failure)
			return
		}
		p := st.project
		p.stacks = slices.DeleteFunc(p.stacks, func(other *stack) bool { return other == st })
		if late := r.config.Readings.LateRemoval; late > 0 {
			st.listedUntil = time.Now().Add(late)
			p.deletedStacks = append(p.deletedStacks, st)
		}
		s.endRun(r, "")
	})
}
