package deploy

import (
	"fmt"
	"testing"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

func TestOnlyAnUnusedScratchStackPastItsTimeIsAbandoned(t *testing.T) {
	t.Parallel()
	now := time.Now()
	type stack = rfs.StackSummary
	for name, c := range map[string]struct {
		edit func(*stack)
		want bool
	}{
		"past its time":     {func(*stack) {}, true},
		"deletion failed":   {func(s *stack) { s.Status = rfs.DeletionFailed }, true},
		"young":             {func(s *stack) { s.CreatedAt = now.Add(-24 * time.Minute) }, false},
		"of a patient run":  {func(s *stack) { s.Description = fmt.Sprintf(scratchDescription, 105) }, false},
		"of an unknown age": {func(s *stack) { s.CreatedAt = time.Time{} }, false},
		"deployed":          {func(s *stack) { s.Status = rfs.DeploymentComplete }, false},
		"being deployed":    {func(s *stack) { s.Status = rfs.DeploymentInProgress }, false},
		"another name":      {func(s *stack) { s.Name = "scratch" }, false},
		"no description":    {func(s *stack) { s.Description = "" }, false},
		"annotated":         {func(s *stack) { s.Description += " Keep it." }, false},
	} {
		listed := stack{
			Ref: rfs.Ref{Name: scratchPrefix + "1"}, Description: fmt.Sprintf(scratchDescription, 25),
			Status: rfs.CreationComplete, CreatedAt: now.Add(-26 * time.Minute),
		}
		c.edit(&listed)
		if got := isAbandonedScratch(listed, now); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
