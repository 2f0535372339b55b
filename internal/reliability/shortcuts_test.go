package reliability_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/provider"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/reliability/minitf"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

const (
	estateSize = 10
	// estateLatency lets all stacks begin before the first one ends, as with RFS. Otherwise the scheduler decides
	// whether the first counts as one of many.
	estateLatency = 10 * time.Millisecond
)

// estate is a configuration of enough stacks to be refreshed from a listing.
type estate struct {
	*user
	labels, arguments [estateSize]string
}

func newEstate(w *world) *estate {
	f := &estate{user: w.user()}
	for i := range f.labels {
		f.labels[i] = "a"
	}
	f.mustApply(f.config())
	return f
}

func estateName(i int) string { return fmt.Sprint("s", i) }

func (f *estate) config() *minitf.Config {
	var text strings.Builder
	for i, label := range f.labels {
		text.WriteString(labelledStack(estateName(i), fmt.Sprintf("label = %q", label), f.arguments[i]))
	}
	return mustBe(minitf.Parse(text.String()))
}

// planTheLongWay plans the same state with a provider that has no shortcuts.
func (f *estate) planTheLongWay() (*minitf.Plan, error) {
	long := minitf.New(schemas(), func(context.Context) tfprotov6.ProviderServer {
		return provider.NewServerWithoutShortcuts("test",
			cloud.WithTransport(f.world), cloud.WithEnvironment(f.world.environment))
	})
	long.State = f.State
	return long.Plan(f.world.t.Context(), f.config())
}

// plan fails the test unless both ways agree. It also returns how many stacks the shortcut has read one by one.
func (f *estate) plan() (plan *minitf.Plan, reads int) {
	t := f.world.t
	t.Helper()
	f.world.ClearRequests()
	plan, err := f.Plan(t.Context(), f.config())
	for _, request := range f.world.Requests() {
		if request.Operation == "GetStackMetadata" {
			reads++
		}
	}
	if short, long := describePlan(plan, err), describePlan(f.planTheLongWay()); short != long {
		t.Fatalf("the shortcut gives:\n%s\n\nand the long way:\n%s", short, long)
	}
	return plan, reads
}

