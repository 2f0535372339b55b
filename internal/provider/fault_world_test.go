package provider_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest/minitf"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/provider"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// soaking makes the fault and model tests take the time that they need to be exhaustive.
var soaking = os.Getenv("RFS_SOAK") == "1"

var bothReadings = []struct {
	name string
	rfsmock.Readings
}{{name: "likeliest readings"}, {"other readings", rfsmock.OtherReadings()}}

// world is a mocked RFS that is reached in memory. Its clock is that of testing/synctest, so waiting costs nothing.
type world struct {
	*rfsmock.Server
	t *testing.T
	// environment is that of the providers that are started from now on.
	environment map[string]string
}

func inWorld(t *testing.T, config rfsmock.Config, play func(*world)) {
	t.Helper()
	schemas() // outside the bubble, which it outlives
	synctest.Test(t, func(t *testing.T) {
		config.Replay = true
		server := rfsmock.New(config)
		defer server.Close()
		w := &world{Server: server, t: t, environment: server.Environment()}
		w.environment["HW_PROJECT_ID"] = rfsmock.ProjectID(rfsmock.DomainID, rfsmock.Region)
		play(w)
	})
}

func serve(options ...cloud.Option) tfprotov6.ProviderServer {
	return provider.NewServer("test", options...)
}

var schemas = sync.OnceValue(func() *minitf.Schemas { return mustBe(minitf.ReadSchemas(context.Background(), serve())) })

