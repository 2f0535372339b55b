package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// A preview is an execution plan with our description and a name of the form prefix + key + "-" + random text.
// The key stands for the stack's revision and the content, so the apply finds what the plan made.
const (
	previewPrefix       = "tf-preview-"
	secretPreviewPrefix = previewPrefix + "once-"
	previewDescription  = "A preview by terraform-provider-rfs, which deletes it again."

	// previewsKept leaves room for a few plans that await review.
	previewsKept = 3
	// maxUntidyPreviews keeps a caller who may not delete plans well below the quota of 100.
	maxUntidyPreviews = 10
)

// ErrNoPreview marks the lasting reasons for which no preview can be had, as opposed to a service that cannot be reached.
var ErrNoPreview = errors.New("no preview can be made")

// Preview is what deploying some content would do.
type Preview struct {
	Changes Changes
	// Fresh is false if the preview was made by an earlier run.
	Fresh bool

	plan    rfs.Ref
	stamp   string
	base    Revision
	items   []rfs.PlanItem
	inputs  inputTexts
	moves   []template.Move
	deleted bool
}

// Drifted reports whether resources were changed outside RFS in a way that the deployment would undo.
func (p *Preview) Drifted() bool {
	return len(p.Changes) > 0 && slices.ContainsFunc(p.items, func(item rfs.PlanItem) bool { return item.Drifted })
}

// Preview shows what deploying content on the settled stack base would do. With reuse, an earlier preview of the same
// will serve. One that holds a secret is deleted before this returns.
func (s *Stack) Preview(ctx context.Context, base *rfs.Stack, content *Content, reuse bool) (*Preview, error) {
	preview, err := s.preview(ctx, base, content, reuse)
	if err == nil && len(content.Source.Secrets) > 0 {
		err = s.discard(ctx, preview)
	}
	// This one stands in for a reviewed one. If they differ because the stack has changed, that is the thing to say.
	if err == nil && reuse && preview.Fresh {
		err = s.checkUnchanged(ctx, base)
	}
	return preview, err
}

func (s *Stack) preview(ctx context.Context, base *rfs.Stack, content *Content, reuse bool) (*Preview, error) {
	inputs := inputTextsOf(content.Values, content.Source.Secrets, heldValues(base.Vars))
	preview, err := s.obtainPreview(ctx, base, content, reuse)
	// Someone else's tidying may take a preview away before it has been read.
	for tries := 1; errors.Is(err, rfs.ErrNotFound) && tries < rfs.MaxSends; tries++ {
		preview, err = s.obtainPreview(ctx, base, content, false)
	}
	switch {
	case err == nil:
		preview.inputs, preview.Changes = inputs, changesIn(preview.items, inputs)
		if content.Template != nil {
			preview.moves = content.Template.Moves()
		}
		return preview, nil
	case isRefusedForStatus(err) && s.becameBusy(ctx, base):
		return nil, ErrChanged
	case errors.Is(err, rfs.ErrForbidden), errors.Is(err, rfs.ErrInvalid), errors.Is(err, errPlanFailed):
		err = fmt.Errorf("%w: %w", ErrNoPreview, err)
	}
	return nil, Explain(err, content.Template, inputs.hideIn(content.Redactor(base.Vars)))
}

func (s *Stack) obtainPreview(ctx context.Context, base *rfs.Stack, content *Content, reuse bool) (*Preview, error) {
	holdsSecret := len(content.Source.Secrets) > 0
	preview := &Preview{base: RevisionOf(base), stamp: NextStamp(base, content)}
	prefix := previewPrefix + shortHash(fmt.Sprint(preview.base), content.Digest()) + "-"
	if holdsSecret {
		prefix = secretPreviewPrefix
	}
	earlier, err := s.previews(ctx)
	if err != nil {
		return nil, err
	}
	same := slices.IndexFunc(earlier, func(plan rfs.Plan) bool {
		return !holdsSecret && strings.HasPrefix(plan.Name, prefix) && plan.Status == rfs.PlanAvailable
	})
	if same < 0 || !reuse {
		err = s.makeRoom(ctx, earlier, holdsSecret)
		preview.Fresh = err == nil
	}
	switch {
	case preview.Fresh:
		preview.plan, err = s.makePreview(ctx, base, content, prefix+uuid.NewString()[:8])
	case same >= 0:
		preview.plan, err = earlier[same].Ref, nil
	}
	if err == nil {
		preview.items, err = s.Client.PlanItems(ctx, s.Ref, preview.plan)
	}
	if err != nil && preview.Fresh && (preview.plan.ID != "" || errors.Is(err, rfs.ErrMayExist)) && (holdsSecret || errors.Is(err, errPlanFailed)) {
		if discardErr := s.discard(ctx, preview); holdsSecret {
			err = errors.Join(err, discardErr)
		}
	}
	return preview, err
}

func (s *Stack) makePreview(ctx context.Context, base *rfs.Stack, content *Content, name string) (rfs.Ref, error) {
	plan, err := s.StartPlan(ctx, base, name, previewDescription, content)
	if err == nil {
		_, err = s.AwaitPlan(ctx, plan)
	}
	return plan, err
}
