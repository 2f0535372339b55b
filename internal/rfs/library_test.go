package rfs_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// testLibrary is one library of a fresh mock, seen without its details.
type testLibrary struct {
	mock    *rfsmock.Server
	client  *rfs.Client
	title   string // in the names of its operations
	create  func(ctx context.Context, name, description string, first rfs.Draft) (rfs.Ref, error)
	get     func(rfs.Ref) (description string, err error)
	entries func() []rfs.Ref
	// draft makes the nth of a series of different versions.
	draft func(n int) rfs.Draft

	libraryVersions
}

type libraryVersions interface {
	Describe(context.Context, rfs.Ref, string) error
	Delete(context.Context, rfs.Ref) error
	AddVersion(context.Context, rfs.Ref, rfs.Draft) (string, error)
	Version(context.Context, rfs.Ref, string) (rfs.Version, error)
	Versions(context.Context, rfs.Ref) ([]rfs.Version, error)
	Content(context.Context, rfs.Ref, string) ([]byte, error)
	DeleteVersion(context.Context, rfs.Ref, string) error
}

func bindLibrary[D any](t *testing.T, l *testLibrary, library rfs.Library[D]) {
	l.libraryVersions = library
	l.create = func(ctx context.Context, name, description string, first rfs.Draft) (rfs.Ref, error) {
		return library.Create(ctx, rfs.Entry[D]{Ref: rfs.Ref{Name: name}, Description: description}, first)
	}
	l.get = func(ref rfs.Ref) (string, error) {
		entry, err := library.Get(t.Context(), ref)
		return entry.Description, err
	}
	l.entries = func() (refs []rfs.Ref) {
		for entry, err := range library.List(t.Context()) {
			if err != nil {
				t.Fatal(err)
			}
			refs = append(refs, entry.Ref)
		}
		return refs
	}
}

func newTestLibrary(t *testing.T, title string, readings rfsmock.Readings) *testLibrary {
	t.Helper()
	l := &testLibrary{title: title, mock: rfsmock.New(rfsmock.Config{Readings: readings, PageSize: 4})}
	t.Cleanup(l.mock.Close)
	session, err := cloud.NewSession(cloud.Settings{
		Region: rfsmock.Region, AccessKey: rfsmock.AccessKey, SecretKey: rfsmock.SecretKey,
		Endpoints: l.mock.Endpoints(), UserAgent: "test",
	}, cloud.WithTransport(l.mock), cloud.WithEnvironment(nil))
	if err != nil {
		t.Fatal(err)
	}
	l.client = rfs.New(session, rfsmock.Region)

	var fill func(draft *rfs.Draft, marker string)
	switch title {
	case "Template":
		bindLibrary(t, l, l.client.Templates())
		fill = func(draft *rfs.Draft, marker string) { draft.Number, draft.Body = "", `variable "`+marker+`" {}` }
	case "PrivateHook":
		bindLibrary(t, l, l.client.Hooks())
		fill = func(draft *rfs.Draft, marker string) { draft.Body = "package policy\n" + marker + " := 1" }
	case "PrivateModule":
		bindLibrary(t, l, l.client.Modules())
		fill = func(draft *rfs.Draft, marker string) {
			packed, _ := template.Archive{"main.tf": "# " + marker}.Zip(marker)
			draft.URI = l.mock.PutObject("modules", marker+".zip", packed)
		}
	case "PrivateProvider":
		bindLibrary(t, l, l.client.Providers())
		fill = func(draft *rfs.Draft, marker string) {
			draft.Body = "urn:fss:cn-north-4:0123:function:default:" + marker
		}
	}
	l.draft = func(n int) rfs.Draft {
		marker := fmt.Sprintf("v%d_", n)
		version := fmt.Sprintf("1.%d.0", n)
		draft := rfs.Draft{Number: version, Description: "说明 & more", Matches: func(content []byte) bool {
			files, _ := template.ReadArchive("content", content)
			return strings.Contains(string(content)+fmt.Sprint(files), marker)
		}}
		fill(&draft, marker)
		return draft
	}
	return l
}

// onEveryLibrary runs a test on each library under both sets of readings, on a fake clock.
func onEveryLibrary(t *testing.T, test func(*testing.T, *testLibrary)) {
	t.Helper()
	for _, title := range []string{"Template", "PrivateHook", "PrivateModule", "PrivateProvider"} {
		for name, readings := range map[string]rfsmock.Readings{"likeliest": {}, "other": rfsmock.OtherReadings()} {
			t.Run(title+"/"+name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) { test(t, newTestLibrary(t, title, readings)) })
			})
		}
	}
}

func (l *testLibrary) mustCreate(t *testing.T) rfs.Ref {
	t.Helper()
	ref, err := l.create(t.Context(), "net", "ours", l.draft(1))
	if err != nil {
		t.Fatal(err)
	}
	return ref
}

