package cloud

import (
	"context"
	"errors"
	"sync"
)

// A memo fetches the value of each key once, however many ask for it at the same time.
type memo[K comparable, V any] struct {
	stale   func(V) bool // optional: whether a value must be fetched again
	entries sync.Map     // K => *memoEntry[V]
}

type memoEntry[V any] struct {
	lock  chan struct{} // a mutex that a caller can give up on
	known bool
	value V
	err   error
}

// get forgets failures, except for refused credentials: the gateway locks a key that fails too often.
func (m *memo[K, V]) get(ctx context.Context, key K, fetch func() (V, error)) (V, error) {
	stored, _ := m.entries.LoadOrStore(key, &memoEntry[V]{lock: make(chan struct{}, 1)})
	entry := stored.(*memoEntry[V])
	select {
	case entry.lock <- struct{}{}:
		defer func() { <-entry.lock }()
	case <-ctx.Done():
		var none V
		return none, ctx.Err()
	}
	if !entry.known || entry.err == nil && m.stale != nil && m.stale(entry.value) {
		entry.value, entry.err = fetch()
		entry.known = entry.err == nil || errors.Is(entry.err, ErrUnauthenticated)
	}
	return entry.value, entry.err
}
