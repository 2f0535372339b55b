package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

const stackActions = `
action "rfs_apply_execution_plan" "it" {
  config {
    stack_name          = "shop"
    execution_plan_name = "release"
  }
}
action "rfs_continue_deployment" "it" {
  config { stack_name = "shop" }
}
action "rfs_continue_rollback" "it" {
  config { stack_name = "shop" }
}`

func TestActionsRunAStackAndStreamItsEvents(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.Actions)
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	w.Config(stackActions)
	invoke := func(action string) *acctest.Result { return w.TryApply("-invoke=action.rfs_" + action + ".it") }
	expectStatus := func(want string) {
		t.Helper()
		if got := shopStack(t, m).Status; got != want {
			t.Fatalf("the stack is %s, want %s", got, want)
		}
	}
	colleague := m.Colleague()
	mustSucceed(t, colleague.CreateStack("shop", rfsmock.Settings{}))
	mustSucceed(t, colleague.CreatePlan("shop", "release", rfsmock.Content{Template: shopTemplate}))

	m.SetRules("shop", failingToCreate("huaweicloud_rds_instance", "no capacity"))
	invoke("apply_execution_plan").
		Fails("huaweicloud_networking_secgroup.db: Creation complete", "The deployment failed", "no capacity")
	invoke("continue_rollback").Fails("only one that is ROLLBACK_FAILED")

	m.SetRules("shop", engine.Rules{})
	invoke("continue_deployment").Succeeds().Says("huaweicloud_rds_instance.main: Creation complete").
		DoesNotSay("no capacity")
	expectStatus("DEPLOYMENT_COMPLETE")

	mustSucceed(t, colleague.UpdateSettings("shop", func(s *rfsmock.Settings) { s.AutoRollback = true }))
	m.SetRules("shop", failingToCreate("huaweicloud_rds_instance", "no capacity"))
	mustFail(t, colleague.Deploy("shop", rfsmock.Content{Template: shopTemplate, VarsBody: `zone = "b"`}))
	expectStatus("ROLLBACK_FAILED")
	m.SetRules("shop", engine.Rules{})
	invoke("continue_rollback").Fails("a rollback cannot be previewed", "preview_changes = false")
	w.Use(m.Service, "preview_changes = false")
	invoke("continue_rollback").Succeeds().Says("huaweicloud_rds_instance.main: Creation complete")
	expectStatus("ROLLBACK_COMPLETE")
}

func TestApplyingAPlanThatAnotherHasFollowedIsAnError(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.Actions)
	m := acctest.StartMock(t)
	colleague := m.Colleague()
	mustSucceed(t, colleague.CreateStack("shop", rfsmock.Settings{}))
	for _, name := range []string{"release", "hotfix"} {
		mustSucceed(t, colleague.CreatePlan("shop", name, rfsmock.Content{
			Template: shopTemplate, Vars: map[string]string{"note": name},
		}))
		mustSucceed(t, colleague.ApplyPlan("shop", name))
	}
	w := m.Workspace(factory)
	w.Config(stackActions)
	w.TryApply("-invoke=action.rfs_apply_execution_plan.it").Fails("applied before", "is not known to run it now")
}

func TestAPlanThatDestroysIsAppliedOnlyByItsID(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.Actions)
	m := acctest.StartMock(t)
	mustSucceed(t, m.Colleague().Deploy("shop", rfsmock.Content{Template: reportsTemplate}))
	mustSucceed(t, m.Colleague().CreatePlan("shop", "release", rfsmock.Content{Template: shopTemplate}))
	w := m.Workspace(factory)
	w.Config(stackActions)
	const invoke, reports = "-invoke=action.rfs_apply_execution_plan.it", "huaweicloud_rds_instance.reports"
	w.TryApply(invoke).Fails("- "+reports, "give its id as execution_plan_id")

	byID := fmt.Sprintf("\"release\"\nexecution_plan_id = %q", shopStack(t, m).Plans[0].ID)
	w.Config(strings.Replace(stackActions, `"release"`, byID, 1))
	w.Apply(invoke)
	expectDeleted(t, m, reports)
}

func TestContinuingADeploymentDestroysNothing(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.Actions)
	m := acctest.StartMock(t)
	mustSucceed(t, m.Colleague().Deploy("shop", rfsmock.Content{Template: reportsTemplate}))
	m.SetRules("shop", failingOn(engine.OpDelete, "reports", "a backup is running"))
	mustFail(t, m.Colleague().Deploy("shop", rfsmock.Content{Template: shopTemplate}))
	m.SetRules("shop", engine.Rules{})
	w := m.Workspace(factory)
	w.Config(stackActions)
	w.TryApply("-invoke=action.rfs_continue_deployment.it").
		Fails("Nothing was deployed", "- huaweicloud_rds_instance.reports")
	expectDeleted(t, m)
}

//nolint:paralleltest // The provider looks at TF_LOG_PROVIDER to see whether anyone would read the events.
func TestResourcesLogTheEventsOfADeployment(t *testing.T) {
	t.Setenv("TF_LOG_PROVIDER", "INFO")
	t.Setenv("TF_LOG_PROVIDER_RFS", "INFO")
	w := acctest.StartMock(t).Workspace(factory)
	w.Write("shop.hcl", shopTemplate)
	w.Config(shop())

	for line := range strings.Lines(w.Apply().Log) {
		isInfo := strings.Contains(line, `"@level":"info"`)
		if isInfo && strings.Contains(line, "huaweicloud_rds_instance.main: Creation complete") {
			return
		}
	}
	t.Error("the creation of the database was not logged at INFO")
}
