package rfsmock

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
)

// runOperation takes an operation from the queue to its end.
// Like runRegions, runRegion and runInstance, it is called without mu.
func (s *Server) runOperation(
	op *setOperation, instances []*stackInstance, earlier []*setOperation, readings Readings,
) {
	defer close(op.done)
	for _, other := range earlier {
		<-other.done
	}
	if s.sleep(s.ctx, readings.LateStatus) != nil {
		return
	}
	byRegion := map[string][]*stackInstance{}
	s.locked(func() {
		op.status, op.updated = operationInProgress, s.now()
		for _, instance := range instances {
			if op.set.has(instance) { // unless an earlier operation deleted it
				s.setInstanceStatus(op, instance, instanceWaiting, "")
				byRegion[instance.region] = append(byRegion[instance.region], instance)
			}
		}
	})
	exceeded := s.runRegions(op, byRegion)
	s.locked(func() { s.endOperation(op, instances, exceeded, readings) })

	var lateSteps sync.WaitGroup
	after := func(delay time.Duration, step func()) {
		lateSteps.Go(func() {
			if s.sleep(s.ctx, delay) == nil {
				s.locked(step)
			}
		})
	}
	if readings.LateIdle > 0 {
		after(readings.LateIdle, func() { op.set.active-- })
	}
	if op.action == deleteAction {
		after(readings.LateRemoval, func() {
			op.unlist(instances, operationComplete)
			if readings.UnitsPruned {
				op.set.pruneUnits()
			}
		})
	}
	lateSteps.Wait()
}

// runRegions reports whether the failures in any region exceeded the tolerance.
func (s *Server) runRegions(op *setOperation, byRegion map[string][]*stackInstance) bool {
	order := op.request.Preferences.RegionOrder
	if order == nil {
		order = op.request.Targets.Regions
	}
	sequential := !op.request.Preferences.parallel()
	var exceeded atomic.Bool
	var running sync.WaitGroup
	for _, region := range order {
		cancelled := sequential && exceeded.Load()
		running.Go(func() {
			if !s.runRegion(op, byRegion[region], cancelled) {
				exceeded.Store(true)
			}
		})
		if sequential {
			running.Wait()
		}
	}
	running.Wait()
	return exceeded.Load()
}

// runRegion reports whether the failures in one region stayed within the tolerance.
func (s *Server) runRegion(op *setOperation, waiting []*stackInstance, cancelled bool) bool {
	tolerance, concurrency := op.request.Preferences.limits(len(waiting))
	running, failures, succeeded := 0, 0, make(chan bool)
	for {
		room := concurrency
		if !op.request.Preferences.soft() {
			room = min(room, tolerance+1-failures)
		}
		if cancelled || failures > tolerance || s.ctx.Err() != nil {
			s.locked(func() {
				for _, instance := range waiting {
					s.setInstanceStatus(op, instance, instanceCancelled, "")
				}
			})
			waiting = nil
		}
		for running < room && len(waiting) > 0 {
			next := waiting[0]
			waiting = waiting[1:]
			running++
			go func() { succeeded <- s.runInstance(op, next) }()
		}
		if running == 0 {
			return failures <= tolerance
		}
		if !<-succeeded {
			failures++
		}
		running--
	}
}

// runInstance deploys or deletes the stack of one instance, and reports whether that succeeded.
func (s *Server) runInstance(op *setOperation, instance *stackInstance) bool {
	deployed := op.content
	var work *run
	var failure string
	s.locked(func() {
		s.setInstanceStatus(op, instance, operationInProgress, "")
		if op.action != deleteAction {
			instance.overrides = *cmp.Or(op.overrides, &instance.overrides)
			instance.deployments++
			deployed.vars = deployed.vars.overriddenBy(instance.overrides)
		}
		if failure = s.instanceFailures[instance.place]; failure != "" {
			return
		}
		var err error
		if work, err = s.startInstanceRun(op, instance, deployed); err != nil {
			failure = err.Error()
		}
	})
	if work != nil {
		if s.await(work.done) {
			failure = work.Failure
		} else {
			failure = errClosed.Error()
		}
	}
	s.locked(func() {
		if failure != "" {
			s.setInstanceStatus(op, instance, operationFailed, failure)
			return
		}
		s.setInstanceStatus(op, instance, operationComplete, "")
		instance.deployed = deployed
		if op.action == deleteAction && s.config.Readings.LateRemoval == 0 {
			delete(op.set.instances, instance.place)
		}
	})
	return failure == ""
}

// startInstanceRun returns nil if there is nothing to do.
func (s *Server) startInstanceRun(op *setOperation, instance *stackInstance, deployed content) (*run, error) {
	s.ensureAccount(instance.account)
	target := s.project(instance.account, instance.region)
	if instance.stack != nil && target.stack(instance.stack.name) != instance.stack {
		instance.stack = nil // its account has deleted it
	}
	if op.action == deleteAction {
		if instance.stack == nil {
			return nil, nil
		}
		return s.startDeletion(instance.stack, false)
	}
	if instance.stack == nil {
		settings := stackSettings{Description: *cmp.Or(op.set.settings.InitialStackDescription, new(""))}
		var err error
		if instance.stack, err = s.newStack(target, instanceStackPrefix+uuid.NewString(), settings); err != nil {
			return nil, err
		}
	}
	return s.startDeployment(instance.stack, deployed)
}

func (s *Server) setInstanceStatus(op *setOperation, instance *stackInstance, status, message string) {
	instance.status, instance.message = status, message
	instance.operationID, instance.updated = op.id, s.now()
}

func (s *Server) endOperation(op *setOperation, instances []*stackInstance, exceeded bool, readings Readings) {
	failed := slices.ContainsFunc(instances, func(instance *stackInstance) bool {
		return instance.status == operationFailed
	})
	switch {
	case exceeded:
		op.message = "More stack instances failed than the failure tolerance allows"
	case failed && readings.ToleratedFailureFails:
		op.message = "Stack instances failed"
	}
	op.status, op.updated = operationComplete, s.now()
	if op.message != "" {
		op.status = operationFailed
	}
	if readings.LateIdle == 0 {
		op.set.active--
	}
	if op.action == createAction && readings.FailedCreationUnlisted {
		op.unlist(instances, operationFailed, instanceCancelled)
	}
}

// unlist removes the instances that the operation has left in one of the statuses.
func (op *setOperation) unlist(instances []*stackInstance, statuses ...string) {
	for _, instance := range instances {
		inStatus := instance.operationID == op.id && slices.Contains(statuses, instance.status)
		if inStatus && op.set.has(instance) {
			delete(op.set.instances, instance.place)
		}
	}
}
