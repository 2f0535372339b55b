package rfs_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

var network = rfs.Ref{Name: "network"}

func TestReadsAreRetriedAndWritesOnlyIfTheyDidNothing(t *testing.T) {
	t.Parallel()
	for _, kind := range rfsmock.FaultKinds() {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				mock, client := mockAndClient(t, rfsmock.Config{})
				ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
				defer cancel()
				mock.Inject(rfsmock.Fault{Operation: "CreateStack", Kind: kind})
				_, err := client.CreateStack(ctx, "first", rfs.StackSettings{})
				sent := len(mock.Requests())
				didNothing := kind == rfsmock.Throttled || kind == rfsmock.GatewayNotFound
				retried := err == nil && sent == 2
				lost := errors.Is(err, rfs.ErrReplyLost) && !errors.Is(err, rfs.ErrTransient) && sent == 1
				switch {
				case didNothing && !retried:
					t.Errorf("a write that did nothing was sent %d times: %v", sent, err)
				case !didNothing && !lost:
					t.Errorf("a write of unknown outcome was sent %d times: %v", sent, err)
				case ctx.Err() != nil:
					t.Error("the write used up the caller's time")
				}

				stack, err := client.CreateStack(t.Context(), "second", rfs.StackSettings{})
				if err != nil {
					t.Fatal(err)
				}
				mock.Inject(rfsmock.Fault{Operation: "UpdateStack", Kind: kind})
				mock.Inject(rfsmock.Fault{Operation: "GetStackMetadata", Kind: kind, Count: 3})
				if err := client.UpdateStack(t.Context(), stack, rfs.StackPatch{Description: new("new")}); err != nil {
					t.Fatal(err)
				}
				if got, err := client.Stack(t.Context(), stack); err != nil || got.Description != "new" {
					t.Errorf("read %+v, %v", got, err)
				}
			})
		})
	}
}

type failingFirst struct {
	err  error
	then http.RoundTripper
}

func (f *failingFirst) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := f.err; err != nil {
		f.err = nil
		return nil, err
	}
	return f.then.RoundTrip(req)
}

func TestAWriteThatNeverLeftIsRetried(t *testing.T) {
	t.Parallel()
	refused := &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	err := clientOf(t, &failingFirst{refused, always(http.StatusAccepted, "")}).DeleteStack(t.Context(), network, false)
	if err != nil {
		t.Error(err)
	}
}

