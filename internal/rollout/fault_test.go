package rollout

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// TestAFaultAtEveryCall replays a set's whole life once for each call and each way that it can go wrong.
func TestAFaultAtEveryCall(t *testing.T) {
	t.Parallel()
	at := func(n int) string { return regions[0] + "/" + account(n) }
	configs := []config{
		{vars: "a=1", instances: layout{at(0): "", at(1): "", at(2): ""}},
		{version: 1, vars: "a=1", instances: layout{at(0): "", at(1): "a=2", at(3): ""}},
	}
	// lifecycle returns how many calls it made. After a step that fails, the user tries once more.
	lifecycle := func(w *world, fault rfsmock.Fault, interrupt bool) int {
		ctx, cancel := context.WithCancel(w.Context())
		defer cancel()
		if interrupt {
			fault.Callback = cancel
		}
		w.mock.Inject(fault)
		retried := func(step func(context.Context) error) {
			if err := step(ctx); err != nil {
				if !interrupt {
					w.Errorf("one fault failed a step: %v", err)
				}
				ctx = w.Context()
				w.must(step(ctx))
			}
		}
		for _, c := range configs {
			retried(func(ctx context.Context) error { return w.apply(ctx, c) })
			if differing := w.differing(c); len(differing) > 0 {
				w.Fatalf("the apply succeeded, and %v differ", differing)
			}
		}
		retried(w.destroy)

		calls := len(w.mock.Requests())
		w.mock.ClearFaults()
		deployments, deletions := len(w.mock.Runs(rfsmock.Deployment)), len(w.mock.Runs(rfsmock.Deletion))
		if deployments != 6 || deletions != 4 {
			w.Errorf("%d deployments and %d deletions ran, want 6 and 4", deployments, deletions)
		}
		if sets, err := rfs.Collect(w.client.StackSets(w.Context(), "")); len(sets) > 0 || err != nil {
			w.Errorf("%v are left, %v", sets, err)
		}
		return calls
	}

	var calls int
	synctest.Test(t, func(t *testing.T) {
		calls = lifecycle(newWorld(t, rfsmock.Readings{}), rfsmock.Fault{}, false)
	})
	for _, kind := range rfsmock.FaultKinds() {
		for nth := 1; nth <= calls; nth++ {
			t.Run(fmt.Sprintf("%s at call %d", kind, nth), func(t *testing.T) {
				t.Parallel()
				fault := rfsmock.Fault{Kind: kind, Nth: nth}
				synctest.Test(t, func(t *testing.T) { lifecycle(newWorld(t, rfsmock.Readings{}), fault, false) })
				if kind == rfsmock.StallBefore || kind == rfsmock.StallAfter {
					synctest.Test(t, func(t *testing.T) { lifecycle(newWorld(t, rfsmock.Readings{}), fault, true) })
				}
			})
		}
	}
}