func describePlan(plan *minitf.Plan, err error) string {
	var lines []string
	if err != nil {
		lines = strings.Split(err.Error(), "\n")
	} else {
		for address, change := range plan.Changes {
			lines = append(lines, fmt.Sprintf("%s %s %#v %#v", address, change.Action, change.Before, change.After))
		}
		for _, warning := range plan.Warnings {
			lines = append(lines, fmt.Sprint(warning))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func toggleRollback(settings *rfsmock.Settings) { settings.AutoRollback = !settings.AutoRollback }

func TestShortcutsPlanAsTheLongWayDoes(t *testing.T) {
	t.Parallel()
	seeds := 4
	if soaking {
		seeds = 100
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			inWorld(t, rfsmock.Config{Readings: bothReadings[seed%2].Readings, Latency: estateLatency}, func(w *world) {
				f, random := newEstate(w), rand.New(rand.NewPCG(uint64(seed), 1))
				shortened := 0
				for range 10 {
					f.disturb(random)
					plan, reads := f.plan()
					if reads < estateSize {
						shortened++
					}
					if plan != nil && random.IntN(3) > 0 {
						w.expectConsistent(f.applySaved(w.t.Context(), plan), true)
					}
				}
				if shortened < 3 {
					t.Errorf("only %d plans used a listing", shortened)
				}
			})
		})
	}
}

// disturb edits the configuration or changes stacks elsewhere, at times within the second of their last change.
func (f *estate) disturb(random *rand.Rand) {
	colleague := f.world.Colleague()
	edits := []string{
		"", "", `description = "ours"`, "enable_auto_rollback = true", "retain_all_resources = true", withoutPreview,
		"detect_drift = true", `protected_resources = ["huaweicloud_vpc.main"]`,
		"vars_wo = { password = \"first\" }\nvars_wo_version = 1",
	}
	for range random.IntN(4) {
		time.Sleep(time.Duration(random.IntN(2)*random.IntN(1500)) * time.Millisecond)
		i := random.IntN(estateSize)
		// RFS refuses some of these, as for a stack that is gone, which is a history like any other.
		switch name := estateName(i); random.IntN(8) {
		case 0:
			f.labels[i] = other(f.labels[i], "a", "b")
		case 1, 2:
			f.arguments[i] = edits[random.IntN(len(edits))]
		case 3, 4:
			_ = colleague.UpdateSettings(name, toggleRollback)
		case 5, 6:
			_ = colleague.Deploy(name, rfsmock.Content{Template: labelTemplate, VarsBody: `label = "theirs"`})
		default:
			_ = colleague.Delete(name)
		}
	}
	f.world.Settle()
	time.Sleep(rfsmock.OtherReadings().LateStatus)
}

func TestAListingHidesNoChangeMadeInTheSecondOfADeployment(t *testing.T) {
	t.Parallel()
	inWorld(t, rfsmock.Config{Latency: estateLatency}, func(w *world) {
		f := newEstate(w)
		if _, reads := f.plan(); reads > 2 {
			t.Errorf("%d of %d stacks were read one by one", reads, estateSize)
		}

		// The colleague comes after the apply has read each stack, and before the second is over.
		w.awaitQuiet()
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
		second := time.Now().Unix()
		for i := range f.arguments {
			f.arguments[i] = `description = "ours"`
		}
		time.AfterFunc(900*time.Millisecond, func() {
			for i := range estateSize {
				if stack, _ := w.Colleague().Stack(estateName(i)); stack.Settings.Description != "ours" {
					t.Errorf("%s was not updated in second %d", stack.Name, second)
				}
				w.must(w.Colleague().UpdateSettings(estateName(i), toggleRollback))
			}
		})
		f.mustApply(f.config())
		w.awaitQuiet()
		if plan, _ := f.plan(); len(plan.Changes) != estateSize {
			t.Errorf("the plan puts back the settings of %d stacks", len(plan.Changes))
		}
	})
}

func TestShortcutsRefuseWhatTheLongWayRefuses(t *testing.T) {
	t.Parallel()
	for _, arguments := range []string{
		`name = "1st"`, "", "name = \"last\"\nvars = \"text\"", "name = \"last\"\nvars = { unheard_of = 1 }",
		"name = \"last\"\nvars_body = \"label =\"",
		fmt.Sprintf("name = \"last\"\ndescription = %q", strings.Repeat("x", 1025)),
	} {
		if !strings.Contains(arguments, "vars") {
			arguments += "\nvars = { label = \"a\" }"
		}
		inWorld(t, rfsmock.Config{}, func(w *world) {
			u := w.user()
			u.Parallelism = 1
			text := labelledStack("first", `label = "a"`, "") + block("rfs_stack", "last",
				fmt.Sprintf("%s\ntemplate_body = %q", arguments, labelTemplate))
			if _, err := u.Plan(w.t.Context(), mustBe(minitf.Parse(text))); err == nil {
				t.Errorf("the plan accepts %s", arguments)
			}
		})
	}
}

func TestStacksOfOneNameInTwoRegionsHaveAWarningEach(t *testing.T) {
	t.Parallel()
	inWorld(t, rfsmock.Config{}, func(w *world) {
		u, first := w.user(), labelledStack("twin", `label = "a"`, "")
		second := labelledStack("twin", `label = "a"`, `region = "cn-east-3"`)
		config := mustBe(minitf.Parse(first + strings.Replace(second, `"twin"`, `"second"`, 1)))
		u.mustApply(config)
		if warnings := mustBe(u.PlanDestroy(w.t.Context(), config)).Warnings; len(warnings) != 2 {
			t.Errorf("Terraform shows only %v", warnings)
		}
	})
}
