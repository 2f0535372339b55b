package engine_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// slowRunner takes a second to apply, and numbers its results.
type slowRunner struct {
	engine.Runner
	finished atomic.Int32
}

func (r *slowRunner) Apply(ctx context.Context, _ engine.Input) (*engine.Result, error) {
	select {
	case <-time.After(time.Second):
		return &engine.Result{State: fmt.Append(nil, r.finished.Add(1))}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func TestReplayingRunsEachInputOnce(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		runner := engine.Replaying(&slowRunner{})
		apply := func(in engine.Input, want string) {
			if result, err := runner.Apply(t.Context(), in); err != nil || string(result.State) != want {
				t.Errorf("got %v, %v; want run %s", result, err, want)
			}
		}

		// The caller that starts the run gives up, which must not fail those that wait for it.
		var callers sync.WaitGroup
		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		callers.Go(func() {
			if _, err := runner.Apply(impatient, engine.Input{}); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got %v", err)
			}
		})
		synctest.Wait()
		for i := range 1000 {
			callers.Go(func() { apply(engine.Input{Seed: fmt.Sprint(i)}, "1") })
		}
		callers.Wait()

		apply(engine.Input{VarFiles: []string{"a = 1"}}, "2")
		apply(engine.Input{Rules: engine.Rules{Fail: []engine.Fail{{On: engine.OpCreate}}}}, "3")

		// Neither an opening comment nor the state's serial and lineage tell inputs apart.
		with := func(vars, state string) engine.Input {
			return engine.Input{VarFiles: []string{vars}, State: []byte(state)}
		}
		apply(with("# one\na = 1", `{"serial": 1, "lineage": "a", "b": 1}`), "4")
		apply(with("# two\na = 1", `{"serial": 2, "lineage": "b", "b": 1}`), "4")
		apply(with("# two\na = 1", `{"serial": 2, "lineage": "b", "b": 2}`), "5")
	})
}
