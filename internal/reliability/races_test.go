package reliability_test

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"testing"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// atEveryCall plays a story again and again, with act just ahead of its first call, then its second, and so on.
// The story calls arm where the count is to start.
func atEveryCall(t *testing.T, act func(*world), story func(w *world, arm func())) {
	for nth, reached := 1, true; reached; nth++ {
		reached = false
		t.Run(fmt.Sprint("call ", nth), func(t *testing.T) {
			inWorld(t, briefRuns, func(w *world) {
				story(w, func() { w.Inject(rfsmock.Fault{Nth: nth, Callback: func() { reached = true; act(w) }}) })
			})
		})
	}
}

// The colleague's network has another cidr, so a deployment on top of it replaces the network.
func TestAColleagueDeploysAtEveryCallOfAnUpdate(t *testing.T) {
	t.Parallel()
	deployTheirs := func(w *world) {
		// A busy stack refuses.
		_ = w.Colleague().Deploy("network", rfsmock.Content{
			Template: labelTemplate, VarsBody: "label = \"theirs\"\ncidr = \"10.1.0.0/16\"",
		})
	}
	for name, more := range map[string]string{
		"plain":         "",
		"with a secret": fmt.Sprintf("vars_wo = { password = \"%s0\" }", secretValue),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			atEveryCall(t, deployTheirs, func(w *world, arm func()) {
				u, wanted := w.user(), parsed(labelledStack("network", `label = "b"`, more))
				u.mustApply(parsed(labelledStack("network", `label = "a"`, more)))
				arm()
				err := u.apply(w.t.Context(), wanted)
				w.ClearFaults()

				w.expectOnlyShownDeletions()
				if err == nil && len(w.Requests("ApplyExecutionPlan")) == 0 {
					w.t.Error("the apply succeeded without a deployment")
				}
				u.mustApply(wanted)
				if stack, _ := w.Stack("network"); string(stack.Outputs["label"]) != `"b"` {
					w.t.Errorf("one more apply left the label %s", stack.Outputs["label"])
				}
			})
		})
	}
}

// Both runs then end with the same event, at the same time.
func TestAColleagueDeploysInTheSecondOfADeployment(t *testing.T) {
	t.Parallel()
	inWorld(t, briefRuns, func(w *world) {
		u, wanted := w.user(), parsed(labelledStack("network", `label = "b"`, withoutPreview))
		u.mustApply(parsed(labelledStack("network", `label = "a"`, withoutPreview)))
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(2 * time.Second)))

		var colleague sync.WaitGroup
		w.Inject(rfsmock.Fault{Operation: "DeployStack", Callback: func() {
			colleague.Go(func() {
				time.Sleep(briefRun + time.Millisecond)
				theirs := rfsmock.Content{Template: labelTemplate, VarsBody: `label = "theirs"`}
				w.must(w.Colleague().Deploy("network", theirs))
			})
		}})
		u.mustApply(wanted)
		colleague.Wait()

		u.mustApply(wanted)
		if stack, _ := w.Stack("network"); string(stack.Outputs["label"]) != `"b"` {
			w.t.Errorf("one more apply left the label %s", stack.Outputs["label"])
		}
	})
}

func TestAColleagueChangesSettingsAtEveryCallOfACreation(t *testing.T) {
	t.Parallel()
	describe := func(w *world) {
		// A busy stack refuses.
		_ = w.Colleague().UpdateSettings("network", func(s *rfsmock.Settings) { s.Description = "theirs" })
	}
	atEveryCall(t, describe, func(w *world, arm func()) {
		u, config := w.user(), parsed(labelledStack("network", `label = "a"`, ""))
		arm()
		_ = u.apply(w.t.Context(), config) // It may fail, but not contradict its plan.
		w.ClearFaults()
		u.untaintAll()
		u.mustApply(config)
		if stack, _ := w.Stack("network"); stack.Settings.Description != "" || stack.Deployments != 1 {
			w.t.Errorf("one more apply left the description %q, after %d deployments",
				stack.Settings.Description, stack.Deployments)
		}
	})
}

func TestAnInterruptedCreationIsKeptBeforeRFSShowsIt(t *testing.T) {
	t.Parallel()
	inWorld(t, rfsmock.Config{Readings: rfsmock.Readings{LateStack: 10 * time.Second}}, func(w *world) {
		u, config := w.user(), parsed(labelledStack("network", `label = "a"`, ""))
		ctx, interrupt := context.WithCancel(w.t.Context())
		w.Inject(rfsmock.Fault{Operation: "CreateStack", Callback: interrupt})
		if err := u.apply(ctx, config); err == nil || !u.State["rfs_stack.network"].Tainted {
			w.t.Fatalf("the stack is not tainted after: %v", err)
		}
		interrupted := maps.Clone(u.State)
		u.untaintAll()
		u.mustApply(config)
		w.expectNone("state has dropped what still exists", u.dropped(interrupted))
	})
}
