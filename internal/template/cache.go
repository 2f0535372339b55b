package template

import (
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
)

const (
	// cacheBytes is the amount of source text in one generation of a cache.
	cacheBytes = 8 * MaxBytes
	// entryBytes is charged on top for each entry, which bounds the number of tiny ones.
	entryBytes = 512
)

// cache computes each value once, however many goroutines ask. When the recent generation is full it
// becomes the older one, and whatever was not asked for in the meantime is dropped.
type cache[K comparable, V any] struct {
	mu            sync.Mutex
	recent, older map[K]func() V
	size          int
}

func (c *cache[K, V]) get(key K, size int, compute func() V) V {
	c.mu.Lock()
	value, ok := c.recent[key]
	if !ok {
		if value, ok = c.older[key]; !ok {
			value = sync.OnceValue(compute)
		}
		if c.recent == nil || c.size+size > cacheBytes {
			c.older, c.recent, c.size = c.recent, map[K]func() V{}, 0
		}
		c.recent[key] = value
		c.size += size + entryBytes
	}
	c.mu.Unlock()
	return value()
}

// result lets a cache remember failures too.
type result[V any] struct {
	value V
	err   error
}

// Every key holds the content itself or its hash, never a path or a time alone, so no entry is ever stale.
var (
	fileCache      cache[fileKey, result[*file]]
	valuesCache    cache[fileKey, result[Values]]
	evaluableCache cache[fileKey, *eval.File]
	templateCache  cache[[sha256.Size]byte, *Template]
)

// template returns the one Template of these contents, so that its hash and zip are computed once.
func (c contents) template() *Template {
	key := fmt.Appendf(nil, "%q %d %q %q %q", c.name, c.origin, c.form, c.problems, c.warnings)
	key = fmt.Appendf(key, "%q %t %q %q", c.treeID, c.vendoring, c.origins, c.realDirs)
	size := len(c.form)
	for _, f := range c.autoVars {
		key = fmt.Appendf(key, "%q %q", f.label, f.raw)
		size += len(f.raw)
	}
	for _, f := range c.files {
		key = fmt.Appendf(key, "%q %q %s", f.path, f.label, f.sum[:])
		size += len(f.raw)
	}
	return templateCache.get(sha256.Sum256(key), size, func() *Template {
		c.files = asWritten(c.files)
		return assemble(c, mergeModules(c.files))
	})
}
