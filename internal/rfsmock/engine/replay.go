package engine

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"regexp"
	"slices"
	"sync"
)

// Replaying returns a runner that runs each input once and remembers the outcome, for tests with thousands of stacks.
// It ignores [Input.Seed], so stacks with the same history get the same ids. It also ignores a comment that opens a
// variables file, and the serial of the state. Outcomes are shared: do not change them.
func Replaying(runner Runner) Runner {
	return &replayer{runner: runner}
}

type replayer struct {
	runner   Runner
	plans    recordings[Plan]
	applies  recordings[Result]
	destroys recordings[Result]
}

func (r *replayer) Plan(ctx context.Context, in Input) (*Plan, error) {
	return r.plans.replay(ctx, in, r.runner.Plan)
}

func (r *replayer) Apply(ctx context.Context, in Input) (*Result, error) {
	return r.applies.replay(ctx, in, r.runner.Apply)
}

func (r *replayer) Destroy(ctx context.Context, in Input) (*Result, error) {
	return r.destroys.replay(ctx, in, r.runner.Destroy)
}

// recordings holds the outcomes of one kind of run, by the hash of their input.
type recordings[T any] struct {
	mu      sync.Mutex
	byInput map[[sha256.Size]byte]*recording[T]
}

type recording[T any] struct {
	turn    chan struct{} // holds a token while a caller reads or makes the outcome
	outcome *T
}

// replay lets callers with the same input take turns. An error is not recorded, so when the first caller is cancelled
// the next one runs in its place.
func (r *recordings[T]) replay(
	ctx context.Context, in Input, run func(context.Context, Input) (*T, error),
) (*T, error) {
	in.Seed = ""
	encoded, err := json.Marshal(normalizeInput(in))
	if err != nil {
		return nil, err
	}
	recorded := r.find(sha256.Sum256(encoded))
	select {
	case recorded.turn <- struct{}{}:
		defer func() { <-recorded.turn }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if recorded.outcome == nil {
		recorded.outcome, err = run(ctx, in)
	}
	return recorded.outcome, err
}

var (
	openingComment = regexp.MustCompile(`^#.*`)
	stateHistory   = regexp.MustCompile(`"serial": \d+,\s*"lineage": "[^"]*"`)
)

// normalizeInput leaves out what tells two inputs apart without changing what a run does.
func normalizeInput(in Input) Input {
	in.VarFiles = slices.Clone(in.VarFiles)
	for i, text := range in.VarFiles {
		in.VarFiles[i] = openingComment.ReplaceAllString(text, "")
	}
	if at := stateHistory.FindIndex(in.State); at != nil {
		in.State = slices.Concat(in.State[:at[0]], in.State[at[1]:])
	}
	return in
}

func (r *recordings[T]) find(key [sha256.Size]byte) *recording[T] {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byInput == nil {
		r.byInput = map[[sha256.Size]byte]*recording[T]{}
	}
	if r.byInput[key] == nil {
		r.byInput[key] = &recording[T]{turn: make(chan struct{}, 1)}
	}
	return r.byInput[key]
}
