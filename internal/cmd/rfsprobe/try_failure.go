package main

import (
	"reflect"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

var failureExperiment = experiment{
	title: "Failures and rollbacks",
	run:   tryFailure,
	questions: []question{
		{
			reading: "RollbackRestoresContent",
			likely:  "Shows the failed variables after a rollback",
			other:   "Shows the restored variables after a rollback",
		},
		{
			reading: "RollbackHasOwnID",
			likely:  "Logs a rollback under its deployment's id",
			other:   "Logs a rollback under another id",
		},
		{
			reading: "CauseAsLog",
			likely:  "Gives the cause of a failure as an `ERROR` event",
			other:   "Gives the cause of a failure as a `LOG` event",
		},
		{
			reading: "NoOutputsAfterFailure",
			likely:  "Lists the outputs of a failed stack",
			other:   "Lists no outputs of a failed stack",
		},
		{
			reading: "UndeclaredVarFails",
			likely:  "Deploys with a variable that is not declared",
			other:   "Does not deploy with a variable that is not declared",
		},
	},
}

func tryFailure(t *trial) {
	s := t.newStack("failure")
	s.deploy(content(fragileTemplate, soundVars), rfs.DeploymentComplete)

	t.require(s.update(fields{"enable_auto_rollback": true}))
	id, end := s.deploy(content(fragileTemplate, brokenVars), rfs.RollbackComplete)
	t.find("RollbackRestoresContent", !strings.Contains(end.text("vars_body"), "broken"))
	own, all := s.awaitEvents(id), t.require(s.events("")).list("stack_events")
	t.find("RollbackHasOwnID", len(own) > 0 && len(all) > 0 && !reflect.DeepEqual(own[0], all[0]))
	t.require(s.update(fields{"enable_auto_rollback": false}))

	id, _ = s.deploy(content(fragileTemplate, brokenVars), rfs.DeploymentFailed)
	t.find("CauseAsLog", where(s.awaitEvents(id), "event_type", "ERROR") == nil)
	t.find("NoOutputsAfterFailure", len(s.outputs()) == 0)

	_, end = s.tryRun("POST "+s.path+"/deployments", content(fragileTemplate, soundVars+"\nundeclared = 1\n"))
	t.find("UndeclaredVarFails", end.text("status") != string(rfs.DeploymentComplete))
}

func (s *stack) awaitEvents(deploymentID string) (events []fields) {
	s.await(func() bool {
		events = s.events(deploymentID).list("stack_events")
		return len(events) > 0
	})
	return events
}

var failedDeletionExperiment = experiment{
	title: "A failed deletion",
	run:   tryFailedDeletion,
	questions: []question{
		{
			reading: "FailedStatusSticks",
			likely:  "Lets a failed deletion be repeated",
			other:   "Refuses to repeat a failed deletion",
			limit:   "The stack has to be deployed again first, as the error says",
		},
	},
}

func tryFailedDeletion(t *trial) {
	s := t.newStack("deletion")
	s.deploy(content(stuckTemplate, ""), rfs.DeploymentComplete)
	_, end := s.tryRun("DELETE "+s.path, nil)
	s.expectStatus(end, rfs.DeletionFailed)
	again, _ := s.tryRun("DELETE "+s.path, nil)
	t.find("FailedStatusSticks", !again.accepted())
}
