package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

var confirmed = []string{"-account", rfsmock.DomainID, "-administration-agency", "admin", "-managed-agency", "member"}

// withMock plays against a mock in memory, on a simulated clock.
func withMock(t *testing.T, readings rfsmock.Readings, play func(*testing.T, *rfsmock.Server)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		const runs = 2500 * time.Millisecond
		mock := rfsmock.New(rfsmock.Config{
			Readings: readings, Replay: true, DeployDuration: runs, DeleteDuration: runs,
		})
		defer mock.Close()
		play(t, mock)
	})
}

func probe(
	ctx context.Context, transport http.RoundTripper, environment map[string]string, args ...string,
) (string, error) {
	var out strings.Builder
	getenv := func(name string) string { return environment[name] }
	err := run(ctx, args, getenv, &out, io.Discard, cloud.WithTransport(transport))
	return out.String(), err
}

func expectNothingLeft(t *testing.T, mock *rfsmock.Server, report string) {
	t.Helper()
	mock.Settle()
	if len(mock.Inventory()) > 0 {
		t.Errorf("left behind: %v", mock.Inventory())
	}
	project := rfsmock.ProjectID(rfsmock.DomainID, rfsmock.Region)
	for _, private := range []string{
		rfsmock.AccessKey, rfsmock.SecretKey, rfsmock.DomainID, rfsmock.DomainName, project,
	} {
		if strings.Contains(report, private) {
			t.Errorf("the report shows %s:\n%s", private, report)
		}
	}
}

func probedReadings() (names []string) {
	for _, e := range experiments {
		for _, q := range e.questions {
			if !q.notInMock {
				names = append(names, q.reading)
			}
		}
	}
	return names
}

func TestEveryReadingIsProbedOrListed(t *testing.T) {
	t.Parallel()
	known := probedReadings()
	for _, skipped := range unobservable {
		known = append(known, skipped.reading)
	}
	var all []string
	for field := range reflect.TypeFor[rfsmock.Readings]().Fields() {
		all = append(all, field.Name)
	}
	slices.Sort(known)
	slices.Sort(all)
	if diff := cmp.Diff(all, known); diff != "" {
		t.Errorf("each reading needs a question in an experiment, or a line in unobservable (-mock +probe):\n%s", diff)
	}
}

var settingsLine = regexp.MustCompile(`rfsmock -readings '(.*)'`)

func TestEachReadingIsFoundAndNothingElse(t *testing.T) {
	t.Parallel()
	cases := []string{""}
	for _, name := range probedReadings() {
		switch {
		case name == "NullOutputs":
			cases = append(cases, name+"=1", name+"=2")
		case strings.HasPrefix(name, "Late"):
			cases = append(cases, name+"=5s")
		default:
			cases = append(cases, name)
		}
	}
	for _, settings := range cases {
		t.Run(settings, func(t *testing.T) {
			t.Parallel()
			expectFound(t, settings)
		})
	}
}

func TestTheOtherReadingsAreFoundTogether(t *testing.T) {
	t.Parallel()
	var observable []string
	for setting := range strings.SplitSeq(new(rfsmock.OtherReadings()).String(), ",") {
		name, _, _ := strings.Cut(setting, "=")
		if strings.HasPrefix(name, "Late") {
			setting = name + "=5s"
		}
		if slices.Contains(probedReadings(), name) {
			observable = append(observable, setting)
		}
	}
	expectFound(t, strings.Join(observable, ","))
}

func expectFound(t *testing.T, settings string) {
	t.Helper()
	var want, got rfsmock.Readings
	if err := want.Set(settings); err != nil {
		t.Fatal(err)
	}
	withMock(t, want, func(t *testing.T, mock *rfsmock.Server) {
		report, err := probe(t.Context(), mock, mock.Environment(), confirmed...)
		if err != nil {
			t.Fatalf("%v\n%s", err, report)
		}
		if err := got.Set(settingsLine.FindStringSubmatch(report)[1]); err != nil {
			t.Fatal(err)
		}
		withinAPoll := cmp.Comparer(func(a, b time.Duration) bool {
			return (a-b).Abs() <= pollGap && (a == 0) == (b == 0)
		})
		if diff := cmp.Diff(want, got, withinAPoll); diff != "" {
			t.Errorf("-mock +report:\n%s", diff)
		}
		// Only a refusal of comments hides another reading.
		hidesAReading := strings.Contains(report, "Not settled")
		findsWhatTheMockLacks := strings.Contains(report, "| None | **")
		if hidesAReading != want.CommentsRefused || findsWhatTheMockLacks {
			t.Error(report)
		}
		expectNothingLeft(t, mock, report)
	})
}

// writeInterceptor counts the writes on their way to the mock, and lets a test act on each.
type writeInterceptor struct {
	*rfsmock.Server

	writes  int
	onWrite func(number int) error // The request lands, and an error takes the place of its reply.
}

func (m *writeInterceptor) RoundTrip(req *http.Request) (*http.Response, error) {
	reply, err := m.Server.RoundTrip(req)
	if req.Method != http.MethodGet {
		m.writes++
		if lost := m.onWrite(m.writes); lost != nil {
			return nil, lost
		}
	}
	return reply, err
}