func mustBe[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var parsedConfigs sync.Map

func configOf(text string) *minitf.Config {
	config, found := parsedConfigs.Load(text)
	if !found {
		config, _ = parsedConfigs.LoadOrStore(text, mustBe(minitf.Parse(text)))
	}
	return config.(*minitf.Config)
}

// user has a state of their own, and remembers the plans that they have applied.
type user struct {
	*minitf.Workspace
	world   *world
	applied []*minitf.Plan
}

func (w *world) user() *user {
	return &user{Workspace: minitf.New(schemas(), serve(cloud.WithTransport(w.Server), cloud.WithEnvironment(w.environment))), world: w}
}

// apply is "terraform apply". No error excuses a provider that contradicts itself.
func (u *user) apply(ctx context.Context, config *minitf.Config) error {
	return u.planAndApply(ctx, config, u.Plan)
}

func (u *user) destroy(ctx context.Context, config *minitf.Config) error {
	return u.planAndApply(ctx, config, u.PlanDestroy)
}

func (u *user) planAndApply(ctx context.Context, config *minitf.Config, makePlan func(context.Context, *minitf.Config) (*minitf.Plan, error)) error {
	plan, err := makePlan(ctx, config)
	if err == nil {
		u.applied = append(u.applied, plan)
		err = u.Apply(ctx, plan)
	}
	if errors.Is(err, minitf.ErrInconsistent) {
		u.world.t.Error(err)
	}
	return err
}

func (u *user) mustApply(config *minitf.Config) {
	u.world.t.Helper()
	u.world.must(u.apply(u.world.t.Context(), config))
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// untaintAll follows the advice of a failed creation.
func (u *user) untaintAll() {
	for address := range u.State {
		u.Untaint(address)
	}
}

// quiesce lets every run end, and everything that RFS shows late catch up.
func (w *world) quiesce() {
	w.Settle()
	time.Sleep(5 * time.Second)
}

// idsIn maps the id of each object in a state to its address.
func idsIn(state minitf.State) map[string]string {
	addresses := map[string]string{}
	for address, object := range state {
		addresses[textOf(object.Value, "id")] = address
	}
	return addresses
}

func textOf(object cty.Value, attribute string) string {
	if value := object.GetAttr(attribute); value.IsKnown() && !value.IsNull() {
		return value.AsString()
	}
	return ""
}

func isPreview(path string) bool { return strings.Contains(path, "/plan/tf-preview-") }

// strays lists the objects that have come to exist since before, and that state does not know.
func (u *user) strays(before map[string]rfsmock.Item) (paths []string) {
	known := idsIn(u.State)
	for path, item := range u.world.Inventory() {
		if item.ID != before[path].ID && item.ID != "" && known[item.ID] == "" && !isPreview(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// dropped lists the objects that an earlier state knew and that still exist, but that state has forgotten.
func (u *user) dropped(earlier minitf.State) (paths []string) {
	knew, knows := idsIn(earlier), idsIn(u.State)
	for path, item := range u.world.Inventory() {
		if item.ID != "" && knew[item.ID] != "" && knows[item.ID] == "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// unshownDeletions lists what the given runs deleted from stacks, and the plans did not show.
func unshownDeletions(runs []rfsmock.Run, plans []*minitf.Plan) (deleted []string) {
	for _, run := range runs {
		if strings.HasPrefix(run.Stack, "StackSet-") {
			continue // It is an instance, which the inventory covers.
		}
		if run.Kind == rfsmock.Deletion && !anyChange(plans, run.Stack, deletesStack) {
			deleted = append(deleted, run.Stack)
		}
		for _, resource := range run.Deleted {
			if run.Kind != rfsmock.Deletion && !anyChange(plans, run.Stack, func(change minitf.Change) bool { return mayDelete(change, resource) }) {
				deleted = append(deleted, run.Stack+": "+resource)
			}
		}
	}
	return deleted
}

// anyChange reports whether a change to the named stack, or to one of its execution plans, satisfies shows.
func anyChange(plans []*minitf.Plan, stack string, shows func(minitf.Change) bool) bool {
	concerns := func(object cty.Value) bool {
		return !object.IsNull() && slices.ContainsFunc([]string{"name", "stack_name"}, func(name string) bool {
			return object.Type().HasAttribute(name) && textOf(object, name) == stack
		})
	}
	return slices.ContainsFunc(plans, func(plan *minitf.Plan) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(plan.Changes)), func(change minitf.Change) bool {
			return (concerns(change.Before) || concerns(change.After)) && shows(change)
		})
	})
}

func deletesStack(change minitf.Change) bool {
	return change.Action == minitf.Delete || change.Action == minitf.Replace
}

// mayDelete reports whether a change lists the deletion of a resource inside the stack, or admits that it cannot list any.
func mayDelete(change minitf.Change, resource string) bool {
	if change.After.IsNull() {
		return false
	}
	inside := change.After.GetAttr("changes")
	return !inside.IsKnown() || !inside.IsNull() && slices.ContainsFunc(inside.AsValueSlice(), func(item cty.Value) bool {
		return textOf(item, "address") == resource && (textOf(item, "action") == "delete" || textOf(item, "action") == "replace")
	})
}

// pendingChanges describes the next plan, and is empty if that is.
func (u *user) pendingChanges(config *minitf.Config) (changes []string) {
	plan, err := u.Plan(u.world.t.Context(), config)
	if err != nil {
		return []string{err.Error()}
	}
	for address, change := range plan.Changes {
		changes = append(changes, string(change.Action)+" "+address)
		if change.Action == minitf.Update {
			for name, after := range change.After.AsValueMap() {
				if before := change.Before.GetAttr(name); !before.RawEquals(after) {
					changes = append(changes, fmt.Sprintf("%s: %#v => %#v", name, before, after))
				}
			}
		}
	}
	return changes
}

// expectNone fails the test with the broken promise, unless evidence is empty.
func (w *world) expectNone(promise string, evidence []string) {
	w.t.Helper()
	if len(evidence) > 0 {
		w.t.Errorf("%s:\n\t%s", promise, strings.Join(evidence, "\n\t"))
	}
}

// transcript lists requests for a person to read, with repeats folded.
func transcript(requests []rfsmock.Request) string {
	var lines []string
	for _, request := range requests {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(request.Operation, " ", request.Status, " ", request.Code, " ", request.Fault)))
	}
	return strings.Join(slices.Compact(lines), "\n")
}
