package rollout

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// underEachReading runs a test in a bubble, where waiting takes no time.
func underEachReading(t *testing.T, test func(*world)) {
	t.Helper()
	t.Parallel()
	for name, readings := range map[string]rfsmock.Readings{"likely": {}, "other": rfsmock.OtherReadings()} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(newWorld(t, readings)) })
		})
	}
}

func (w *world) wantWrites(want ...string) {
	w.Helper()
	var got []string
	for _, request := range w.mock.Requests(writeCalls...) {
		got = append(got, request.Operation)
	}
	if !slices.Equal(got, want) {
		w.Fatalf("sent %v, want %v", got, want)
	}
	w.mock.ClearRequests()
}

func (w *world) wantError(err error, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			w.Fatalf("got %v, want an error with %q", err, part)
		}
	}
}

func (w *world) slowDown() {
	w.mock.Configure(func(c *rfsmock.Config) { c.DeployDuration, c.DeleteDuration = time.Minute, time.Minute })
}

func (w *world) hideOverrides() {
	w.mock.Inject(rfsmock.Fault{Operation: "ShowStackInstance", Kind: rfsmock.GatewayNotFound, Count: rfsmock.Always})
}

func TestAnInterruptedRolloutIsNotRepeated(t *testing.T) {
	underEachReading(t, func(w *world) {
		c := config{vars: "a=1", instances: grid(1, 3)}
		w.must(w.apply(w.Context(), c))
		w.slowDown()
		w.mock.ClearRequests()

		c.version++
		ctx, cancel := context.WithTimeout(w.Context(), 90*time.Second)
		defer cancel()
		w.wantError(w.apply(ctx, c), "goes on in RFS")
		if touched, _ := w.plan(c); len(touched) != 2 {
			w.Errorf("one of three instances is done, and the plan touches %v", touched)
		}
		w.must(w.apply(w.Context(), c))
		w.wantConverged(c)
		w.wantWrites("DeployStackSet")
	})
}

func TestARolloutWaitsForAColleague(t *testing.T) {
	underEachReading(t, func(w *world) {
		c := config{instances: grid(1, 1)}
		w.must(w.apply(w.Context(), c))
		w.slowDown()

		// The colleague's operation starts at the last moment, so ours is refused once.
		theirs := regions[2] + "/" + account(9)
		w.mock.Inject(rfsmock.Fault{Operation: "DeployStackSet", Callback: func() {
			w.colleague(rfs.OperationRequest{Action: rfs.CreateInstances, Targets: targetOf(theirs)})
		}})
		c.version++
		w.must(w.apply(w.Context(), c))
		if differing := w.differing(c); !slices.Equal(differing, []string{theirs}) {
			w.Errorf("no plan showed the colleague's instance, so only it should differ: %v", differing)
		}
		w.wantError(w.destroy(w.Context()), "new instances after the plan was made", theirs)
		if touched, _ := w.plan(config{version: c.version}); !slices.Equal(touched, []string{theirs}) {
			w.Errorf("the next plan touches %v", touched)
		}
	})
}

func TestARolloutLeavesAloneWhatItsPlanDidNotShow(t *testing.T) {
	underEachReading(t, func(w *world) {
		c := config{vars: "a=1", instances: grid(1, 2)}
		w.must(w.apply(w.Context(), c))
		theirs := slices.Sorted(maps.Keys(c.instances))
		w.colleague(rfs.OperationRequest{Action: rfs.DeleteInstances, Targets: targetOf(theirs[0])})
		time.Sleep(time.Minute)
		w.colleague(rfs.OperationRequest{
			Action:    rfs.UpdateInstances,
			Targets:   targetOf(theirs[1]),
			Overrides: &rfs.VarOverrides{VarsBody: `a = "2"`},
		})
		w.mock.ClearRequests()

		c.instances = grid(1, 3)
		w.must(w.apply(w.Context(), c))
		w.wantWrites("CreateStackInstance")
		if touched, _ := w.plan(c); !slices.Equal(touched, theirs) {
			w.Errorf("the next plan touches %v, want %v", touched, theirs)
		}
	})
}

