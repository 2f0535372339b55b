package reliability_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// These readings would slow down, or blind, the tests that run under all other readings at once.
func TestLostWritesUnderHarsherReadings(t *testing.T) {
	t.Parallel()
	const late = 20 * time.Second
	total := newTally(t)
	for reading, readings := range map[string]rfsmock.Readings{
		"everything is late": {LateStatus: late, LateStack: late, LateEvents: late, LateRemoval: late},
		"no stamp":           {CommentsDropped: true, LateStatus: time.Second},
	} {
		cases := map[string][]step{
			"stack": stackLifecycle(), "failing stack": failingLifecycle(), "execution plan": executionPlanLifecycle(),
		}
		for name, steps := range cases {
			t.Run(name+"/"+reading, func(t *testing.T) {
				t.Parallel()
				sweep(t, readings, steps, total, lostWrites)
			})
		}
	}
}

// lostWrites loses the first request of each kind of write in one run, and its reply in another.
func lostWrites(requests []rfsmock.Request) []injection {
	var writes []call
	for _, request := range requests {
		first := call{request.Operation, 1}
		if request.Method != http.MethodGet && !slices.Contains(writes, first) {
			writes = append(writes, first)
		}
	}
	return []injection{{transientFault(rfsmock.ResetBefore), writes}, {transientFault(rfsmock.ResetAfter), writes}}
}

// Under these readings a client cannot do its job. It must say why, and state must go on showing what is left to do.
func TestReadingsThatLeaveOnlyAnError(t *testing.T) {
	t.Parallel()
	network := func(label, more string) string {
		return labelledStack("network", fmt.Sprintf("label = %q", label), more)
	}
	hook := func(more string) string {
		return block("rfs_private_hook", "shared", "name = \"shared\"\n"+hookArguments("first")+"\n"+more)
	}
	const rollingBack = "enable_auto_rollback = true\npreview_changes = false"
	for name, c := range map[string]struct {
		readings rfsmock.Readings
		arrange  func(*user)
		config   string
		says     []string
	}{
		"a failed deletion cannot be repeated": {
			rfsmock.Readings{FailedStatusSticks: true},
			func(u *user) {
				failingNetworks(u)
				u.mustApply(parsed(network(stuckLabel, "")))
				u.runCleanly(step{fails: innerFailure})
			},
			"", []string{"DELETION_FAILED", "RF.10012544", "deploy it again"},
		},
		"a failed rollback refuses deployments": {
			rfsmock.Readings{FailedStatusSticks: true},
			func(u *user) {
				u.mustApply(parsed(network("a", rollingBack)))
				u.world.SetRules("", engine.Rules{Fail: []engine.Fail{{On: engine.OpRead, Message: innerFailure}}})
				u.runCleanly(step{config: network("b", rollingBack), fails: "ROLLBACK_FAILED"})
				u.world.SetRules("", engine.Rules{})
			},
			network("b", rollingBack), []string{"ROLLBACK_FAILED", "rfs_continue_rollback"},
		},
		"a stack's settings cannot be emptied": {
			rfsmock.Readings{EmptySettingsIgnored: true},
			func(u *user) {
				u.mustApply(parsed(network("a", "description = \"old\"\nagencies = { huaweicloud = \"admin\" }")))
			},
			network("a", ""), []string{"did not change agencies, description"},
		},
		"a hook's description cannot be emptied": {
			rfsmock.Readings{DescriptionsStick: true},
			func(u *user) { u.mustApply(parsed(hook(`description = "old"`))) },
			hook(""), []string{`did not remove the description "old"`},
		},
		"a failed instance is not listed": {
			rfsmock.Readings{FailedCreationUnlisted: true},
			func(u *user) {
				u.world.AddAccount(memberAccount, "member")
				u.mustApply(parsed(labelledSet("a", `"cn-north-4"`)))
				u.world.FailInstance("cn-east-3", memberAccount, innerFailure)
			},
			labelledSet("a", `"cn-north-4", "cn-east-3"`), []string{"cn-east-3/" + memberAccount},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inWorld(t, rfsmock.Config{Readings: c.readings}, func(w *world) {
				u := w.user()
				c.arrange(u)
				err := u.apply(w.t.Context(), parsed(c.config))
				for _, phrase := range c.says {
					if !says(err, phrase) {
						w.t.Errorf("the error does not say %q: %v", phrase, err)
					}
				}
				w.expectNone("something exists outside state", u.untracked(nil))
				if plan, err := u.Plan(w.t.Context(), parsed(c.config)); err != nil || len(plan.Changes) != 1 {
					w.t.Errorf("the next plan does not try again: %v", err)
				}
			})
		})
	}
}
