package reliability_test

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// briefRun lasts long enough to be seen in progress once.
const briefRun = 200 * time.Millisecond

// briefRuns gives even an execution plan some time. One that took none would race with the next request.
var briefRuns = rfsmock.Config{DeployDuration: briefRun, DeleteDuration: briefRun, PlanDuration: time.Millisecond}

// soaking makes the sweep and the histories take the time that they need to be exhaustive.
var soaking = os.Getenv("RFS_SOAK") == "1"

var bothReadings = []struct {
	name string
	rfsmock.Readings
}{{name: "likeliest readings"}, {"other readings", rfsmock.OtherReadings()}}

func TestMain(m *testing.M) {
	debug.SetGCPercent(400) // The plugin framework makes a great deal of garbage, and little stays.
	os.Exit(m.Run())
}

// world is a mocked RFS that is reached in memory. Its clock is that of testing/synctest, so waiting costs nothing.
type world struct {
	*rfsmock.Server
	t *testing.T
	// environment is that of the providers that are started from now on.
	environment map[string]string
	// appliedBy holds, by the id of each request that an apply has sent, the plan that it was applying.
	appliedBy sync.Map
}

func inWorld(t *testing.T, config rfsmock.Config, play func(*world)) {
	t.Helper()
	schemas() // outside the bubble, which it outlives
	synctest.Test(t, func(t *testing.T) {
		config.Replay, config.Readings = true, acctest.WithNamedReadings(config.Readings)
		server := rfsmock.New(config)
		defer server.Close()
		w := &world{Server: server, t: t, environment: server.Environment()}
		w.environment["HW_PROJECT_ID"] = rfsmock.ProjectID(rfsmock.DomainID, rfsmock.Region)
		play(w)
	})
}

// inEachReading plays a story in a parallel subtest for each of bothReadings.
func inEachReading(t *testing.T, name string, config rfsmock.Config, play func(*world)) {
	for _, reading := range bothReadings {
		t.Run(name+"/"+reading.name, func(t *testing.T) {
			t.Parallel()
			config := config
			config.Readings = reading.Readings
			inWorld(t, config, play)
		})
	}
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// awaitQuiet lets every late call land, every run end, and everything that RFS shows late catch up.
func (w *world) awaitQuiet() {
	w.Settle()
	time.Sleep(5 * time.Second)
}

// expectNone fails the test with the broken promise, unless evidence is empty.
func (w *world) expectNone(promise string, evidence []string) {
	w.t.Helper()
	if len(evidence) > 0 {
		w.t.Errorf("%s:\n\t%s", promise, strings.Join(evidence, "\n\t"))
	}
}

func says(err error, phrase string) bool { return strings.Contains(fmt.Sprint(err), phrase) }

// transcript lists requests for a person to read, with repeats folded.
func transcript(requests []rfsmock.Request) string {
	var lines []string
	for _, request := range requests {
		line := fmt.Sprintln(request.Operation, request.Status, request.Code, request.Fault)
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.Join(slices.Compact(lines), "\n")
}