func TestARolloutStopsAtAnInstanceThatWasDeployedSinceItsPlan(t *testing.T) {
	first := config{vars: "a=1", instances: grid(1, 2)}
	theirs := regions[0] + "/" + account(1)
	overriding := rfs.OperationRequest{
		Action: rfs.UpdateInstances, Targets: targetOf(theirs), Overrides: &rfs.VarOverrides{VarsBody: `a = "2"`},
	}
	newTemplate := rfs.OperationRequest{
		Action: rfs.DeploySet, Targets: targetOf(theirs),
		Payload: rfs.Payload{TemplateBody: config{vars: "a=1", version: 7}.template(), VarsBody: `a = "1"`},
	}
	steps := map[string]func(*world) error{
		"destroy": func(w *world) error { return w.destroy(w.Context()) },
		"delete":  func(w *world) error { return w.apply(w.Context(), config{vars: "a=1", instances: grid(1, 1)}) },
		"deploy":  func(w *world) error { return w.apply(w.Context(), config{vars: "a=3", instances: grid(1, 2)}) },
	}
	for name, step := range steps {
		for _, change := range []rfs.OperationRequest{overriding, newTemplate} {
			t.Run(name+" after "+string(change.Action), func(t *testing.T) {
				underEachReading(t, func(w *world) {
					w.must(w.apply(w.Context(), first))
					w.colleague(change)
					w.mock.ClearRequests()
					w.wantError(step(w), "someone else", "make a new plan")
					w.wantWrites()
					w.must(step(w))
				})
			})
		}
	}
}

func TestALedgerTellsNothingOfAForeignSecret(t *testing.T) {
	underEachReading(t, func(w *world) {
		c := config{vars: "b=secret", instances: grid(1, 2)}
		overriding := regions[0] + "/" + account(0)
		c.instances[overriding] = "b=other"
		w.must(w.apply(w.Context(), c))
		request := w.request(c)
		sums := []string{
			request.Source.Fingerprint.Vars["b"],
			request.Instances[ParsePair(overriding)].Overrides.digests["b"],
		}

		w.ledger = nil
		wrong := config{vars: "b=guess", instances: maps.Clone(c.instances)}
		wrong.instances[overriding] = "b=guess"
		if touched, _ := w.plan(wrong); len(touched) != 2 {
			w.Errorf("both instances have another secret, and the plan touches %v", touched)
		}
		if ledger := string(w.ledger); strings.Contains(ledger, sums[0]) || strings.Contains(ledger, sums[1]) {
			w.Errorf("%s holds one of %v", ledger, sums)
		}
		w.wantConverged(c)
	})
}

func TestAnInstanceDeployedBetweenTwoOtherDeploymentsIsOutdated(t *testing.T) {
	underEachReading(t, func(w *world) {
		c := config{instances: grid(1, 3)}
		w.must(w.apply(w.Context(), c))
		addresses := slices.Sorted(maps.Keys(c.instances))
		for i, version := range []int{7, c.version} {
			payload := rfs.Payload{TemplateBody: config{version: version}.template()}
			w.colleague(rfs.OperationRequest{Action: rfs.DeploySet, Targets: targetOf(addresses[i]), Payload: payload})
			time.Sleep(time.Minute)
		}
		if touched, _ := w.plan(c); !slices.Equal(touched, addresses[:1]) {
			w.Errorf("the plan touches %v, want %v", touched, addresses[:1])
		}
	})
}

func TestAnAdoptedInstanceIsCurrentOnlyIfTheHistoryShowsIt(t *testing.T) {
	underEachReading(t, func(w *world) {
		c := config{vars: "a=1 b=1", instances: grid(2, 2)}
		c.instances[regions[0]+"/"+account(0)] = "a=2"
		w.must(w.apply(w.Context(), c))
		w.ledger = nil
		w.wantConverged(c)

		c.version++
		addresses := slices.Sorted(maps.Keys(c.instances))
		payload := rfs.Payload{TemplateBody: c.template(), VarsBody: values(c.vars).Encode()}
		w.colleague(rfs.OperationRequest{Action: rfs.DeploySet, Targets: targetOf(addresses[0]), Payload: payload})
		time.Sleep(time.Minute)
		w.ledger = nil
		if touched, err := w.plan(c); !slices.Equal(touched, addresses[1:]) {
			w.Errorf("only %s has the new template, and the plan touches %v (%v)", addresses[0], touched, err)
		}
		w.must(w.apply(w.Context(), c))

		w.ledger = nil
		w.hideOverrides()
		if touched, err := w.plan(c); !slices.Equal(touched, addresses) {
			w.Errorf("all overrides are hidden, and the plan touches %v (%v)", touched, err)
		}
	})
}

