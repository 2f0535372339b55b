package rfs_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

const latency = 30 * time.Millisecond

// timetable is a project whose stack "s<i>" is busy until ends[i]. Each message holds the time of its request.
type timetable struct {
	start    time.Time
	ends     []time.Duration
	pageSize int
	deleting bool          // a stack is gone at its end
	listedAt time.Duration // listings are empty until then
	refuse   func(operation string, at time.Duration) (status int, code string)

	mu       sync.Mutex
	requests map[string][]time.Time
}

func (p *timetable) client(t *testing.T) *rfs.Client {
	t.Helper()
	p.start, p.requests = time.Now(), map[string][]time.Time{}
	return clientOf(t, inMemory(p.serve))
}

func (p *timetable) serve(w http.ResponseWriter, req *http.Request) {
	now, operation := time.Since(p.start), path.Base(req.URL.Path)
	p.mu.Lock()
	p.requests[operation] = append(p.requests[operation], time.Now())
	p.mu.Unlock()
	select {
	case <-time.After(latency):
	case <-req.Context().Done():
	}
	refuse := func(status int, code string) {
		always(status, fmt.Sprintf(`{"error_code": %q, "error_msg": "no"}`, code))(w, req)
	}
	if p.refuse != nil {
		if status, code := p.refuse(operation, now); status != 0 {
			refuse(status, code)
			return
		}
	}
	var listed []any
	for i, end := range p.ends {
		name, status := fmt.Sprint("s", i), rfs.DeploymentInProgress
		if now >= end {
			status = rfs.DeploymentComplete
		}
		stack := map[string]any{
			"stack_name": name, "stack_id": "id-" + name, "status": status, "status_message": now.String(),
		}
		switch {
		case p.deleting && now >= end:
		case operation == "metadata" && path.Base(path.Dir(req.URL.Path)) == name:
			_ = json.NewEncoder(w).Encode(stack)
			return
		case now >= p.listedAt:
			listed = append(listed, stack)
		}
	}
	if operation == "metadata" {
		refuse(http.StatusNotFound, "RF.10013001")
		return
	}
	from, _ := strconv.Atoi(req.URL.Query().Get("marker"))
	page := map[string]any{"stacks": listed[from:]}
	if to := from + p.pageSize; p.pageSize > 0 && to < len(listed) {
		page = map[string]any{
			"stacks": listed[from:to], "page_info": map[string]string{"next_marker": strconv.Itoa(to)},
		}
	}
	_ = json.NewEncoder(w).Encode(page)
}

func stackNumber(i int) rfs.Ref { return rfs.Ref{Name: fmt.Sprint("s", i), ID: fmt.Sprint("id-s", i)} }

func settled(_ context.Context, stack rfs.StackSummary) (bool, error) {
	return !stack.Status.Busy(), nil
}

// waitForFirst waits for n stacks at once, and checks how each wait ends and how late.
func (p *timetable) waitForFirst(
	t *testing.T, client *rfs.Client, n int, want error, allowed func(length time.Duration) time.Duration,
) {
	t.Helper()
	var waiters sync.WaitGroup
	for i, end := range p.ends[:n] {
		waiters.Go(func() {
			err := client.WaitForStack(t.Context(), stackNumber(i), settled)
			if late := time.Since(p.start) - end; !errors.Is(err, want) || late < 0 || late > allowed(end) {
				t.Errorf("a run of %s was noticed %s late: %v", end, late, err)
			}
		})
	}
	waiters.Wait()
}

func wantFourASecond(t *testing.T, polls ...[]time.Time) {
	t.Helper()
	times := slices.SortedFunc(slices.Values(slices.Concat(polls...)), time.Time.Compare)
	for i := 4; i < len(times); i++ {
		if span := times[i].Sub(times[i-4]); span <= time.Second {
			t.Fatalf("five polls within %s", span)
		}
	}
}

func promised(length time.Duration) time.Duration {
	switch {
	case length < 3500*time.Millisecond:
		return 550 * time.Millisecond
	case length >= 20500*time.Millisecond && length < 32*time.Second:
		return 3100 * time.Millisecond
	default:
		return max(1100*time.Millisecond, length/80+2*latency)
	}
}

func within(limit time.Duration) func(time.Duration) time.Duration {
	return func(time.Duration) time.Duration { return limit }
}

func spread(n int, first, step time.Duration) (ends []time.Duration) {
	for i := range n {
		ends = append(ends, first+time.Duration(i)*step)
	}
	return ends
}

func TestTheEndOfARunIsNoticedPromptly(t *testing.T) {
	t.Parallel()
	for length := time.Millisecond; length < 6*time.Hour; length = length*5/2 + 7*time.Millisecond {
		synctest.Test(t, func(t *testing.T) {
			project := &timetable{ends: []time.Duration{length}}
			project.waitForFirst(t, project.client(t), 1, nil, within(promised(length)+latency))
			wantFourASecond(t, project.requests["metadata"])
			if first := project.requests["metadata"][0]; !first.Equal(project.start) {
				t.Errorf("the first poll came after %s", first.Sub(project.start))
			}
		})
	}
}

func TestOneListingServesAHundredWaiters(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		project := &timetable{ends: spread(150, time.Second, 290*time.Millisecond), pageSize: 100}
		project.waitForFirst(t, project.client(t), 100, nil, promised) // only if the second page is never fetched
		wantFourASecond(t, project.requests["metadata"], project.requests["stacks"])
	})
}

