package acctest

import (
	"os"
	"testing"
)

func TestOnlyLiveModeSeesTheUsersCloudSettings(t *testing.T) {
	for mode, want := range map[string]string{"": "", "1": "mine"} {
		t.Setenv("RFS_LIVE", mode)
		for _, name := range []string{"HW_PROFILE", "OS_PROJECT_ID"} {
			t.Setenv(name, "mine")
			isolateEnvironment()
			if got := os.Getenv(name); got != want {
				t.Errorf("RFS_LIVE=%q leaves %s=%q", mode, name, got)
			}
		}
	}
}
