package deploy

import (
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// Safeguards are the settings of a stack that the provider enforces, and of which RFS knows nothing.
type Safeguards struct {
	Protection Protection `json:"guard,omitempty"`
	// Retain keeps the stack's resources when it is deleted.
	Retain bool `json:"retain,omitempty"`
	// Waived is an explicit preview_changes = false, which lets an apply destroy what its plan did not name.
	Waived bool `json:"-"`
}

func (s Safeguards) equal(other Safeguards) bool {
	return slices.Equal(s.Protection, other.Protection) && s.Retain == other.Retain && s.Waived == other.Waived
}

func (s Safeguards) needPreview() bool { return !s.Waived || len(s.Protection) > 0 }

// Goal is what the configuration asks of a stack.
type Goal struct {
	Content     *content.Content
	Settings    rfs.StackSettings
	Safeguards  Safeguards
	DetectDrift bool
	// InputsKnown is false while anything is unknown that decides whether and what to deploy.
	InputsKnown bool
	// OnlyVariablesUnknown means that all else is known, so that a forecast can be made.
	OnlyVariablesUnknown bool
	// ShowValues adds the values of arguments to a preview.
	ShowValues bool
	// HasTemplate is also true of a template that is not known yet.
	HasTemplate bool
	// NewTimeouts means that the timeouts are not those in state.
	NewTimeouts bool
}

func (g Goal) addsSafeguards(applied State) bool {
	addsRetention := g.Safeguards.Retain && !applied.Safeguards.Retain
	addsDeletionProtection := g.Settings.DeletionProtection && !applied.Settings.DeletionProtection
	return g.Safeguards.Protection.Adds(applied.Safeguards.Protection) || addsRetention || addsDeletionProtection
}

func (g Goal) previews() bool { return g.Safeguards.needPreview() || g.DetectDrift }
