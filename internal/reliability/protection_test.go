package reliability_test

import (
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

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

func TestAPatternFollowsAMoveThoughWhatItLastMatchedIsGone(t *testing.T) {
	t.Parallel()
	inWorld(t, briefRuns, func(w *world) {
		u, config := w.user(), firstConfig
		config.service, config.protected = false, true
		u.mustApply(parsed(config.text()))

		// The colleague deletes the database, and makes it again under the name to which the template moves it.
		for _, databases := range []string{`["staging"]`, `["prod"]`} {
			w.must(w.Colleague().Deploy("network", rfsmock.Content{
				Template: databasesTemplate("store"), VarsBody: "label = \"theirs\"\ndatabases = " + databases,
			}))
		}
		config.stackName = "backbone"
		if _, err := u.PlanWithoutRefresh(w.t.Context(), parsed(config.text())); !says(err, stoppedByProtection) {
			w.t.Errorf("the plan ended in: %v", err)
		}
	})
}