func TestAWriteWaitsForOtherRequests(t *testing.T) {
	t.Parallel()
	for code, status := range map[string]int{"RF.10012540": http.StatusForbidden, "RF.10013503": http.StatusConflict} {
		synctest.Test(t, func(t *testing.T) {
			mock, client := mockAndClient(t, rfsmock.Config{})
			mock.Inject(rfsmock.Fault{Kind: rfsmock.Refused, Status: status, Code: code, Count: 20})
			if _, err := client.CreateStack(t.Context(), "network", rfs.StackSettings{}); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestRefusalsHaveExactlyTheirMeanings(t *testing.T) {
	t.Parallel()
	all := []error{
		rfs.ErrNotFound, rfs.ErrOtherID, rfs.ErrNameTaken, rfs.ErrDenied, rfs.ErrForbidden, rfs.ErrBusy,
		rfs.ErrPlanExpired, rfs.ErrNothingToChange, rfs.ErrNoTemplate, rfs.ErrInvalid, rfs.ErrReplyLost,
		rfs.ErrTransient,
	}
	coded := func(code string) string { return fmt.Sprintf(`{"error_code": %q, "error_msg": "no"}`, code) }
	for _, test := range []struct {
		status int
		body   string
		want   []error
	}{
		{404, coded("RF.10013001"), []error{rfs.ErrNotFound}},
		{404, `{"error_code": "RF.10013001"}`, []error{rfs.ErrNotFound}},
		{404, coded("RF.10013023"), []error{rfs.ErrNoTemplate}},
		{404, coded("APIGW.0101"), []error{rfs.ErrTransient}},
		{404, "<html>Not Found</html>", []error{rfs.ErrTransient}},
		{400, coded("RF.10011015"), []error{rfs.ErrOtherID, rfs.ErrNotFound, rfs.ErrInvalid}},
		{400, coded("RF.10011084"), []error{rfs.ErrNothingToChange, rfs.ErrInvalid}},
		{401, coded("APIGW.0301"), nil},
		{403, coded("RF.10012507"), []error{rfs.ErrDenied, rfs.ErrForbidden}},
		{403, coded("RF.10012519"), []error{rfs.ErrBusy, rfs.ErrForbidden}},
		{403, coded("RF.10012545"), []error{rfs.ErrPlanExpired, rfs.ErrForbidden}},
		{403, coded("RF.10012538"), []error{rfs.ErrForbidden}},
		{409, coded("RF.10013502"), []error{rfs.ErrNameTaken}},
		{409, coded("RF.10013999"), []error{rfs.ErrBusy}},
		{409, coded("RF.10013503"), []error{rfs.ErrBusy, rfs.ErrTransient}},
		{429, coded("APIGW.0308"), []error{rfs.ErrTransient}},
		{502, "", []error{rfs.ErrTransient}},
	} {
		synctest.Test(t, func(t *testing.T) {
			attempts := 0
			client := clientOf(t, always(test.status, test.body),
				cloud.WithObserver(func(context.Context, cloud.Attempt) { attempts++ }))
			_, err := client.Stack(t.Context(), network)
			failure, ok := errors.AsType[*rfs.Error](err)
			if !ok || failure.Status != test.status || failure.Operation != "GetStackMetadata" {
				t.Fatalf("%d %s gave %#v", test.status, test.body, err)
			}
			for _, meaning := range all {
				if errors.Is(err, meaning) != slices.Contains(test.want, meaning) {
					t.Errorf("%d %s: is %q = %t", test.status, test.body, meaning, errors.Is(err, meaning))
				}
			}
			if retried := attempts > 1; retried != errors.Is(err, rfs.ErrTransient) {
				t.Errorf("%d %s was sent %d times", test.status, test.body, attempts)
			}
		})
	}
}

func TestAGarbledSuccessIsNeverAnEmptyAnswer(t *testing.T) {
	t.Parallel()
	for _, body := range []string{"", "null", "[]", `{"stacks": 1, "stack_id": 1}`, "<stacks/>", `{"stacks": [`, "{}"} {
		synctest.Test(t, func(t *testing.T) {
			client := clientOf(t, always(http.StatusOK, body))
			want := rfs.ErrTransient
			if body == "{}" {
				want = nil // RFS leaves out an empty list.
			}
			if _, err := rfs.Collect(client.Stacks(t.Context())); !errors.Is(err, want) {
				t.Errorf("a listing of %q gave %v", body, err)
			}
			if _, err := client.Stack(t.Context(), network); !errors.Is(err, rfs.ErrTransient) {
				t.Errorf("metadata of %q gave %v", body, err)
			}
			if _, err := client.DeployStack(t.Context(), network, rfs.Payload{}); !errors.Is(err, rfs.ErrReplyLost) {
				t.Errorf("a deployment answered by %q gave %v", body, err)
			}
		})
	}
}

func TestNoContentIsNeverAnEmptyAnswer(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		client := clientOf(t, always(http.StatusNoContent, ""))
		items, err := client.PlanItems(t.Context(), network, rfs.Ref{Name: "review"})
		if !errors.Is(err, rfs.ErrTransient) {
			t.Errorf("got %v, %v", items, err)
		}
	})
}

func TestAnOversizedReplyIsRefused(t *testing.T) {
	t.Parallel()
	_, err := clientOf(t, always(http.StatusOK, strings.Repeat(" ", 33<<20))).Stack(t.Context(), network)
	if !errors.Is(err, cloud.ErrTooLarge) {
		t.Error(err)
	}
}

func TestCancellationEndsACallAtOnce(t *testing.T) {
	t.Parallel()
	for kind, lost := range map[rfsmock.FaultKind]bool{rfsmock.StallAfter: true, rfsmock.Throttled: false} {
		synctest.Test(t, func(t *testing.T) {
			mock, client := mockAndClient(t, rfsmock.Config{})
			mock.Inject(rfsmock.Fault{Kind: kind, Count: rfsmock.Always})
			ctx, cancel := context.WithCancel(t.Context())
			const delay = 3 * time.Second
			time.AfterFunc(delay, cancel)
			start := time.Now()
			_, err := client.CreateStack(ctx, "network", rfs.StackSettings{})
			took := time.Since(start)
			if !errors.Is(err, context.Canceled) || errors.Is(err, rfs.ErrReplyLost) != lost || took != delay {
				t.Errorf("%s: after %s: %v", kind, took, err)
			}
		})
	}
}

func TestANameCannotChangeTheRoute(t *testing.T) {
	t.Parallel()
	mock, client := mockAndClient(t, rfsmock.Config{})
	for _, name := range []string{"", "..", "a/execution-plans/b", "{project_id}"} {
		err := client.DeleteStack(t.Context(), rfs.Ref{Name: name}, false)
		if !errors.Is(err, rfs.ErrInvalid) || len(mock.Requests()) > 0 {
			t.Fatalf("%q gave %v after %d requests", name, err, len(mock.Requests()))
		}
	}
	for _, name := range []string{"a?stack_id=b", "a#b", "a%2Fb", "a b"} {
		_ = client.DeleteStack(t.Context(), rfs.Ref{Name: name}, false)
		sent := mock.Requests()
		if last := sent[len(sent)-1]; last.Stack != name || last.Status == http.StatusUnauthorized {
			t.Errorf("%q was sent as %s", name, last.URL)
		}
	}
}

func TestCredentialsNeverFollowARedirect(t *testing.T) {
	t.Parallel()
	fetched := 0
	client := clientOf(t, inMemory(func(w http.ResponseWriter, req *http.Request) {
		if req.URL.Host != "bucket.example" {
			http.Redirect(w, req, "https://bucket.example/main.tf?Signature=s", http.StatusTemporaryRedirect)
			return
		}
		fetched++
		for name := range req.Header {
			if name != "User-Agent" {
				t.Errorf("%s went to the link", name)
			}
		}
		_, _ = fmt.Fprint(w, "template")
	}))
	if data, err := client.StackTemplate(t.Context(), network); string(data) != "template" {
		t.Errorf("got %q, %v", data, err)
	}
	if err := client.DeleteStack(t.Context(), network, false); err == nil || fetched != 1 {
		t.Errorf("a redirected deletion gave %v, and the link was fetched %d times", err, fetched)
	}
}

func TestListingsFetchPagesAsTheyAreNeeded(t *testing.T) {
	t.Parallel()
	mock, client := mockAndClient(t, rfsmock.Config{PageSize: 2})
	for i := range 5 {
		if _, err := client.CreateStack(t.Context(), fmt.Sprint("栈", i), rfs.StackSettings{}); err != nil {
			t.Fatal(err)
		}
	}
	stacks, err := rfs.Collect(client.Stacks(t.Context()))
	if len(stacks) != 5 || stacks[0].Name != "栈4" || stacks[4].Name != "栈0" {
		t.Errorf("listed %v, %v", stacks, err)
	}
	for range client.Stacks(t.Context()) {
		break
	}
	if got := len(mock.Requests("ListStacks")); got != 3+1 {
		t.Errorf("%d pages were fetched, want three and one", got)
	}

	endless := clientOf(t, always(http.StatusOK, `{"stacks": [{}], "page_info": {"next_marker": "again"}}`))
	if _, err := rfs.Collect(endless.Stacks(t.Context())); err == nil {
		t.Error("a listing that goes round in circles gave no error")
	}
}
