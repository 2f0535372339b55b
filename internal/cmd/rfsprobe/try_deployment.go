package main

import (
	"bytes"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

var deploymentExperiment = experiment{
	title: "Deployments and execution plans",
	run:   tryDeployment,
	questions: []question{
		{
			reading: "LateStatus",
			likely:  "Shows a deployment in the status at once",
			other:   "Shows a deployment in the status late",
		},
		{
			reading: "LateEvents",
			likely:  "Knows a new deployment's id at once",
			other:   "Knows a new deployment's id late",
		},
		{
			reading: "OldVarsWhileBusy",
			likely:  "Shows the new variables during a deployment",
			other:   "Shows the old variables during a deployment",
		},
		{
			reading: "UnlistedCodes",
			likely:  "Refuses to deploy a busy stack with RF.10012519",
			other:   "Refuses to deploy a busy stack with a code of its own",
		},
		{
			reading: "OtherSuccessText",
			likely:  "Logs `Apply required resource success`",
			other:   "Ends a good deployment with another text",
		},
		{
			reading: "MaskedVars",
			likely:  "Returns sensitive variables as they were sent",
			other:   "Masks sensitive variables",
			limit:   "Every deployment needs the values of `vars_wo`",
		},
		{
			reading: "ZippedTemplates",
			likely:  "Returns a template of one file as text",
			other:   "Returns a template of one file in a zip",
		},
		{
			reading: "ShuffledOrder",
			likely:  "Lists outputs in order",
			other:   "Lists outputs in no order",
		},
		{
			reading: "BareTypes",
			likely:  "Spells out a compound type",
			other:   "Gives a compound type as one word",
		},
		{
			reading: "NullOutputs",
			likely:  "Leaves out an output that is null",
			other:   "Lists an output that is null",
		},
		{
			reading: "EmptyPlanRefused",
			likely:  "Applies a plan that changes nothing",
			other:   "Refuses to apply a plan that changes nothing",
		},
		{
			reading: "ReplacementCountsAsUpdate",
			likely:  "Counts a replacement as an addition and a deletion",
			other:   "Counts a replacement as an update",
		},
		{
			reading: "UnchangedAttributesListed",
			likely:  "Lists only the attributes that a plan changes",
			other:   "Lists unchanged attributes in a plan too",
		},
		{
			reading: "SensitiveAttributesInClear",
			likely:  "Masks sensitive attributes in a plan",
			other:   "Shows sensitive attributes in a plan in clear",
		},
		{
			reading: "UpdateExpiresPlans",
			likely:  "Keeps plans through a change of settings",
			other:   "Expires plans when settings change",
		},
		{
			reading: "PlanVarsNotKept", notInMock: true,
			likely: "Gives the stack the variables of a plan that is applied",
			other:  "Keeps the stack's old variables when a plan is applied",
			limit:  "Every plan proposes the last update again",
		},
	},
}

// The values of the variable "secret" are no secrets.
const (
	firstVars  = "label = \"first\"\nsecret = \"first-marker\"\n"
	secondVars = "label = \"second\"\nsecret = \"second-marker\"\n"
)

func tryDeployment(t *trial) {
	s := t.newStack("deployment")
	s.watchFirstDeployment()
	s.readDeployed()
	s.readOutputs()
	s.tryPlans()
}

func (s *stack) watchFirstDeployment() {
	deployment := "POST " + s.path + "/deployments"
	id := s.must(deployment, content(labelTemplate, firstVars)).text("deployment_id")
	const tooQuick = "the deployment ended too soon"
	if second := s.ask(deployment, content(labelTemplate, firstVars)); second.accepted() {
		s.cannotTell("UnlistedCodes", tooQuick)
	} else {
		s.find("UnlistedCodes", second.code() != "RF.10012519")
	}

	var begun reply
	delays := s.delays(
		func() bool {
			begun = s.metadata()
			return begun.text("status") != string(rfs.CreationComplete)
		},
		func() bool { return !s.events(id).missing() },
	)
	s.findDelay("LateStatus", delays[0])
	s.findDelay("LateEvents", delays[1])

	if busy(begun) {
		s.find("OldVarsWhileBusy", begun.text("vars_body") == "")
	} else {
		s.cannotTell("OldVarsWhileBusy", tooQuick)
	}
	s.await(func() bool { return !busy(s.metadata()) })
	s.expectStatus(s.metadata(), rfs.DeploymentComplete)
}

func (s *stack) readDeployed() {
	isSuccess := func(event fields) bool {
		return strings.HasPrefix(event.text("event_message"), "Apply required resource success")
	}
	s.find("OtherSuccessText", !slices.ContainsFunc(s.require(s.events("")).list("stack_events"), isSuccess))
	s.find("MaskedVars", !strings.Contains(s.metadata().text("vars_body"), "first-marker"))

	redirect, err := s.send(cloud.Call{Link: true}, "GET "+s.path+"/templates", nil)
	if err != nil {
		s.fail(err)
		return
	}
	held, err := s.session.Download(s.ctx, redirect.location, 1<<20)
	if err != nil {
		// The error would show the link's path.
		s.cannotTell("ZippedTemplates", "the link to the template cannot be read")
		return
	}
	s.find("ZippedTemplates", bytes.HasPrefix(held, []byte("PK")))
}

func (s *stack) readOutputs() {
	outputs := s.outputs()
	s.expect(len(outputs) > 0, "a deployed stack lists no outputs")
	byName := func(a, b fields) int { return strings.Compare(a.text("name"), b.text("name")) }
	s.find("ShuffledOrder", !slices.IsSortedFunc(outputs, byName))
	s.find("BareTypes", !strings.Contains(where(outputs, "name", "a").text("type"), "string"))
	switch nothing := where(outputs, "name", "nothing"); {
	case nothing == nil:
		s.find("NullOutputs", false)
	case nothing.text("value") == "":
		s.record("NullOutputs", answer{other: true, value: "1"})
	default:
		s.record("NullOutputs", answer{other: true, value: "2"})
	}
}

func (s *stack) tryPlans() {
	applied, _ := s.tryRun("POST "+s.mustPlan(content(labelTemplate, firstVars)).path, fields{})
	s.find("EmptyPlanRefused", !applied.accepted())

	change := s.mustPlan(content(labelTemplate, secondVars))
	deletions, _ := change.metadata.object("summary")["resource_delete"].(float64)
	s.find("ReplacementCountsAsUpdate", deletions == 0)
	items := s.must("GET "+change.path, nil).list("execution_plan_items")
	attributes := where(items, "resource_name", "updated").list("attributes")
	s.expect(len(attributes) > 0, "a plan lists no attributes of a resource that it updates")
	s.find("UnchangedAttributesListed", where(attributes, "name", "triggers_replace") != nil)
	newSecret := where(attributes, "name", "input").text("target_value")
	s.find("SensitiveAttributesInClear", strings.Contains(newSecret, "second-marker"))

	s.require(s.update(fields{"description": "changed"}))
	applied, end := s.tryRun("POST "+change.path, fields{})
	s.find("UpdateExpiresPlans", !applied.accepted())
	if !applied.accepted() {
		applied, end = s.tryRun("POST "+s.mustPlan(content(labelTemplate, secondVars)).path, fields{})
	}
	s.require(applied)
	s.expectStatus(end, rfs.DeploymentComplete)
	s.find("PlanVarsNotKept", !strings.Contains(end.text("vars_body"), `"second"`))
}
