package reliability_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func fleet(size int, label, more string) string {
	var config strings.Builder
	for i := range size {
		config.WriteString(labelledStack(fmt.Sprint("stack", i), fmt.Sprintf("label = %q", label), more))
	}
	return config.String()
}

func TestAHundredStacksApplyUnderARateLimit(t *testing.T) {
	t.Parallel()
	for name, limits := range map[string]rfsmock.Config{
		"10 requests a second": {RequestsPerSecond: 10},
		"10 writes a minute":   {WritesPerMinute: 10, Readings: rfsmock.OtherReadings()},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			limits.DeployDuration = 20 * time.Second
			inWorld(t, limits, func(w *world) {
				u, start := w.user(), time.Now()
				u.Parallelism = 100
				u.mustApply(parsed(fleet(100, "a", "")))

				w.expectNone("something exists outside state", u.untracked(nil))
				runs := w.Runs()
				w.expectNone("a run has failed", failuresOf(runs))
				w.expectNone("a stack was deployed twice", deployedMoreOftenThan(1, runs))
				if len(runs) != 100 || len(u.State) != 100 {
					w.t.Errorf("%d runs for the %d stacks in state, want 100 of each", len(runs), len(u.State))
				}
				requests := w.Requests()
				refused := slices.DeleteFunc(slices.Clone(requests), func(r rfsmock.Request) bool {
					return r.Status != http.StatusTooManyRequests
				})
				if len(refused) == 0 {
					w.t.Error("the limit was never reached")
				}
				took := time.Since(start).Round(time.Second)
				w.t.Logf("%s, %d requests, %d of them throttled", took, len(requests), len(refused))
			})
		})
	}
}

func TestThrottledPollsNeverFailADeployment(t *testing.T) {
	t.Parallel()
	inWorld(t, rfsmock.Config{DeployDuration: time.Minute}, func(w *world) {
		const spell = 20 * time.Minute // far longer than any one call goes on
		time.AfterFunc(10*time.Second, func() {
			w.Inject(rfsmock.Fault{Kind: rfsmock.Throttled, Count: rfsmock.Always})
		})
		time.AfterFunc(spell, w.ClearFaults)
		u, start := w.user(), time.Now()
		u.mustApply(parsed(fleet(3, "a", "")))
		if took := time.Since(start); took < spell || took > spell+2*time.Minute || len(w.Runs()) != 3 {
			w.t.Errorf("%d runs in %s, want 3 that are seen to end soon after the throttling", len(w.Runs()), took)
		}
	})
}

// Every request counts that is made while RFS has nothing new to show.
func TestWaitingTakesFourRequestsASecondAtMost(t *testing.T) {
	t.Parallel()
	const size, wait = 12, time.Minute
	inWorld(t, rfsmock.Config{}, func(w *world) {
		u := w.user()
		u.Parallelism = size
		failingNetworks(u)
		whileWaiting := func(what string, slow rfsmock.Config, config string, fails string) {
			slow.Replay = true
			w.Configure(func(c *rfsmock.Config) { *c = slow })
			w.ClearRequests()
			start := time.Now()
			if err := u.apply(w.t.Context(), parsed(config)); !(step{fails: fails}).endsIn(err) {
				w.t.Fatalf("%s: %v", what, err)
			}
			polls := slices.DeleteFunc(w.Requests(), func(r rfsmock.Request) bool {
				return r.Time.Sub(start) < 2*time.Second || r.Time.Sub(start) >= wait
			})
			if len(polls) < 5 {
				w.t.Errorf("%s: only %d polls", what, len(polls))
			}
			for i := 4; i < len(polls); i++ {
				if polls[i].Time.Sub(polls[i-4].Time) < time.Second {
					w.t.Errorf("%s: five requests within a second:\n%s", what, transcript(polls[i-4:i+1]))
					break
				}
			}
		}
		late := rfsmock.Config{Readings: rfsmock.Readings{LateStatus: wait}}
		whileWaiting("for deployments", rfsmock.Config{DeployDuration: wait}, fleet(size, "a", ""), "")
		whileWaiting("for previews", rfsmock.Config{PlanDuration: wait}, fleet(size, "b", ""), "")
		whileWaiting("for late statuses", late, fleet(size, stuckLabel, withoutPreview), "")
		whileWaiting("for deletions", rfsmock.Config{DeleteDuration: wait}, "", innerFailure)
		whileWaiting("for the late statuses of second deletions", late, "", innerFailure)
	})
}
