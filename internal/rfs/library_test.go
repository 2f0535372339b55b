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

// shelf is one library of a fresh mock, seen without its details.
type shelf struct {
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

func fillShelf[D any](t *testing.T, s *shelf, library rfs.Library[D]) {
	s.libraryVersions = library
	s.create = func(ctx context.Context, name, description string, first rfs.Draft) (rfs.Ref, error) {
		return library.Create(ctx, rfs.Entry[D]{Ref: rfs.Ref{Name: name}, Description: description}, first)
	}
	s.get = func(ref rfs.Ref) (string, error) {
		entry, err := library.Get(t.Context(), ref)
		return entry.Description, err
	}
	s.entries = func() (refs []rfs.Ref) {
		for entry, err := range library.List(t.Context()) {
			if err != nil {
				t.Fatal(err)
			}
			refs = append(refs, entry.Ref)
		}
		return refs
	}
}

func newShelf(t *testing.T, title string, readings rfsmock.Readings) *shelf {
	t.Helper()
	s := &shelf{title: title, mock: rfsmock.New(rfsmock.Config{Readings: readings, PageSize: 4})}
	t.Cleanup(s.mock.Close)
	session, err := cloud.NewSession(cloud.Settings{
		Region: rfsmock.Region, AccessKey: rfsmock.AccessKey, SecretKey: rfsmock.SecretKey,
		Endpoints: s.mock.Endpoints(), UserAgent: "test",
	}, cloud.WithTransport(s.mock), cloud.WithEnvironment(nil))
	if err != nil {
		t.Fatal(err)
	}
	s.client = rfs.New(session, rfsmock.Region)

	var fill func(draft *rfs.Draft, marker string)
	switch title {
	case "Template":
		fillShelf(t, s, s.client.Templates())
		fill = func(draft *rfs.Draft, marker string) { draft.Number, draft.Body = "", `variable "`+marker+`" {}` }
	case "PrivateHook":
		fillShelf(t, s, s.client.Hooks())
		fill = func(draft *rfs.Draft, marker string) { draft.Body = "package policy\n" + marker + " := 1" }
	case "PrivateModule":
		fillShelf(t, s, s.client.Modules())
		fill = func(draft *rfs.Draft, marker string) {
			packed, _ := template.Archive{"main.tf": "# " + marker}.Zip(marker)
			draft.URI = s.mock.PutObject("modules", marker+".zip", packed)
		}
	case "PrivateProvider":
		fillShelf(t, s, s.client.Providers())
		fill = func(draft *rfs.Draft, marker string) {
			draft.Body = "urn:fss:cn-north-4:0123:function:default:" + marker
		}
	}
	s.draft = func(n int) rfs.Draft {
		marker := fmt.Sprintf("v%d_", n)
		version := fmt.Sprintf("1.%d.0", n)
		draft := rfs.Draft{Number: version, Description: "说明 & more", Matches: func(content []byte) bool {
			files, _ := template.ReadArchive("content", content)
			return strings.Contains(string(content)+fmt.Sprint(files), marker)
		}}
		fill(&draft, marker)
		return draft
	}
	return s
}

// onEveryShelf runs a test on each library under both sets of readings, on a fake clock.
func onEveryShelf(t *testing.T, test func(*testing.T, *shelf)) {
	t.Helper()
	for _, title := range []string{"Template", "PrivateHook", "PrivateModule", "PrivateProvider"} {
		for name, readings := range map[string]rfsmock.Readings{"likeliest": {}, "other": rfsmock.OtherReadings()} {
			t.Run(title+"/"+name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) { test(t, newShelf(t, title, readings)) })
			})
		}
	}
}

func (s *shelf) mustCreate(t *testing.T) rfs.Ref {
	t.Helper()
	ref, err := s.create(t.Context(), "net", "ours", s.draft(1))
	if err != nil {
		t.Fatal(err)
	}
	return ref
}

func (s *shelf) numbers(t *testing.T, ref rfs.Ref) (numbers []string) {
	t.Helper()
	versions, err := s.Versions(t.Context(), ref)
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
	onEveryShelf(t, func(t *testing.T, s *shelf) {
		ref := s.mustCreate(t)
		want := s.numbers(t, ref)
		for n := 2; n <= 11; n++ {
			number, err := s.AddVersion(t.Context(), ref, s.draft(n))
			if err != nil {
				t.Fatal(err)
			}
			want = append(want, number)
		}
		if got := s.numbers(t, ref); !slices.Equal(got, want) {
			t.Errorf("versions = %v, want %v", got, want)
		}
		if content, err := s.Content(t.Context(), ref, want[9]); err != nil || !s.draft(10).Matches(content) {
			t.Errorf("the tenth version holds %q, %v", content, err)
		}
		version, err := s.Version(t.Context(), ref, want[9])
		if err != nil || version.Number != want[9] || version.Description != "说明 & more" || version.CreatedAt.IsZero() {
			t.Errorf("the tenth version is %+v, %v", version, err)
		}
		if err := s.DeleteVersion(t.Context(), ref, want[9]); err != nil {
			t.Fatal(err)
		}
		if _, err := s.Version(t.Context(), ref, want[9]); !errors.Is(err, rfs.ErrNotFound) {
			t.Errorf("a deleted version gives %v", err)
		}
		if _, err := s.create(t.Context(), "net", "ours", s.draft(1)); !errors.Is(err, rfs.ErrNameTaken) {
			t.Errorf("a second create gives %v", err)
		}
		_, err = s.AddVersion(t.Context(), ref, s.draft(2))
		if s.title != "Template" && !errors.Is(err, rfs.ErrNameTaken) {
			t.Errorf("a number that exists gives %v", err)
		}
	})
}

