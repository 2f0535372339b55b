package rfsmock

import (
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A new field is kept by itself, unless it is a channel, a function, an interface or another package's struct. Then it
// has to be listed in stateSchema, and resume has to make up for it.
func TestEveryFieldIsKeptOrKnownToBeLost(t *testing.T) {
	for _, problem := range stateSchema.Problems(reflect.TypeFor[Server]()) {
		t.Error(problem)
	}
}

// KeptDiff compares all of two servers that a restart is to keep.
func KeptDiff(before, after *Server) string {
	before.mu.Lock()
	defer before.mu.Unlock()
	after.mu.Lock()
	defer after.mu.Unlock()
	omitted := func(path cmp.Path) bool {
		field, isField := path.Last().(cmp.StructField)
		return isField && slices.Contains(stateSchema.Omitted[path.Index(-2).Type().Name()], field.Name())
	}
	return cmp.Diff(before, after,
		cmp.Exporter(func(reflect.Type) bool { return true }),
		cmp.FilterPath(omitted, cmp.Ignore()),
	)
}