func TestOldOverridesThatRFSHidesComeFromTheLastRequest(t *testing.T) {
	underEachReading(t, func(w *world) {
		at := regions[0] + "/" + account(0)
		w.must(w.apply(w.Context(), config{declares: "a", vars: "a=1", instances: layout{at: "a=2"}}))
		w.hideOverrides()
		renamed := config{declares: "c", vars: "c=1", instances: layout{at: "c=2"}}
		_, err := w.plan(renamed)
		w.wantError(err, `neither state nor RFS shows its value of "a"`, "Two applies")

		request := w.request(renamed)
		request.EarlierValues = append(request.EarlierValues, values("a=2"))
		w.must(w.with(func(set *Set) error { return set.Apply(w.Context(), request) }))
		w.wantConverged(renamed)
	})
}

func TestAdoptedSecretsAreRestatedEachToItsOwnInstance(t *testing.T) {
	underEachReading(t, func(w *world) {
		x, y := regions[0]+"/"+account(0), regions[0]+"/"+account(1)
		c := config{declares: "b", vars: "b=1", instances: layout{x: "b=2", y: "b=3"}}
		w.must(w.apply(w.Context(), c))
		// One operation now stands behind all three secrets.
		c.version++
		w.must(w.apply(w.Context(), c))
		w.ledger = nil

		literal := config{declares: " ", instances: layout{x: "", y: ""}}
		_, err := w.plan(literal)
		w.must(err)
		watch := newWatch(w, literal, nil)
		w.beforeEachOperation(watch.beforeOperation)
		w.must(w.apply(w.Context(), literal))
		w.wantConverged(literal)
	})
}

func TestAFailedPreparationIsTriedAgain(t *testing.T) {
	underEachReading(t, func(w *world) {
		x, y := regions[0]+"/"+account(0), regions[0]+"/"+account(1)
		w.must(w.apply(w.Context(), config{declares: "a", vars: "a=1", instances: layout{x: "a=2", y: "a=2"}}))
		literal := config{declares: " ", instances: layout{x: "", y: ""}}
		for _, call := range []string{"DeployStackSet", "UpdateStackInstances"} {
			fail := func() { w.mock.FailInstance(regions[0], account(0), "no agency") }
			w.mock.Inject(rfsmock.Fault{Operation: call, Callback: fail})
			w.wantError(w.apply(w.Context(), literal), "no agency")
			w.mock.FailInstance(regions[0], account(0), "")
		}
		w.must(w.apply(w.Context(), literal))
		w.wantConverged(literal)
	})
}

func TestProgressNamesEachInstanceAsItEnds(t *testing.T) {
	underEachReading(t, func(w *world) {
		w.slowDown()
		start, endedAt := time.Now(), []time.Duration{}
		w.progress = func(message string) {
			if strings.Contains(message, " of 3)") {
				endedAt = append(endedAt, time.Since(start).Round(time.Minute))
			}
		}
		w.must(w.apply(w.Context(), config{instances: grid(1, 3)}))
		if !slices.Equal(endedAt, []time.Duration{time.Minute, 2 * time.Minute, 3 * time.Minute}) {
			w.Errorf("each instance takes a minute, and they were reported after %v", endedAt)
		}
	})
}

func TestAnAccountOutOfReachIsAnError(t *testing.T) {
	underEachReading(t, func(w *world) {
		w.permissions = rfs.ServiceManaged
		c := config{instances: grid(1, 2)}
		w.mock.PlaceAccount(account(0), rfsmock.RootID)
		w.mock.PlaceAccount(account(1), rfsmock.RootID)
		w.must(w.apply(w.Context(), c))
		w.mock.ExpelAccount(account(1))
		w.wantError(w.destroy(w.Context()), account(1), "move the account back")
		w.wantError(w.destroy(w.Context()), account(1), "move the account back")
		w.mock.PlaceAccount(account(1), rfsmock.RootID)
		w.must(w.destroy(w.Context()))
	})
}

func TestARefusalIsNotTakenForABusySetForEver(t *testing.T) {
	underEachReading(t, func(w *world) {
		w.mock.Inject(rfsmock.Fault{
			Operation: "CreateStackInstance", Count: rfsmock.Always,
			Kind: rfsmock.Refused, Status: http.StatusForbidden, Code: "RF.10012000",
		})
		w.wantError(w.apply(w.Context(), config{instances: grid(1, 1)}), "RF.10012000", account(0))
	})
}

