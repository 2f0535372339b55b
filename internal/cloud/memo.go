package cloud

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
)

// A Memo fetches the value of each key once, however many ask for it at the same time.
type Memo[K comparable, V any] struct {
	stale   func(V) bool // optional: whether a value must be fetched again
	entries sync.Map     // K => *memoEntry[V]
}

type memoEntry[V any] struct {
	lock     chan struct{} // a mutex that a caller can give up on
	failures atomic.Int64
	known    bool
	value    V
	err      error
}

// Get shares a failure with those who were waiting, and then forgets it. Refused credentials are remembered, because
// the gateway locks a key that fails too often.
func (m *Memo[K, V]) Get(ctx context.Context, key K, fetch func() (V, error)) (V, error) {
	stored, _ := m.entries.LoadOrStore(key, &memoEntry[V]{lock: make(chan struct{}, 1)})
	entry := stored.(*memoEntry[V])
	failuresBefore := entry.failures.Load()
	select {
	case entry.lock <- struct{}{}:
		defer func() { <-entry.lock }()
	case <-ctx.Done():
		var none V
		return none, ctx.Err()
	}
	failedMeanwhile := entry.failures.Load() > failuresBefore
	failureStands := entry.err != nil && (failedMeanwhile || errors.Is(entry.err, ErrUnauthenticated))
	fresh := entry.known && (m.stale == nil || !m.stale(entry.value))
	if failureStands || fresh {
		return entry.value, entry.err
	}

	value, err := fetch()
	if err != nil && ctx.Err() != nil {
		return value, err // The end of this caller's context is no failure for the others.
	}
	entry.value, entry.known, entry.err = value, err == nil, err
	if err != nil {
		entry.failures.Add(1)
	}
	return value, err
}
