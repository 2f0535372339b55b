package deploy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// Terraform does not show a provider the saved plan when it applies. So what a plan has to tell its apply is in the
// names of execution plans: a prefix for the kind, then what the plan was about, then a random text.
const (
	ownPrefix = "tf-preview-"
	// shownPrefix is for a preview that was made after a refresh, and so by a plan and not by an apply.
	shownPrefix = ownPrefix + "shown-"
	// sparePrefix is for any other preview.
	sparePrefix = ownPrefix + "spare-"
	// singleUsePrefix is for a forecast, or a preview that holds values of vars_wo. Neither may outlast its run.
	singleUsePrefix = ownPrefix + "once-"
	// receiptPrefix is for the receipt of a preview that a plan has shown.
	receiptPrefix = ownPrefix + "receipt-"
	// forecastPrefix is for the receipt of a forecast that a plan has shown.
	forecastPrefix = ownPrefix + "forecast-"
	// unappliedPrefix is for the receipt of safeguards that a plan has shown.
	unappliedPrefix = ownPrefix + "unapplied-"
	// replacedName is that of the receipt for a plan that replaces the stack under its own name.
	replacedName = ownPrefix + "replaced"

	previewDescription = "A preview by terraform-provider-rfs, which deletes it again."
	receiptDescription = "A receipt by terraform-provider-rfs, which deletes it again. It fails on purpose, " +
		"so that it cannot be applied."
)

// subject is what a preview is about. inputs stands for the stack's revision and the configuration as it is written,
// and content for all that is read through it.
type subject struct{ inputs, content string }

func subjectOf(base *rfs.Stack, next *content.Content) subject {
	inputs := content.ShortHash(fmt.Sprint(RevisionOf(base)), next.Source.Digest())
	return subject{inputs: inputs, content: next.Digest()}
}

func (s subject) String() string { return s.inputs + "-" + s.content + "-" }

// ownPlans are the previews and receipts of a stack, newest first.
type ownPlans []rfs.Plan

func (s *Stack) ownPlans(ctx context.Context) (ownPlans, error) {
	plans, err := rfs.Collect(s.Client.Plans(ctx, s.Ref))
	return slices.DeleteFunc(plans, func(plan rfs.Plan) bool {
		described := plan.Description == previewDescription || plan.Description == receiptDescription
		return !described || !strings.HasPrefix(plan.Name, ownPrefix)
	}), err
}

// named returns the plans whose names start with any of the prefixes.
func (p ownPlans) named(prefixes ...string) ownPlans {
	return p.filter(func(plan rfs.Plan) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(plan.Name, prefix) })
	})
}

func (p ownPlans) filter(keep func(rfs.Plan) bool) ownPlans {
	return slices.DeleteFunc(slices.Clone(p), func(plan rfs.Plan) bool { return !keep(plan) })
}

func isReceipt(plan rfs.Plan) bool { return plan.Description == receiptDescription }
