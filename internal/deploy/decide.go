package deploy

import "github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"

// Step is what a plan does about the content of a stack. Its settings are changed under any step.
type Step string

// The steps.
const (
	// Keep deploys nothing.
	Keep Step = "keep"
	// Deploy deploys the configured content.
	Deploy Step = "deploy"
	// CheckDrift becomes Deploy if a preview finds that resources have drifted, and Keep if not.
	CheckDrift Step = "check for drift"
	// Defer leaves the decision to the apply.
	Defer Step = "defer"
)

// Reason is why a step was chosen, as a clause for messages.
type Reason string

// The reasons.
const (
	Busy            Reason = "it is busy, and the apply will wait for it"
	NoTemplate      Reason = "it has no template"
	InputsUnknown   Reason = "some of its inputs are not known until apply"
	SettingsUnknown Reason = "the provider's settings are not known until apply"
	NewContent      Reason = "its template or variables have changed"
	HalfDeleted     Reason = "its deletion has failed"
	Failed          Reason = "its last deployment has failed"
	NeverDeployed   Reason = "it has never been deployed"
	Drifted         Reason = "its resources were changed outside RFS"
	Unchanged       Reason = "nothing has changed"
)

// Decision is what to do and why.
type Decision struct {
	Step   Step
	Reason Reason
}

// Facts are all that Decide needs to know of a stack that exists.
type Facts struct {
	Status      rfs.StackStatus
	HasTemplate bool
	InputsKnown bool
	// Reachable is false while the provider's settings are unknown.
	Reachable bool
	// ContentDiffers means that RFS does not hold the configured content, or may not.
	ContentDiffers bool
	// SettingsDiffer covers RFS's settings, and the provider's safeguards and timeouts.
	SettingsDiffer bool
	Retain         bool
	DetectDrift    bool
}

// Decide says what a plan does about the content of a stack.
func Decide(f Facts) Decision {
	switch {
	case f.Status.Busy():
		return Decision{Defer, Busy}
	case !f.HasTemplate:
		return Decision{Keep, NoTemplate}
	case !f.InputsKnown:
		return Decision{Defer, InputsUnknown}
	}
	decision := decideKnown(f)
	if decision.Step != Keep && !f.Reachable {
		return Decision{Defer, SettingsUnknown}
	}
	return decision
}

func decideKnown(f Facts) Decision {
	// Whoever changes the settings of a half-deleted stack is on the way to deleting the rest.
	deletionGoesOn := f.SettingsDiffer || f.Retain
	switch {
	case f.ContentDiffers:
		return Decision{Deploy, NewContent}
	case f.Status == rfs.DeletionFailed && deletionGoesOn:
		return Decision{Keep, HalfDeleted}
	case f.Status == rfs.DeletionFailed:
		return Decision{Deploy, HalfDeleted}
	case f.Status == rfs.CreationComplete:
		return Decision{Deploy, NeverDeployed}
	case f.Status != rfs.DeploymentComplete:
		return Decision{Deploy, Failed}
	case f.DetectDrift:
		return Decision{CheckDrift, Unchanged}
	default:
		return Decision{Keep, Unchanged}
	}
}

// factsOf leaves ContentDiffers to the caller, since that may take a request.
func factsOf(state State, goal Goal, reachable bool) Facts {
	sameSettings := SameSettings(state.Settings, goal.Settings) && state.Safeguards.equal(goal.Safeguards)
	return Facts{
		Status:         state.Status,
		HasTemplate:    goal.HasTemplate,
		InputsKnown:    goal.InputsKnown,
		Reachable:      reachable,
		SettingsDiffer: !sameSettings || goal.NewTimeouts,
		Retain:         goal.Safeguards.Retain,
		DetectDrift:    goal.DetectDrift,
	}
}
