package rfsmock

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
)

// runOperation takes an operation from the queue to its end. Like the two functions after it, it is called without mu.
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
			if op.set.instances[instance.place] == instance { // unless an earlier operation deleted it
				s.setInstanceStatus(op, instance, instanceWaiting, "")
				byRegion[instance.region] = append(byRegion[instance.region], instance)
			}
		}
	})

	preferences := op.request.Preferences
	order := preferences.RegionOrder
	if order == nil {
		order = op.request.Targets.Regions
	}
	var exceeded atomic.Bool
	var regions sync.WaitGroup
	for _, region := range order {
		cancelled := exceeded.Load() && !preferences.parallel()
		regions.Go(func() {
			if !s.runRegion(op, byRegion[region], cancelled) {
				exceeded.Store(true)
			}
		})
		if !preferences.parallel() {
			regions.Wait()
		}
	}
	regions.Wait()

	s.locked(func() { s.endOperation(op, instances, exceeded.Load(), readings) })
	var aftermath sync.WaitGroup
	after := func(delay time.Duration, step func()) {
		aftermath.Go(func() {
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
			if op.unlist(instances, operationComplete); readings.UnitsPruned {
				op.set.pruneUnits()
			}
		})
	}
	aftermath.Wait()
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
		for ; running < room && len(waiting) > 0; running, waiting = running+1, waiting[1:] {
			go func(instance *stackInstance) { succeeded <- s.runInstance(op, instance) }(waiting[0])
		}
		if running == 0 {
			return failures <= tolerance
		}
		if running--; !<-succeeded {
			failures++
		}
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
		if failure = errClosed.Error(); s.await(work.done) {
			failure = work.Failure
		}
	}
	s.locked(func() {
		if failure != "" {
			s.setInstanceStatus(op, instance, operationFailed, failure)
			return
		}
		s.setInstanceStatus(op, instance, operationComplete, "")
		if instance.deployed = deployed; op.action == deleteAction && s.config.Readings.LateRemoval == 0 {
			delete(op.set.instances, instance.place)
		}
	})
	return failure == ""
}

// startInstanceRun returns nil if there is nothing to do.
func (s *Server) startInstanceRun(op *setOperation, instance *stackInstance, deployed content) (*run, error) {
	s.addAccount(instance.account, "account-"+instance.account)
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
	instance.operationID, instance.status, instance.message, instance.updated = op.id, status, message, s.now()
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
		current := op.set.instances[instance.place] == instance
		if current && instance.operationID == op.id && slices.Contains(statuses, instance.status) {
			delete(op.set.instances, instance.place)
		}
	}
}