func (l *testLibrary) numbers(t *testing.T, ref rfs.Ref) (numbers []string) {
	t.Helper()
	versions, err := l.Versions(t.Context(), ref)
	if err != nil {
		t.Fatal(err)
	}
	for _, version := range versions {
		numbers = append(numbers, version.Number)
	}
	return numbers
}

func TestLibraryKeepsVersionsInOrder(t *testing.T) {
	t.Parallel()
	onEveryLibrary(t, func(t *testing.T, l *testLibrary) {
		ref := l.mustCreate(t)
		want := l.numbers(t, ref)
		for n := 2; n <= 11; n++ {
			number, err := l.AddVersion(t.Context(), ref, l.draft(n))
			if err != nil {
				t.Fatal(err)
			}
			want = append(want, number)
		}
		if got := l.numbers(t, ref); !slices.Equal(got, want) {
			t.Errorf("versions = %v, want %v", got, want)
		}
		if content, err := l.Content(t.Context(), ref, want[9]); err != nil || !l.draft(10).Matches(content) {
			t.Errorf("the tenth version holds %q, %v", content, err)
		}
		version, err := l.Version(t.Context(), ref, want[9])
		if err != nil || version.Number != want[9] || version.Description != "说明 & more" || version.CreatedAt.IsZero() {
			t.Errorf("the tenth version is %+v, %v", version, err)
		}
		if err := l.DeleteVersion(t.Context(), ref, want[9]); err != nil {
			t.Fatal(err)
		}
		if _, err := l.Version(t.Context(), ref, want[9]); !errors.Is(err, rfs.ErrNotFound) {
			t.Errorf("a deleted version gives %v", err)
		}
		if _, err := l.create(t.Context(), "net", "ours", l.draft(1)); !errors.Is(err, rfs.ErrNameTaken) {
			t.Errorf("a second create gives %v", err)
		}
		_, err = l.AddVersion(t.Context(), ref, l.draft(2))
		if l.title != "Template" && !errors.Is(err, rfs.ErrNameTaken) {
			t.Errorf("a number that exists gives %v", err)
		}
	})
}

func TestLibraryLeavesAnotherEntryOfTheSameNameAlone(t *testing.T) {
	t.Parallel()
	onEveryLibrary(t, func(t *testing.T, l *testLibrary) {
		ctx, old := t.Context(), l.mustCreate(t)
		if err := l.Delete(ctx, old); err != nil {
			t.Fatal(err)
		}
		theirs := l.mustCreate(t)
		second, err := l.AddVersion(ctx, theirs, l.draft(2))
		if err != nil {
			t.Fatal(err)
		}

		errs := map[string]error{"Describe": l.Describe(ctx, old, "changed")}
		_, errs["Get"] = l.get(old)
		_, errs["Version"] = l.Version(ctx, old, second)
		_, errs["Content"] = l.Content(ctx, old, second)
		_, errs["AddVersion"] = l.AddVersion(ctx, old, l.draft(3))
		if l.title == "PrivateHook" {
			errs["ConfigureHook"] = l.client.ConfigureHook(ctx, old, rfs.HookDetails{DefaultVersion: second})
		}
		for call, err := range errs {
			if !errors.Is(err, rfs.ErrOtherID) || !errors.Is(err, rfs.ErrNotFound) {
				t.Errorf("%s gives %v, want ErrOtherID", call, err)
			}
		}
		if err := errors.Join(l.DeleteVersion(ctx, old, second), l.Delete(ctx, old)); err != nil {
			t.Errorf("deleting what is gone: %v", err)
		}
		if description, _ := l.get(theirs); description != "ours" || len(l.numbers(t, theirs)) != 2 {
			t.Error("the other entry was changed")
		}

		// The name changes hands between the look at the versions and the write.
		operation := "Create" + l.title + "Version"
		l.mock.Inject(rfsmock.Fault{Operation: operation, Callback: func() {
			_ = l.Delete(ctx, theirs)
			l.mustCreate(t)
		}})
		if _, err := l.AddVersion(ctx, theirs, l.draft(3)); !errors.Is(err, rfs.ErrOtherID) {
			t.Errorf("AddVersion in a race gives %v", err)
		}
	})
}

// A fault is injected at each call of a lifecycle in turn, and none may show in the result.
func TestLibraryLifecycleOutlastsAFaultAtEveryCall(t *testing.T) {
	t.Parallel()
	onEveryLibrary(t, func(t *testing.T, l *testLibrary) {
		lifecycle := func(t *testing.T, fault rfsmock.Fault) (calls int) {
			l.mock.ClearFaults()
			l.mock.ClearRequests()
			l.mock.Inject(fault)
			ref, err := l.create(t.Context(), "net", "ours", l.draft(1))
			if err == nil {
				_, err = l.AddVersion(t.Context(), ref, l.draft(2))
			}
			if err != nil {
				t.Fatalf("%s at call %d: %v", fault.Kind, fault.Nth, err)
			}
			entries, numbers := l.entries(), l.numbers(t, ref)
			if !slices.Equal(entries, []rfs.Ref{ref}) || len(numbers) != 2 {
				t.Fatalf("%s at call %d leaves %v with versions %v", fault.Kind, fault.Nth, entries, numbers)
			}
			err = errors.Join(l.Describe(t.Context(), ref, "new"), l.Delete(t.Context(), ref))
			if err != nil || len(l.entries()) > 0 {
				t.Fatalf("%s at call %d: the entry was not deleted: %v", fault.Kind, fault.Nth, err)
			}
			return len(l.mock.Requests())
		}
		for nth := range lifecycle(t, rfsmock.Fault{}) {
			for _, kind := range rfsmock.FaultKinds() {
				lifecycle(t, rfsmock.Fault{Nth: nth + 1, Kind: kind})
			}
		}
	})
}

