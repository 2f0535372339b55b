package provider_test

import (
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// killDuring kills a command once RFS runs what it has asked for, and holds that run until release is called.
func killDuring(t *testing.T, m *acctest.Mock, w *acctest.Workspace, args ...string) (release func()) {
	t.Helper()
	state := w.Read("terraform.tfstate")
	release = m.Hold("shop")
	command := w.Start(append([]string{"apply", "-auto-approve"}, args...)...)
	awaitCondition(t, "the run shows", func() bool { return shopStack(t, m).Status != "DEPLOYMENT_COMPLETE" })
	command.Kill()
	command.Wait()
	w.Write("terraform.tfstate", state) // The CLI may have been rewriting it.
	return release
}

func TestAKilledUpdateIsWaitedForAndUndone(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	w.Config(shop(`vars = { note = "bad" }`))
	release := killDuring(t, m, w)

	w.Config(shop())
	w.Run("plan", "-detailed-exitcode").Exits(2)
	apply := w.Start("apply", "-auto-approve")
	awaitPolling(t, m)
	release()
	apply.Wait().Succeeds().DoesNotSay("No changes")
	expectEncoding(t, "the note", shopStack(t, m).Outputs["note"], `"first"`)
	w.ExpectNoChanges()
}

func TestAKilledDestroyIsNotTakenForAHealthyStack(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	release := killDuring(t, m, w, "-destroy")

	apply := w.Start("apply", "-auto-approve")
	awaitPolling(t, m)
	release()
	apply.Wait().Fails("is gone now", "make a new plan").DoesNotSay(blamesProvider)
	w.Apply().Says("1 added")
}

func TestThePreviewOfAKilledPlanTakesItsSecretAway(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.WriteOnlyArguments)
	m, w := deployedLogin(t, "-var=password=first")
	w.Config(login("admin", 2))
	started := make(chan *acctest.Command, 1)
	kill := rfsmock.Fault{Operation: "CreateExecutionPlan", Callback: func() { (<-started).Kill() }}
	if acctest.Readings().CommentsRefused {
		kill.Nth = 2 // The first request has a stamp, and makes no preview.
	}
	m.Inject(kill)
	plan := w.Start("plan", "-var=password=second")
	started <- plan
	plan.Wait()
	awaitCondition(t, "the preview is left", func() bool { return len(heldStack(t, m, "login").Plans) == 1 })

	w.Config(login("admin", 1))
	w.ExpectNoChanges()
	if plans := heldStack(t, m, "login").Plans; len(plans) > 0 {
		t.Errorf("RFS still has %+v", plans)
	}
}