func TestPagesAndOtherWaitsShareTheBudget(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		project := &timetable{ends: spread(6, 5*time.Second, time.Second), pageSize: 3}
		client := project.client(t)
		var others sync.WaitGroup
		for range 30 {
			others.Go(func() {
				if err := client.Wait(t.Context(), func(ctx context.Context) (bool, error) {
					stack, err := client.Stack(ctx, stackNumber(5))
					return err == nil && !stack.Status.Busy(), err
				}); err != nil {
					t.Error(err)
				}
			})
		}
		project.waitForFirst(t, client, 6, nil, within(2*time.Second))
		others.Wait()
		// Once the stack has settled, each wait reads its result, and that once.
		settledAt, reads := project.start.Add(project.ends[5]), project.requests["metadata"]
		polls := slices.DeleteFunc(slices.Clone(reads), func(at time.Time) bool { return !at.Before(settledAt) })
		wantFourASecond(t, polls, project.requests["stacks"])
		if results := len(reads) - len(polls); results > 30+1 {
			t.Errorf("%d reads came after the end", results)
		}
	})
}

func TestACrowdOfLoneWaitsEndsSoonAfterItsWorkDoes(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const crowd, work = 100, 10 * time.Second
		client, start := (&timetable{}).client(t), time.Now()
		var inVain atomic.Int64
		var waits sync.WaitGroup
		for range crowd {
			waits.Go(func() {
				err := client.Wait(t.Context(), func(context.Context) (bool, error) {
					done := time.Since(start) >= work
					if time.Sleep(latency); !done {
						inVain.Add(1)
					}
					return done, nil
				})
				if err != nil {
					t.Error(err)
				}
			})
		}
		waits.Wait()
		if late := time.Since(start) - work; late > 2*time.Second || inVain.Load() > 4*int64(work/time.Second) {
			t.Errorf("the last wait ended %v late, after %d polls in vain", late, inVain.Load())
		}
	})
}

func TestAWaiterNeverGetsAnAnswerFromBeforeItAsked(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		project := &timetable{ends: spread(60, 3*time.Second, 0), pageSize: 20}
		client := project.client(t)
		var waiters sync.WaitGroup
		for i := range project.ends {
			time.Sleep(17 * time.Millisecond)
			waiters.Go(func() {
				asked := time.Since(project.start)
				if err := client.WaitForStack(t.Context(), stackNumber(i),
					func(ctx context.Context, stack rfs.StackSummary) (bool, error) {
						if sent, _ := time.ParseDuration(stack.StatusMessage); sent < asked {
							t.Errorf("asked at %s, and answered by a request of %s", asked, sent)
						}
						asked = time.Since(project.start)
						return settled(ctx, stack)
					}); err != nil {
					t.Error(err)
				}
			})
		}
		waiters.Wait()
	})
}

func TestOnlyItsMetadataSaysThatAStackIsGone(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		deleted := &timetable{ends: spread(100, 20*time.Second, 0), deleting: true}
		deleted.waitForFirst(t, deleted.client(t), 100, rfs.ErrNotFound, promised)
		if got := len(deleted.requests["metadata"]); got < 100 || got > 102 {
			t.Errorf("%d reads of metadata, want one to confirm each deletion", got)
		}

		lagging := &timetable{ends: spread(3, 5*time.Second, 0), listedAt: time.Hour}
		lagging.waitForFirst(t, lagging.client(t), 3, nil, within(3*time.Second))

		catchingUp := &timetable{ends: spread(100, 20*time.Second, 0), listedAt: 5 * time.Second}
		catchingUp.waitForFirst(t, catchingUp.client(t), 100, nil, promised)

		ends := spread(3, 5*time.Second, 0)
		unlistable := &timetable{ends: ends, refuse: func(operation string, _ time.Duration) (int, string) {
			return map[string]int{"stacks": http.StatusForbidden}[operation], "RF.10012507"
		}}
		unlistable.waitForFirst(t, unlistable.client(t), 3, nil, within(time.Second))
	})
}

func TestAFailedPollNeverFailsTheWait(t *testing.T) {
	t.Parallel()
	for status, code := range map[int]string{429: "APIGW.0308", 500: "RF.10010001", 404: "APIGW.0101"} {
		for _, stacks := range []int{1, 5} {
			synctest.Test(t, func(t *testing.T) {
				ends := spread(stacks, 20*time.Minute, 0)
				project := &timetable{ends: ends, refuse: func(_ string, at time.Duration) (int, string) {
					if at < 15*time.Minute {
						return status, code
					}
					return 0, ""
				}}
				project.waitForFirst(t, project.client(t), stacks, nil, promised)
				wantFourASecond(t, project.requests["metadata"], project.requests["stacks"])
			})
		}
	}
	for _, kind := range rfsmock.FaultKinds() {
		synctest.Test(t, func(t *testing.T) {
			mock, client := mockAndClient(t, rfsmock.Config{})
			stack, err := client.CreateStack(t.Context(), "network", rfs.StackSettings{})
			mock.Inject(rfsmock.Fault{Kind: kind, Count: 20})
			if err := errors.Join(err, client.WaitForStack(t.Context(), stack, settled)); err != nil {
				t.Errorf("%s: %v", kind, err)
			}
		})
	}
}

func TestAWaitEndsWithItsContextAndLeavesTheOthersBe(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		project := &timetable{ends: spread(3, 10*time.Second, 0)}
		client := project.client(t)
		var impatient sync.WaitGroup
		impatient.Go(func() {
			const timeout = 1050 * time.Millisecond // a request is in flight then
			ctx, cancel := context.WithTimeout(t.Context(), timeout)
			defer cancel()
			err := client.WaitForStack(ctx, stackNumber(2), settled)
			if !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "DEPLOYMENT_IN_PROGRESS") ||
				time.Since(project.start) != timeout {
				t.Errorf("after %s: %v", time.Since(project.start), err)
			}
		})
		project.waitForFirst(t, client, 2, nil, promised)
		impatient.Wait()
	})
}
