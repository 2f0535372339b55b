package provider

import "sync"

// syncMap is a sync.Map with types.
type syncMap[K comparable, V any] struct{ entries sync.Map }

func (m *syncMap[K, V]) store(key K, value V) { m.entries.Store(key, value) }

func (m *syncMap[K, V]) load(key K) (V, bool) {
	entry, _ := m.entries.Load(key)
	value, ok := entry.(V)
	return value, ok
}

func (m *syncMap[K, V]) loadOrStore(key K, value V) V {
	entry, _ := m.entries.LoadOrStore(key, value)
	value, _ = entry.(V)
	return value
}
