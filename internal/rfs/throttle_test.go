package rfs_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// inParallel runs job n times on a number of workers, and says how long that took.
func inParallel(t *testing.T, n, workers int, job func(i int) error) time.Duration {
	t.Helper()
	start := time.Now()
	var group errgroup.Group
	group.SetLimit(workers)
	for i := range n {
		group.Go(func() error { return job(i) })
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	return time.Since(start)
}

// rateLimits are the usual ways to allow a number of requests in a period. RFS does not document which it has.
var rateLimits = map[string]func(limit int, period time.Duration) (allow func() bool){
	"token bucket": func(limit int, period time.Duration) func() bool {
		return rate.NewLimiter(rate.Every(period/time.Duration(limit)), limit).Allow
	},
	"sliding window": func(limit int, period time.Duration) func() bool { return slidingWindow(limit, period, false) },
	"sliding window that counts refusals": func(limit int, period time.Duration) func() bool {
		return slidingWindow(limit, period, true)
	},
}

func slidingWindow(limit int, period time.Duration, countRefusals bool) func() bool {
	var mu sync.Mutex
	var recent []time.Time
	return func() bool {
		mu.Lock()
		defer mu.Unlock()
		recent = slices.DeleteFunc(recent, func(at time.Time) bool { return time.Since(at) >= period })
		allowed := len(recent) < limit
		if allowed || countRefusals {
			recent = append(recent, time.Now())
		}
		return allowed
	}
}

func TestThePaceAdaptsToAnyKindOfLimit(t *testing.T) {
	t.Parallel()
	for name, newLimit := range rateLimits {
		for _, period := range []time.Duration{time.Second, time.Minute} {
			synctest.Test(t, func(t *testing.T) {
				allow := newLimit(10, period)
				client := clientOf(t, inMemory(func(w http.ResponseWriter, _ *http.Request) {
					if !allow() {
						w.WriteHeader(http.StatusTooManyRequests)
					}
					time.Sleep(latency)
				}))
				took := inParallel(t, 100, 10, func(int) error {
					return client.DeleteStack(t.Context(), network, false)
				})
				if took > 25*period {
					t.Errorf("%s: 100 writes at 10 in %s took %s", name, period, took)
				}
			})
		}
	}
}

func TestFiftyReadsAtTenASecondTakeAboutFiveSeconds(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		mock, client := mockAndClient(t, rfsmock.Config{Latency: latency})
		stack, err := client.CreateStack(t.Context(), "network", rfs.StackSettings{})
		if err != nil {
			t.Fatal(err)
		}
		mock.Configure(func(config *rfsmock.Config) { config.RequestsPerSecond = 10 })
		took := inParallel(t, 50, 10, func(int) error {
			_, err := client.Stack(t.Context(), stack)
			return err
		})
		if took > 5500*time.Millisecond {
			t.Errorf("took %s", took)
		}
	})
}

func TestAHundredStacksDeployUnderARateLimit(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		config  rfsmock.Config
		workers int
		within  time.Duration
	}{
		"10 requests a second":            {rfsmock.Config{RequestsPerSecond: 10}, 100, time.Minute},
		"10 writes a minute":              {rfsmock.Config{WritesPerMinute: 10}, 10, 28 * time.Minute},
		"10 writes a minute, all at once": {rfsmock.Config{WritesPerMinute: 10}, 100, 28 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				test.config.Latency, test.config.DeployDuration, test.config.Replay = latency, 20*time.Second, true
				_, client := mockAndClient(t, test.config)
				took := inParallel(t, 100, test.workers, func(i int) error {
					return deployNewStack(t.Context(), client, fmt.Sprint("s", i))
				})
				if took > test.within {
					t.Errorf("took %s", took)
				}
			})
		})
	}
}

func deployNewStack(ctx context.Context, client *rfs.Client, name string) error {
	stack, err := client.CreateStack(ctx, name, rfs.StackSettings{})
	if err != nil {
		return err
	}
	if _, err := client.DeployStack(ctx, stack, rfs.Payload{TemplateBody: `output "a" { value = 1 }`}); err != nil {
		return err
	}
	return client.WaitForStack(ctx, stack, func(_ context.Context, stack rfs.StackSummary) (bool, error) {
		if stack.Status.Failed() {
			return false, errors.New(stack.StatusMessage)
		}
		return stack.Status == rfs.DeploymentComplete, nil
	})
}

func TestEndlessThrottlingIsGivenUpOnAfterMinutes(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		_, err := clientOf(t, always(http.StatusTooManyRequests, "")).Stack(t.Context(), network)
		took := time.Since(start)
		if !errors.Is(err, rfs.ErrTransient) || took < 2*time.Minute || took > 6*time.Minute {
			t.Errorf("after %s: %v", took, err)
		}
	})
}