func TestLibraryLeavesAnotherEntryOfTheSameNameAlone(t *testing.T) {
	t.Parallel()
	onEveryShelf(t, func(t *testing.T, s *shelf) {
		ctx, old := t.Context(), s.mustCreate(t)
		if err := s.Delete(ctx, old); err != nil {
			t.Fatal(err)
		}
		theirs := s.mustCreate(t)
		second, err := s.AddVersion(ctx, theirs, s.draft(2))
		if err != nil {
			t.Fatal(err)
		}

		errs := map[string]error{"Describe": s.Describe(ctx, old, "changed")}
		_, errs["Get"] = s.get(old)
		_, errs["Version"] = s.Version(ctx, old, second)
		_, errs["Content"] = s.Content(ctx, old, second)
		_, errs["AddVersion"] = s.AddVersion(ctx, old, s.draft(3))
		if s.title == "PrivateHook" {
			errs["ConfigureHook"] = s.client.ConfigureHook(ctx, old, rfs.HookDetails{DefaultVersion: second})
		}
		for call, err := range errs {
			if !errors.Is(err, rfs.ErrOtherID) || !errors.Is(err, rfs.ErrNotFound) {
				t.Errorf("%s gives %v, want ErrOtherID", call, err)
			}
		}
		if err := errors.Join(s.DeleteVersion(ctx, old, second), s.Delete(ctx, old)); err != nil {
			t.Errorf("deleting what is gone: %v", err)
		}
		if description, _ := s.get(theirs); description != "ours" || len(s.numbers(t, theirs)) != 2 {
			t.Error("the other entry was changed")
		}

		// The name changes hands between the look at the versions and the write.
		operation := "Create" + s.title + "Version"
		s.mock.Inject(rfsmock.Fault{Operation: operation, Callback: func() {
			_ = s.Delete(ctx, theirs)
			s.mustCreate(t)
		}})
		if _, err := s.AddVersion(ctx, theirs, s.draft(3)); !errors.Is(err, rfs.ErrOtherID) {
			t.Errorf("AddVersion in a race gives %v", err)
		}
	})
}

// A fault strikes each call of a lifecycle in turn, and none may show in the result.
func TestLibraryLifecycleOutlastsAFaultAtEveryCall(t *testing.T) {
	t.Parallel()
	onEveryShelf(t, func(t *testing.T, s *shelf) {
		lifecycle := func(t *testing.T, fault rfsmock.Fault) (calls int) {
			s.mock.ClearFaults()
			s.mock.ClearRequests()
			s.mock.Inject(fault)
			ref, err := s.create(t.Context(), "net", "ours", s.draft(1))
			if err == nil {
				_, err = s.AddVersion(t.Context(), ref, s.draft(2))
			}
			if err != nil {
				t.Fatalf("%s at call %d: %v", fault.Kind, fault.Nth, err)
			}
			if entries, numbers := s.entries(), s.numbers(t, ref); !slices.Equal(entries, []rfs.Ref{ref}) ||
				len(numbers) != 2 {
				t.Fatalf("%s at call %d leaves %v with versions %v", fault.Kind, fault.Nth, entries, numbers)
			}
			err = errors.Join(s.Describe(t.Context(), ref, "new"), s.Delete(t.Context(), ref))
			if err != nil || len(s.entries()) > 0 {
				t.Fatalf("%s at call %d: the entry was not deleted: %v", fault.Kind, fault.Nth, err)
			}
			return len(s.mock.Requests())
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
	onEveryShelf(t, func(t *testing.T, s *shelf) {
		var theirs rfs.Ref
		s.mock.Inject(rfsmock.Fault{
			Operation: "Create" + s.title, Kind: rfsmock.ResetBefore, Callback: func() { theirs = s.mustCreate(t) },
		})
		ref, err := s.create(t.Context(), "net", "ours", withNumber(s.draft(2), s.draft(1).Number))
		if !errors.Is(err, rfs.ErrNameTaken) || ref.ID != "" {
			t.Errorf("got %v, %v; want the name to be taken", ref, err)
		}

		operation := "Create" + s.title + "Version"
		s.mock.Inject(rfsmock.Fault{Operation: operation, Kind: rfsmock.ResetBefore, Callback: func() {
			_, _ = s.AddVersion(t.Context(), theirs, s.draft(3))
		}})
		number, err := s.AddVersion(t.Context(), theirs, s.draft(4))
		if err != nil {
			t.Fatal(err)
		}
		if content, _ := s.Content(t.Context(), theirs, number); !s.draft(4).Matches(content) {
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
	onEveryShelf(t, func(t *testing.T, s *shelf) {
		s.mock.Inject(rfsmock.Fault{Operation: "Create" + s.title, Kind: rfsmock.StallAfter})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		ref, err := s.create(ctx, "net", "ours", s.draft(1))
		if err != nil || !slices.Equal(s.entries(), []rfs.Ref{ref}) {
			t.Errorf("got %v, %v; RFS holds %v", ref, err, s.entries())
		}
	})
}

func TestLibraryGivesUpOnAWriteThatNeverLands(t *testing.T) {
	t.Parallel()
	onEveryShelf(t, func(t *testing.T, s *shelf) {
		s.mock.Inject(rfsmock.Fault{Operation: "Create" + s.title, Kind: rfsmock.InternalError, Count: rfsmock.Always})
		_, err := s.create(t.Context(), "net", "ours", s.draft(1))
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
		s := newShelf(t, test.title, test.readings)
		if err := s.Describe(t.Context(), s.mustCreate(t), ""); !errors.Is(err, test.want) {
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
