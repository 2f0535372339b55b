package rollout

import (
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func TestARolloutWithOverridesOfItsOwnForEachInstanceReceivesLinearly(t *testing.T) {
	t.Parallel()
	received := func(instances int) (bytes int) {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t, rfsmock.Readings{})
			c := config{vars: "a=1", instances: layout{}}
			for n := range instances {
				c.instances[regions[0]+"/"+account(n)] = fmt.Sprint("a=", n)
			}
			w.must(w.apply(t.Context(), c))
			for _, request := range w.mock.Requests() {
				bytes += request.BytesSent
			}
		})
		return bytes
	}
	// The first ten operations are cheaper, since the history does not fill a page yet.
	if few, many := received(50), received(150); many > few*7/2 {
		t.Errorf("50 instances take %d bytes, and 150 take %d", few, many)
	}
}

// It is not parallel, because it counts the allocations of the whole process.
func TestAPlanGrowsLinearly(t *testing.T) {
	cost := func(instances int) (requests int, allocations float64) {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t, rfsmock.Readings{})
			c := config{vars: "a=1", instances: grid(2, instances/2)}
			c.preferences = rfs.Preferences{TolerancePercent: new(int64(100)), ConcurrencyPercent: new(int64(100))}
			w.must(w.apply(t.Context(), c))
			w.wantWrites("CreateStackInstance")
			allocations = testing.AllocsPerRun(1, func() {
				w.mock.ClearRequests()
				if touched, err := w.plan(c); len(touched) > 0 || err != nil {
					t.Errorf("the plan touches %d instances, %v", len(touched), err)
				}
			})
			requests = len(w.mock.Requests())
		})
		return requests, allocations
	}
	fewRequests, few := cost(1_000)
	manyRequests, many := cost(10_000)
	if fewRequests != 3 || manyRequests != 12 || many > 11*few {
		t.Errorf("1,000 instances take %d requests and %.0f allocations, and 10,000 take %d and %.0f",
			fewRequests, few, manyRequests, many)
	}
}
