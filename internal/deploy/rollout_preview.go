package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rollout"
)

// RolloutOptions are a stack set's settings for its preview.
type RolloutOptions struct {
	Protection Protection
	ShowValues bool
}

// RolloutPreview is what a rollout does inside the stacks of a set.
type RolloutPreview struct {
	Groups []InstanceGroup
	// Unpreviewed are the instances of which that is not known.
	Unpreviewed []rollout.Pair
	// Refused are those of Unpreviewed that the rollout would redeploy, and at which the apply therefore stops.
	Refused []rollout.Pair
}

// InstanceGroup holds the instances that get the same changes.
type InstanceGroup struct {
	Pairs   []rollout.Pair
	Changes Changes
}

// PreviewRollout refuses operations that may destroy a protected resource, or of which that cannot be told.
func PreviewRollout(
	ctx context.Context, set *rollout.Set, request rollout.Request, operations []rollout.Operation,
	options RolloutOptions,
) (preview RolloutPreview, err error) {
	transitions, err := set.Transitions(ctx, request, operations)
	switch {
	case errors.Is(err, rfs.StackSetGone):
		return preview, nil
	case err != nil:
		return preview, fmt.Errorf("reading what the instances run: %w", err)
	}
	preview.Refused = set.Refused(request, transitions, operations)
	index := map[string]int{}
	for _, transition := range transitions {
		if transition.Unknown {
			preview.Unpreviewed = append(preview.Unpreviewed, transition.Pairs...)
			continue
		}
		changes := compareTransition(transition, options.ShowValues)
		if err := options.Protection.checkCompared(changes); err != nil {
			return preview, fmt.Errorf("%w. It concerns:\n\n%s", err, rollout.List(transition.Pairs))
		}
		key := changes.groupKey()
		if _, grouped := index[key]; !grouped {
			index[key] = len(preview.Groups)
			preview.Groups = append(preview.Groups, InstanceGroup{Changes: changes})
		}
		group := &preview.Groups[index[key]]
		group.Pairs = append(group.Pairs, transition.Pairs...)
	}
	if len(preview.Unpreviewed) > 0 && len(options.Protection) > 0 {
		return preview, fmt.Errorf("protected_resources cannot be checked, because it is not known what these "+
			"instances run or will run:\n\n%s\n\nTo go on all the same, take it out for this apply",
			rollout.List(preview.Unpreviewed))
	}
	return preview, nil
}

// groupKey is equal for changes that the set's state shows alike. String would not do, since it abridges them.
func (c Changes) groupKey() string {
	var key strings.Builder
	for _, change := range c {
		fmt.Fprintf(&key, "%q %q %q %q %q\n",
			change.Address, change.Action, change.Attributes, change.Before, change.After)
	}
	return key.String()
}

// MayDestroy reports whether any instance is seen to lose a resource, or to change one, which may replace it.
func (p RolloutPreview) MayDestroy() bool {
	return slices.ContainsFunc(p.Groups, func(group InstanceGroup) bool {
		return group.Changes.Counts()[Create] < len(group.Changes)
	})
}

// maxGroupsShown keeps the preview of a set whose every instance is different readable.
const maxGroupsShown = 20

// String is empty if no resource changes.
func (p RolloutPreview) String() string {
	var paragraphs []string
	anyUpdate := false
	for _, group := range p.Groups {
		if len(group.Changes) > 0 {
			paragraphs = append(paragraphs, fmt.Sprintf("%s, in each of:\n%s\n\n%s",
				group.Changes.Summary(), rollout.List(group.Pairs), group.Changes))
		}
		anyUpdate = anyUpdate || group.Changes.Counts()[Update] > 0
	}
	if extra := len(paragraphs) - maxGroupsShown; extra > 0 {
		more := fmt.Sprintf("The set's changes list %d more groups.", extra)
		paragraphs = append(slices.Clip(paragraphs[:maxGroupsShown]), more)
	}
	if anyUpdate {
		paragraphs = append(paragraphs, "RFS cannot preview a stack set, "+
			"so this compares the old template with the new. Any change may replace its resource.")
	}
	return strings.Join(paragraphs, "\n\n")
}
