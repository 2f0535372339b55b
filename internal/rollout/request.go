package rollout

import (
	"context"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Source is content that can be sent to RFS.
type Source struct {
	Fingerprint Fingerprint
	// Template is nil if it could not be read.
	Template *template.Template
	Values   template.Values
	// Pack returns it as a request holds it. It is called for each request, since links expire.
	Pack func(context.Context) (rfs.Payload, error)
}

// Request says what a set is to become, and at which pace.
type Request struct {
	// Source is nil to keep the set's template and variables.
	Source *Source
	// Forecast stands in for Source, in Transitions, while some of the set's or the instances' values are unknown.
	Forecast *Deployed
	// These are as in Goal.
	Pinned, Unmanaged bool
	Instances         map[Pair]Spec
	Abandoned         map[Pair]bool
	// Preferences go with every operation, their RegionOrder cut to its regions.
	Preferences rfs.Preferences
	// Waived lets RollOut redeploy the instances that have no preview.
	Waived bool
	// Refused are the instances at which the plan said that RollOut stops.
	Refused []Pair

	// EarlierValues are the variables and overrides of the last request, which instances may have to be given again.
	// The set's own come first.
	EarlierValues []template.Values
	// ArtifactBucket takes the set's old template, if that must be sent again and does not fit inline.
	ArtifactBucket string
	// Redactor is applied to all that RFS says of a failure.
	Redactor content.Redactor
}

// Goal returns what the request asks of a set that has this content.
func (r Request) Goal(held Fingerprint) Goal {
	if r.Source != nil {
		held = r.Source.Fingerprint
	}
	return Goal{
		Fingerprint: held,
		Pinned:      r.Pinned,
		Instances:   r.Instances,
		Unmanaged:   r.Unmanaged,
		Abandoned:   r.Abandoned,
		RegionOrder: r.Preferences.RegionOrder,
	}
}
