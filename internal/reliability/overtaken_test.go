package reliability_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/reliability/minitf"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// theirEdition has no variables, like a deployment of templateArguments, so that neither has a stamp.
var theirEdition = rfsmock.Content{Template: "output \"edition\" {\n  value = \"theirs\"\n}\n"}

// overtake lets a colleague deploy after the next run that the operation starts, before the provider has seen its end.
// If that run is to fail, it does so before it reaches any resource.
func (w *world) overtake(operation string, fails bool, theirs rfsmock.Content) {
	w.Inject(rfsmock.Fault{Operation: operation, Callback: func() {
		repair := func() {}
		if fails {
			repair = w.BreakAgency("admin")
		}
		w.Inject(rfsmock.Fault{Operation: "GetStackMetadata", Callback: func() {
			w.Settle()
			repair()
			w.colleagueDeploys(theirs)
		}})
	}})
}

func TestAnOvertakenDeploymentIsJudgedByItsOwnEvents(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		readings rfsmock.Readings
		fails    bool
	}{
		"a success":                     {},
		"a success in other words":      {readings: rfsmock.Readings{OtherSuccessText: true}},
		"a success that is logged late": {readings: rfsmock.Readings{LateEvents: 10 * time.Second}},
		"a failure":                     {fails: true},
		"a failure that is only logged": {readings: rfsmock.Readings{CauseAsLog: true}, fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inWorld(t, rfsmock.Config{Readings: c.readings}, func(w *world) {
				w.overtake("DeployStack", c.fails, theirEdition)
				config := labelledStack("network", `label = "a"`, `agencies = { huaweicloud = "admin" }`)
				if err := w.user().apply(w.t.Context(), parsed(config)); (err != nil) != c.fails {
					w.t.Errorf("the apply ended in %v", err)
				}
			})
		})
	}
}

func TestWithoutAStampADeploymentOfAnotherSecretIsNotTakenForOurs(t *testing.T) {
	t.Parallel()
	theirs := rfsmock.Content{Template: labelTemplate, VarsBody: "label = \"a\"\npassword = \"theirs\""}
	config := labelledStack("network", `label = "a"`, `agencies = { huaweicloud = "admin" }
		vars_wo = { password = "correct-horse" }`)
	inWorld(t, rfsmock.Config{Readings: rfsmock.Readings{CommentsDropped: true}}, func(w *world) {
		w.overtake("DeployStack", true, theirs)
		err := w.user().apply(w.t.Context(), parsed(config))
		if !says(err, "failed to assume the agency") {
			w.t.Errorf("the apply ended in %v", err)
		}
	})
}

func TestAColleaguesDeploymentIsNotTakenForThatOfAPlanWithoutAStamp(t *testing.T) {
	t.Parallel()
	plan := func(more string) step {
		arguments := fmt.Sprintf("stack_name = \"network\"\nname = \"review\"\n%s\n%s", templateArguments("ours"), more)
		return step{config: block("rfs_execution_plan", "review", arguments)}
	}
	inWorld(t, rfsmock.Config{Readings: rfsmock.Readings{CauseAsLog: true}}, func(w *world) {
		u := w.user()
		w.must(w.Colleague().CreateStack("network", rfsmock.Settings{
			Agencies: map[string]string{"huaweicloud": "admin"},
		}))
		u.runCleanly(plan(""))
		w.overtake("ApplyExecutionPlan", true, theirEdition)
		approved := parsed(u.prepare(plan(`approved_id = "ID(rfs_execution_plan.review)"`)))
		for _, attempt := range []string{"first", "second"} {
			if err := u.apply(w.t.Context(), approved); err == nil {
				w.t.Errorf("the %s apply succeeded, though the plan's deployment failed", attempt)
			}
		}
		if runs := w.Runs(rfsmock.Deployment); len(runs) != 2 || runs[0].Failure == "" {
			w.t.Errorf("the runs were %v", runs)
		}
	})
}

func (w *world) colleagueDeploys(theirs rfsmock.Content) {
	if err := w.Colleague().Deploy("network", theirs); err != nil {
		w.t.Error(err)
	}
}

func TestAfterALostReplyADeploymentOfAnotherSecretIsNotTakenForOurs(t *testing.T) {
	t.Parallel()
	theirs := rfsmock.Content{Template: labelTemplate, VarsBody: "label = \"a\"\npassword = \"theirs\""}
	for operation, settings := range map[string]string{"DeployStack": withoutPreview, "ApplyExecutionPlan": ""} {
		config := func(version int) *minitf.Config {
			return parsed(labelledStack("network", `label = "a"`, secretArguments(version)+"\n"+settings))
		}
		t.Run(operation, func(t *testing.T) {
			t.Parallel()
			inWorld(t, rfsmock.Config{Readings: rfsmock.Readings{CommentsDropped: true}}, func(w *world) {
				u := w.user()
				u.mustApply(config(1))
				w.Inject(rfsmock.Fault{
					Operation: operation, Kind: rfsmock.ResetBefore, Callback: func() { w.colleagueDeploys(theirs) },
				})
				if err := u.apply(w.t.Context(), config(2)); !says(err, cannotTell) {
					w.t.Errorf("the apply ended in %v", err)
				}
				u.mustApply(config(2))
				if held := w.Inventory()["stack/network"].Facts; !strings.Contains(held, secretValue+"-2") {
					w.t.Errorf("after one more apply, RFS holds %s", held)
				}
			})
		})
	}
}

// The provider cannot read the link, so only the execution plan itself can show that it has run.
func TestAfterALostReplyAPlanWithNothingToCompareSucceedsOnlyIfItRan(t *testing.T) {
	t.Parallel()
	for name, arrives := range map[string]bool{"the request arrives": true, "a colleague deploys instead": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inWorld(t, rfsmock.Config{}, func(w *world) {
				link := w.PutPublicObject("templates", "main.tf", []byte(`output "edition" { value = "ours" }`))
				plan := func(more string) step {
					arguments := fmt.Sprintf("stack_name = \"network\"\nname = \"review\"\ntemplate_uri = %q\n", link)
					return step{config: block("rfs_execution_plan", "review", arguments+more)}
				}
				u := w.user()
				w.must(w.Colleague().CreateStack("network", rfsmock.Settings{}))
				w.Inject(rfsmock.Fault{
					Operation: "GetObject", Kind: rfsmock.Refused, Status: http.StatusForbidden, Count: rfsmock.Always,
				})
				u.runCleanly(plan(""))

				approved := plan(`approved_id = "ID(rfs_execution_plan.review)"`)
				lost := rfsmock.Fault{Operation: "ApplyExecutionPlan", Kind: rfsmock.ResetAfter}
				lost.Callback = w.ClearFaults // The template that RFS holds comes by GetObject too.
				if !arrives {
					lost.Kind, approved.fails = rfsmock.ResetBefore, cannotTell
					lost.Callback = func() { w.ClearFaults(); w.colleagueDeploys(theirEdition) }
				}
				w.Inject(lost)
				u.runCleanly(approved)
			})
		})
	}
}