// Each experiment is tried alone, since the ones before it would only repeat themselves.
func TestNothingIsLeftAfterCtrlCOrALostReplyAtAnyWrite(t *testing.T) {
	t.Parallel()
	late := rfsmock.Readings{LateStack: 2 * time.Second, LateStatus: 2 * time.Second, LateIdle: 2 * time.Second}
	for _, e := range experiments {
		for name, lost := range map[string]error{"Ctrl-C": nil, "and a lost reply": io.ErrUnexpectedEOF} {
			t.Run(e.title+"/"+name, func(t *testing.T) {
				t.Parallel()
				for at, reached := 1, true; reached; at++ {
					withMock(t, late, func(t *testing.T, mock *rfsmock.Server) {
						reached = interruptAtWrite(t, mock, e, at, lost)
					})
				}
			})
		}
	}
}

// interruptAtWrite presses Ctrl-C as one write of an experiment lands. If lost is set, it replaces the reply.
// The result is whether the experiment made that many writes.
func interruptAtWrite(t *testing.T, mock *rfsmock.Server, e experiment, at int, lost error) (reached bool) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	transport := &writeInterceptor{Server: mock, onWrite: func(number int) error {
		if number != at {
			return nil
		}
		interrupt()
		return lost
	}}
	outcome := signInTo(t, mock, transport).conduct(ctx, e)
	if len(outcome.leftBehind) > 0 {
		t.Errorf("at write %d: %q", at, outcome.leftBehind)
	}
	expectNothingLeft(t, mock, report{outcome}.String())
	return transport.writes >= at
}

func signInTo(t *testing.T, mock *rfsmock.Server, transport http.RoundTripper) laboratory {
	t.Helper()
	getenv := func(name string) string { return mock.Environment()[name] }
	session, err := signIn(t.Context(), rfsmock.DomainID, getenv, []cloud.Option{cloud.WithTransport(transport)})
	if err != nil {
		t.Fatal(err)
	}
	return laboratory{session, rfsmock.DomainID, "probe", "admin", "member"}
}

func TestNothingIsLeftWhenTheReplyToACreationIsAWebPage(t *testing.T) {
	t.Parallel()
	withMock(t, rfsmock.Readings{}, func(t *testing.T, mock *rfsmock.Server) {
		mock.Inject(rfsmock.Fault{Operation: "CreateStack", Kind: rfsmock.NonJSONBody})
		outcome := signInTo(t, mock, mock).conduct(t.Context(), settingsExperiment)
		if outcome.err == nil {
			t.Error("the experiment went on")
		}
		expectNothingLeft(t, mock, report{outcome}.String())
	})
}

func TestCtrlCStillGivesAReport(t *testing.T) {
	t.Parallel()
	withMock(t, rfsmock.Readings{CommentsRefused: true}, func(t *testing.T, mock *rfsmock.Server) {
		ctx, cancel := context.WithCancel(t.Context())
		defer time.AfterFunc(5*time.Second, cancel).Stop()
		report, err := probe(ctx, mock, mock.Environment(), confirmed...)
		interrupted := strings.Contains(fmt.Sprint(err), "interrupted")
		if !interrupted || !strings.Contains(report, "-readings 'CommentsRefused'") {
			t.Errorf("%v\n%s", err, report)
		}
		expectNothingLeft(t, mock, report)
	})
}

func TestMissingRightsAreNoAnswer(t *testing.T) {
	t.Parallel()
	for denied, says := range map[string]string{
		"DeployStack":       "/deployments was answered with 403 RF.10012507",
		"DeletePrivateHook": "Left behind, for you to delete\n\n- the hook rfsprobe-",
	} {
		withMock(t, rfsmock.Readings{}, func(t *testing.T, mock *rfsmock.Server) {
			mock.AddCredential(rfsmock.Credential{
				AccessKey: rfsmock.AccessKey, SecretKey: rfsmock.SecretKey, Denied: []string{denied},
			})
			report, err := probe(t.Context(), mock, mock.Environment(), "-account", rfsmock.DomainID)
			if err == nil || !strings.Contains(report, says) || !strings.Contains(report, "-readings ''") {
				t.Errorf("without %s: %v\n%s", denied, err, report)
			}
			if made := mock.Requests("CreateStackInstance"); len(made) > 0 {
				t.Error("an instance was made although no agencies were given")
			}
		})
	}
}

func TestItRefusesToStart(t *testing.T) {
	t.Parallel()
	const otherAccount = "11111111111111111111111111111111"
	for says, c := range map[string]struct {
		environment map[string]string
		args        []string
	}{
		"HW_ACCESS_KEY is not set": {
			map[string]string{"HW_ACCESS_KEY": "", "OS_ACCESS_KEY": rfsmock.AccessKey, "HW_AUTH_TOKEN": "a"}, confirmed,
		},
		"HW_SECRET_KEY is not set":  {map[string]string{"HW_SECRET_KEY": ""}, confirmed},
		"HW_REGION_NAME is not set": {map[string]string{"HW_REGION_NAME": ""}, confirmed},
		"giving its id as -account": {},
		"belong to another account": {
			map[string]string{"HW_DOMAIN_ID": otherAccount}, []string{"-account", otherAccount},
		},
		"or neither": {args: confirmed[:4]},
	} {
		withMock(t, rfsmock.Readings{}, func(t *testing.T, mock *rfsmock.Server) {
			environment := mock.Environment()
			maps.Copy(environment, c.environment)
			_, err := probe(t.Context(), mock, environment, c.args...)
			sent := len(mock.Requests()) - len(mock.Requests("KeystoneListAuthDomains"))
			if !strings.Contains(fmt.Sprint(err), says) || sent > 0 {
				t.Errorf("%v after %d requests, want %q", err, sent, says)
			}
		})
	}
}
