package main

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
)

var instanceExperiment = experiment{
	title: "Stack instances",
	run:   tryInstances,
	questions: []question{
		{
			reading: "BusySetIs409",
			likely:  "Refuses a call on a busy set with another status than 409",
			other:   "Refuses a call on a busy set with 409",
		},
		{
			reading: "LateIdle",
			likely:  "Frees a set as soon as its operation has ended",
			other:   "Frees a set late",
		},
		{
			reading: "InstanceAddressEscapedTwice",
			likely:  "Does not need `%252F` in an instance's address",
			other:   "Needs `%252F` in an instance's address",
		},
		{
			reading: "PlainInstanceAddress",
			likely:  "Does not need a plain slash in an instance's address",
			other:   "Needs a plain slash in an instance's address",
		},
		{
			reading: "OverridesReformatted",
			likely:  "Returns an instance's overrides as they were sent",
			other:   "Returns an instance's overrides in another form",
		},
		{
			reading: "StrayPlacesSkipped",
			likely:  "Refuses to create an instance that exists",
			other:   "Accepts the creation of an instance that exists",
		},
		{
			reading: "ExcessConcurrencyRefused",
			likely:  "Accepts a concurrency beyond the tolerance plus one",
			other:   "Refuses a concurrency beyond the tolerance plus one",
		},
		{
			reading: "DeploymentListedAsInstances",
			likely:  "Lists a deployment as `DEPLOY_STACK_SET`",
			other:   "Lists a deployment as `DEPLOY_STACK_INSTANCES`",
		},
		{
			reading: "ToleratedFailureFails",
			likely:  "Completes an operation whose failures are tolerated",
			other:   "Fails an operation whose failures are tolerated",
		},
		{
			reading: "FailedCreationUnlisted",
			likely:  "Lists an instance whose creation failed",
			other:   "Forgets an instance whose creation failed",
			limit:   "The error names the instance, but not the cause",
		},
	},
}

const ownVars = `label = "own"`

func overriding(vars string) fields { return fields{"var_overrides": fields{"vars_body": vars}} }

func tryInstances(t *trial) {
	if t.managedAgency == "" {
		t.fail(fmt.Errorf("%w: it takes -administration-agency and -managed-agency", errSkipped))
	}
	s := t.newStackSet("instances")
	s.watchCreation()
	s.readOverrides()

	again := s.start("POST", "/stack-instances", fields{})
	t.find("StrayPlacesSkipped", again.accepted())
	if again.accepted() {
		s.awaitIdle(again)
	}

	eager := content(fragileTemplate, soundVars)
	eager["operation_preferences"] = fields{"max_concurrent_count": 2}
	deployment := s.start("POST", "/deployments", eager)
	t.find("ExcessConcurrencyRefused", deployment.invalid())
	if deployment.invalid() {
		deployment = s.start("POST", "/deployments", content(fragileTemplate, soundVars))
	}
	t.find("DeploymentListedAsInstances", s.awaitIdle(deployment).text("action") == "DEPLOY_STACK_INSTANCES")

	tolerated := overriding(brokenVars)
	tolerated["operation_preferences"] = fields{"failure_tolerance_count": 1}
	update := s.awaitIdle(s.start("PATCH", "/stack-instances", tolerated))
	t.find("ToleratedFailureFails", update.text("status") != operationComplete)

	s.deleteInstance()
	s.awaitIdle(s.start("POST", "/stack-instances", overriding(brokenVars)))
	t.find("FailedCreationUnlisted", len(s.instances()) == 0)
}

func (s *stackSet) watchCreation() {
	creation := s.require(s.start("POST", "/stack-instances", overriding(ownVars)))
	if update := s.ask("PATCH "+s.path, fields{"stack_set_description": "busy"}); update.accepted() {
		s.cannotTell("BusySetIs409", "the operation ended too soon")
	} else {
		s.find("BusySetIs409", update.status == http.StatusConflict)
	}
	status := s.awaitEnd(creation).text("status")
	s.expect(status == operationComplete, "no instance could be created with these agencies")
	s.findDelay("LateIdle", s.delays(s.idle)[0])
}

// readOverrides tries the forms of an instance's address in the order in which the provider does.
func (s *stackSet) readOverrides() {
	for _, slash := range []string{"%2F", "%252F", "/"} {
		// A path is escaped once more on its way out.
		inPath := strings.NewReplacer("%2F", "/", "%252F", "%2F").Replace(slash)
		route := "GET " + s.path + "/stack-instances/" + s.session.Region() + inPath + s.account
		if instance, err := s.send(cloud.Call{Once: true, EscapeLastSlash: slash == "%2F"}, route, nil); err == nil {
			s.find("InstanceAddressEscapedTwice", slash == "%252F")
			s.find("PlainInstanceAddress", slash == "/")
			s.find("OverridesReformatted", instance.object("var_overrides").text("vars_body") != ownVars)
			return
		}
	}
	for _, reading := range []string{"InstanceAddressEscapedTwice", "PlainInstanceAddress", "OverridesReformatted"} {
		s.cannotTell(reading, "no form of an instance's address is accepted, so the provider cannot read overrides")
	}
}
