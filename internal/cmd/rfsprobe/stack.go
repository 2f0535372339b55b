package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

const stacksPath = "/v1/{project_id}/stacks"

// A stack is one that a trial has made.
type stack struct {
	*trial

	name, path string
	// visibleAfter is how long the new stack answered 404.
	visibleAfter time.Duration
	plans        int
}

func (t *trial) stack(name string) *stack {
	return &stack{trial: t, name: name, path: stacksPath + "/" + name}
}

// newStack makes an empty stack, and waits until it shows.
func (t *trial) newStack(suffix string) *stack {
	s := t.stack(t.prefix + "-" + suffix)
	showsBy, seen := time.Now().Add(rfs.VisibilityTimeout), false
	remove := func(t *trial) bool {
		missing := t.stack(s.name).remove()
		mayShowLate := !seen && !time.Now().After(showsBy)
		return missing && !mayShowLate
	}
	body := fields{"stack_name": s.name, "description": "rfsprobe"}
	t.require(t.create("POST "+stacksPath, body, object{"the stack " + s.name, remove}))
	s.visibleAfter = t.delays(func() bool { return !s.tryMetadata().missing() })[0]
	seen = t.err == nil
	return s
}

func (s *stack) tryMetadata() reply { return s.ask("GET "+s.path+"/metadata", nil) }
func (s *stack) metadata() reply    { return s.require(s.tryMetadata()) }

func (s *stack) update(settings fields) reply { return s.ask("PATCH "+s.path, settings) }

func (s *stack) outputs() []fields { return s.must("GET "+s.path+"/outputs", nil).list("outputs") }

// events are those of one deployment, or all for an empty id, newest first.
func (s *stack) events(deploymentID string) reply {
	if deploymentID == "" {
		return s.ask("GET "+s.path+"/events", nil)
	}
	return s.ask("GET "+s.path+"/events?deployment_id="+deploymentID, nil)
}

func busy(metadata reply) bool { return strings.HasSuffix(metadata.text("status"), "_IN_PROGRESS") }

// content is the part of a request that says what to deploy.
func content(template, vars string) fields {
	if vars == "" {
		return fields{"template_body": template}
	}
	return fields{"template_body": template, "vars_body": vars}
}

// tryRun makes a call that may start a run, and returns its reply and the metadata at the run's end.
func (s *stack) tryRun(route string, body fields) (started, end reply) {
	before := s.metadata()
	s.pause() // Times have whole seconds, and a new one may be all that shows the run.
	if started = s.ask(route, body); !started.accepted() {
		return started, before
	}
	s.await(func() bool {
		end = s.tryMetadata()
		return !busy(end) && end.text("update_time") != before.text("update_time")
	})
	return started, end
}

// deploy has to end in the given status. It returns the deployment's id and the metadata at its end.
func (s *stack) deploy(what fields, want rfs.StackStatus) (id string, end reply) {
	started, end := s.tryRun("POST "+s.path+"/deployments", what)
	s.require(started)
	s.expectStatus(end, want)
	return started.text("deployment_id"), end
}

func (s *stack) expectStatus(end reply, want rfs.StackStatus) {
	got := end.text("status")
	s.expect(got == string(want), fmt.Sprintf("a run that should end in %s ended in %q", want, got))
}

// A plan is an execution plan that was asked for. Its metadata is empty if it was refused.
type plan struct {
	path            string
	asked, metadata reply
}

func (p plan) available() bool { return p.metadata.text("status") == string(rfs.PlanAvailable) }

// plan asks for an execution plan, and waits until it has been made or has failed.
func (s *stack) plan(what fields) plan {
	s.plans++
	name := fmt.Sprint("plan-", s.plans)
	what["execution_plan_name"] = name
	p := plan{path: s.path + "/execution-plans/" + name, asked: s.ask("POST "+s.path+"/execution-plans", what)}
	if !p.asked.invalid() {
		s.require(p.asked)
		s.await(func() bool {
			p.metadata = s.must("GET "+p.path+"/metadata", nil)
			return !busy(p.metadata)
		})
	}
	return p
}

func (s *stack) mustPlan(what fields) plan {
	p := s.plan(what)
	s.require(p.asked)
	s.expect(p.available(), "RFS could not plan one of the probe's templates")
	return p
}

// remove takes the next step towards deleting the stack, and reports whether it is gone. A step may be refused
// while the stack is busy and does not show it yet.
func (s *stack) remove() bool {
	switch now := s.tryMetadata(); {
	case now.missing():
		return true
	case busy(now):
	case now.fields["enable_deletion_protection"] == true:
		s.update(fields{"enable_deletion_protection": false})
	case now.text("status") == string(rfs.DeletionFailed):
		repair, _ := s.tryRun("POST "+s.path+"/deployments", content(blankTemplate, ""))
		if repair.accepted() {
			_, end := s.tryRun("DELETE "+s.path, nil)
			s.expect(end.text("status") != string(rfs.DeletionFailed), "its deletion fails even without resources")
		}
	default:
		s.ask("DELETE "+s.path, nil)
	}
	return false
}