func TestSettingsThatRFSIgnoresAreAnError(t *testing.T) {
	underEachReading(t, func(w *world) {
		w.must(w.apply(w.Context(), config{}))
		configure := func(settings rfs.SetSettings) error {
			return w.with(func(set *Set) error { return set.Configure(w.Context(), settings) })
		}
		w.must(configure(rfs.SetSettings{
			Description: "text", AdministrationAgency: "iam::1:agency:admin", ManagedAgency: "member",
		}))
		w.mock.Configure(func(c *rfsmock.Config) { c.Readings.EmptySettingsIgnored = true })
		w.wantError(configure(setSettings), "unable to clear a description")
	})
}

func TestALostReplyDoesNotAdoptTheSetOfAnother(t *testing.T) {
	underEachReading(t, func(w *world) {
		w.must(w.apply(w.Context(), config{instances: grid(1, 1)}))
		w.ref.ID, w.ledger = "", nil
		w.mock.Inject(rfsmock.Fault{Operation: "CreateStackSet", Kind: rfsmock.ResetAfter})
		if err := w.apply(w.Context(), config{}); !errors.Is(err, rfs.ErrNameTaken) || w.ledger != nil {
			w.Errorf("got %v, and the state %s", err, w.ledger)
		}
	})
}

func TestAToleratedFailureSparesTheDeletionsOfALaterWave(t *testing.T) {
	underEachReading(t, func(w *world) {
		canary, leaving := Pair{regions[0], account(0)}, Pair{regions[0], account(2)}
		c := config{vars: "a=1", instances: grid(1, 3), preferences: rfs.Preferences{ToleranceCount: new(int64(5))}}
		c.waves = map[string]int64{regions[0] + "/" + account(1): 1}
		w.must(w.apply(w.Context(), c))
		w.mock.ClearRequests()

		// The later wave has nothing else to do.
		c.instances[canary.String()] = "a=2"
		delete(c.instances, leaving.String())
		w.mock.FailInstance(canary.Region, canary.Account, "no agency")
		err := w.apply(w.Context(), c)
		w.wantWrites("UpdateStackInstances")
		w.wantError(err, "These waves were spared:\nWave 1, 1 instance:\n  "+leaving.String())
	})
}

func TestADestroyStopsAtAnInstanceThatWasNotTakenBack(t *testing.T) {
	underEachReading(t, func(w *world) {
		c := config{vars: "a=1", instances: grid(1, 1)}
		w.must(w.apply(w.Context(), c))
		deploy := func(c config) {
			w.colleague(rfs.OperationRequest{
				Action: rfs.DeploySet, Targets: targetOf(regions[0] + "/" + account(0)),
				Payload: rfs.Payload{TemplateBody: c.template(), VarsBody: values(c.vars).Encode()},
			})
			time.Sleep(time.Minute)
		}

		// The set ends with the content that the plan saw, and the instance with the resources of another.
		deploy(config{vars: "a=1", version: 7})
		w.mock.FailInstance(regions[0], account(0), "no agency")
		deploy(c)
		w.mock.FailInstance(regions[0], account(0), "")

		w.mock.ClearRequests()
		w.wantError(w.destroy(w.Context()), "someone else", "make a new plan")
		w.wantWrites()
		w.must(w.destroy(w.Context()))
	})
}

func TestAFailedDestroyIsRetriedWithoutARefresh(t *testing.T) {
	underEachReading(t, func(w *world) {
		w.hideOverrides()
		w.must(w.apply(w.Context(), config{vars: "a=1", instances: grid(1, 1)}))
		w.must(w.apply(w.Context(), config{vars: "a=1", instances: grid(1, 2)}))
		planned := w.ledger

		w.mock.FailInstance(regions[0], account(0), "no agency")
		w.wantError(w.destroy(w.Context()), "no agency")
		w.mock.FailInstance(regions[0], account(0), "")

		w.ledger = planned // A failed destroy leaves state as it was.
		w.must(w.destroy(w.Context()))
	})
}

func TestAFailedDeletionDoesNotHideAnEarlierDeployment(t *testing.T) {
	underEachReading(t, func(w *world) {
		w.must(w.apply(w.Context(), config{vars: "a=1", instances: grid(1, 1)}))
		theirs := targetOf(regions[0] + "/" + account(0))
		w.colleague(rfs.OperationRequest{
			Action: rfs.UpdateInstances, Targets: theirs, Overrides: &rfs.VarOverrides{VarsBody: `a = "2"`},
		})
		time.Sleep(time.Minute)
		w.mock.FailInstance(regions[0], account(0), "no agency")
		w.colleague(rfs.OperationRequest{Action: rfs.DeleteInstances, Targets: theirs})

		w.mock.ClearRequests()
		w.wantError(w.destroy(w.Context()), "someone else", "make a new plan")
		w.wantWrites()
	})
}
