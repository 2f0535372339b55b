package provider_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
)

// Each directory holds a configuration of every resource, with the state that a release wrote for it. They are never
// edited: a change to a schema, a private record or a hash that fails here needs a state upgrader.
func TestStateOfEveryReleaseOpensWithNoChanges(t *testing.T) {
	t.Parallel()
	// An older CLI marks sensitive attributes differently from the one that wrote them.
	acctest.Require(t, acctest.WriteOnlyArguments)
	releases, err := filepath.Glob("testdata/released/*")
	if err != nil || len(releases) == 0 {
		t.Fatalf("no released state: %v", err)
	}
	for _, release := range releases {
		t.Run(filepath.Base(release), func(t *testing.T) {
			t.Parallel()
			m := acctest.StartMock(t)
			w := m.Workspace(factory)
			w.Use(m.Service, `artifact_bucket = "artifacts"`)
			if err := os.CopyFS(w.Dir, os.DirFS(release)); err != nil {
				t.Fatal(err)
			}
			w.Write("terraform.tfstate", w.Read("state.json"))
			// The mock is empty, so this plan rests on the state alone.
			w.ExpectNoChanges("-refresh=false").DoesNotSay("Warning")
		})
	}
}
