package reliability_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/reliability/minitf"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// RFS refuses an execution plan that a later deployment has overtaken, but runs every DeployStack that reaches it.

const withoutPreview = "preview_changes = false"

// lateStory is an apply of the label "late" whose request is delayed, and at once an apply of the label "later".
type lateStory struct {
	// exists means that the stack has been deployed before.
	exists    bool
	settings  string
	operation string
	// stop ends the first apply as its request leaves, unless it is nil.
	stop  error
	delay time.Duration
}

func (s lateStory) config(label string) *minitf.Config {
	return parsed(labelledStack("network", fmt.Sprintf("label = %q", label), s.settings))
}

// play returns the label that the stack has once the delayed request has landed.
func (s lateStory) play(u *user) (label string) {
	w := u.world
	if s.exists {
		u.mustApply(s.config("first"))
	}
	ctx, stop := context.WithCancelCause(w.t.Context())
	defer stop(nil)
	delayed, nth := false, 1
	if s.operation == "DeployStack" && acctest.Readings().CommentsRefused {
		nth = 2 // The first request has the stamp, and deploys nothing whenever it lands.
	}
	w.Inject(rfsmock.Fault{Operation: s.operation, Nth: nth, Kind: rfsmock.LandsLate, Delay: s.delay, Callback: func() {
		delayed = true
		if s.stop != nil {
			stop(s.stop)
		}
	}})
	err := u.apply(ctx, s.config("late"))
	if stopped := s.stop != nil; !delayed || stopped != (err != nil) {
		w.t.Fatalf("the request was delayed: %t, and the apply ended in: %v", delayed, err)
	}

	u.untaintAll()
	err = u.apply(w.t.Context(), s.config("later"))
	// An apply that has waited for the request to land no longer has the stack that its plan saw.
	if says(err, "make a new plan") {
		err = u.apply(w.t.Context(), s.config("later"))
	}
	w.must(err)
	w.awaitQuiet()
	stack, _ := w.Stack("network")
	return strings.Trim(string(stack.Outputs["label"]), `"`)
}

func TestALateDeploymentDoesNotUndoALaterApply(t *testing.T) {
	t.Parallel()
	const justInTime, muchLater = rfs.ArrivalTimeout - 2*time.Second, 10 * rfs.ArrivalTimeout
	stories := map[string]lateStory{
		"a previewed update/kill -9":    {exists: true, operation: "ApplyExecutionPlan", stop: minitf.ErrKilled},
		"a previewed update/much later": {exists: true, operation: "ApplyExecutionPlan", delay: muchLater},
	}
	for name, story := range map[string]lateStory{
		"a first deployment":          {operation: "DeployStack"},
		"an update without a preview": {exists: true, operation: "DeployStack", settings: withoutPreview},
		"a previewed update":          {exists: true, operation: "ApplyExecutionPlan"},
	} {
		for _, story.delay = range []time.Duration{rfsmock.DefaultLandingDelay, justInTime} {
			for _, story.stop = range []error{nil, errInterrupted} {
				stories[fmt.Sprintf("%s/%s/interrupted %t", name, story.delay, story.stop != nil)] = story
			}
		}
	}
	for name, story := range stories {
		inEachReading(t, name, briefRuns, func(w *world) {
			u := w.user()
			if label := story.play(u); label != "later" {
				w.t.Errorf("the label is back at %q\n%s", label, transcript(w.Requests()))
			}
			w.expectNone("the next plan is not empty", u.pendingChanges(story.config("later")))
		})
	}
}

// These are the two cases in which the reliability guide says that a late deployment can undo a later apply.
func TestTheNextPlanShowsALateDeploymentThatNothingCouldStop(t *testing.T) {
	t.Parallel()
	for name, story := range map[string]lateStory{
		"after the wait": {delay: 2 * rfs.ArrivalTimeout},
		"after kill -9":  {stop: minitf.ErrKilled},
	} {
		story.exists, story.operation, story.settings = true, "DeployStack", withoutPreview
		inEachReading(t, name, briefRuns, func(w *world) {
			u := w.user()
			if label := story.play(u); label != "late" {
				w.t.Fatalf("the label is %q, so the window is smaller than the guide says", label)
			}
			u.mustApply(story.config("later"))
			if stack, _ := w.Stack("network"); string(stack.Outputs["label"]) != `"later"` {
				w.t.Errorf("one more apply left the label %s", stack.Outputs["label"])
			}
		})
	}
}