func TestLibraryClaimsNoOneElsesWorkAfterALostReply(t *testing.T) {
	t.Parallel()
	onEveryLibrary(t, func(t *testing.T, l *testLibrary) {
		var theirs rfs.Ref
		l.mock.Inject(rfsmock.Fault{
			Operation: "Create" + l.title, Kind: rfsmock.ResetBefore, Callback: func() { theirs = l.mustCreate(t) },
		})
		ref, err := l.create(t.Context(), "net", "ours", withNumber(l.draft(2), l.draft(1).Number))
		if !errors.Is(err, rfs.ErrNameTaken) || ref.ID != "" {
			t.Errorf("got %v, %v; want the name to be taken", ref, err)
		}

		operation := "Create" + l.title + "Version"
		l.mock.Inject(rfsmock.Fault{Operation: operation, Kind: rfsmock.ResetBefore, Callback: func() {
			_, _ = l.AddVersion(t.Context(), theirs, l.draft(3))
		}})
		number, err := l.AddVersion(t.Context(), theirs, l.draft(4))
		if err != nil {
			t.Fatal(err)
		}
		if content, _ := l.Content(t.Context(), theirs, number); !l.draft(4).Matches(content) {
			t.Errorf("version %s holds %q", number, content)
		}
	})
}

func withNumber(draft rfs.Draft, number string) rfs.Draft {
	draft.Number = number
	return draft
}

func TestLibraryFindsWhatAnInterruptedCreateMade(t *testing.T) {
	t.Parallel()
	onEveryLibrary(t, func(t *testing.T, l *testLibrary) {
		l.mock.Inject(rfsmock.Fault{Operation: "Create" + l.title, Kind: rfsmock.StallAfter})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		ref, err := l.create(ctx, "net", "ours", l.draft(1))
		if err != nil || !slices.Equal(l.entries(), []rfs.Ref{ref}) {
			t.Errorf("got %v, %v; RFS holds %v", ref, err, l.entries())
		}
	})
}

func TestLibraryGivesUpOnAWriteThatNeverLands(t *testing.T) {
	t.Parallel()
	onEveryLibrary(t, func(t *testing.T, l *testLibrary) {
		l.mock.Inject(rfsmock.Fault{Operation: "Create" + l.title, Kind: rfsmock.InternalError, Count: rfsmock.Always})
		_, err := l.create(t.Context(), "net", "ours", l.draft(1))
		if failure, ok := errors.AsType[*rfs.Error](err); !ok || failure.Status != http.StatusInternalServerError {
			t.Errorf("got %v, want the service's error", err)
		}
	})
}

func TestLibraryReportsADescriptionThatStays(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		title    string
		readings rfsmock.Readings
		want     error
	}{
		{"Template", rfsmock.Readings{DescriptionsStick: true}, nil},
		{"PrivateHook", rfsmock.Readings{}, nil},
		{"PrivateHook", rfsmock.Readings{DescriptionsStick: true}, rfs.ErrDescriptionKept},
		{
			"PrivateProvider", rfsmock.Readings{DescriptionsStick: true, EmptyDescriptionRefused: true},
			rfs.ErrDescriptionKept,
		},
		{"PrivateModule", rfsmock.Readings{}, rfs.ErrDescriptionKept},
	} {
		l := newTestLibrary(t, test.title, test.readings)
		if err := l.Describe(t.Context(), l.mustCreate(t), ""); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", test.title, err, test.want)
		}
	}
}

func TestNextVersion(t *testing.T) {
	t.Parallel()
	for highest, want := range map[string]string{
		"": "1.0.0", "1.0.0": "1.0.1", "2.3.9": "2.3.10", "2.0.0-rc.1+b": "2.0.1",
	} {
		var versions []rfs.Version
		if highest != "" {
			versions = []rfs.Version{{Number: "0.1.0"}, {Number: highest}}
		}
		if got := rfs.NextVersion(versions); got != want || rfs.ValidateVersion(got) != nil {
			t.Errorf("after %q comes %q, want %q", highest, got, want)
		}
	}
	for _, number := range []string{
		"1.0", "v1.0.0", "01.0.0", "1.0.0/x", "1.0.0\n", "1.0.0-" + strings.Repeat("a", 128),
	} {
		if rfs.ValidateVersion(number) == nil {
			t.Errorf("%q passes for a version", number)
		}
	}
}
