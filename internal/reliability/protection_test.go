package reliability_test

import "testing"

// Templates keep their moved blocks long after the move.
func TestAMoveThatIsOverDoesNotExcuseAWrongKey(t *testing.T) {
	t.Parallel()
	inWorld(t, briefRuns, func(w *world) {
		u, config := w.user(), firstConfig
		config.service, config.databases = false, "Prod staging"
		u.mustApply(parsed(config.text()))

		config.protected, config.databases = true, "staging"
		if err := u.apply(w.t.Context(), parsed(config.text())); !says(err, "which protects nothing") {
			w.t.Errorf("the apply ended in: %v", err)
		}
		for _, run := range w.Runs() {
			w.expectNone("what was meant to be protected is gone", run.Deleted)
		}
	})
}
