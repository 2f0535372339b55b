package deploy

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// A scratch stack is an empty one on which RFS plans a template that has no stack yet. Nothing tells a run whether
// another is still alive, so each says in the description how long it can last.
const (
	scratchPrefix      = "tf-scratch-"
	scratchDescription = "A scratch stack of terraform-provider-rfs, which never deploys it. " +
		"It may be deleted %d minutes after its creation."
	// scratchMargin allows for a fast clock in the run that clears. Huawei's gateway refuses one that is further off.
	scratchMargin = 15 * time.Minute
)

// ReportOnScratch previews content on a new scratch stack, which it then deletes. It sets s.Ref, and needs a deadline.
func (s *Stack) ReportOnScratch(
	ctx context.Context, wanted *content.Content, agencies map[string]string,
) (*Report, error) {
	deadline, limited := ctx.Deadline()
	if !limited {
		return nil, errors.New("a scratch stack needs a time limit")
	}
	s.Ref = rfs.Ref{Name: scratchPrefix + uuid.NewString()}
	if err := s.Lint(wanted); err != nil {
		return nil, err
	}
	if err := wanted.CheckDeployable(s.Bucket); err != nil {
		return nil, err
	}
	s.clearAbandonedScratch(ctx)

	minutes := int(math.Ceil((time.Until(deadline) + scratchMargin).Minutes()))
	settings := rfs.StackSettings{Description: fmt.Sprintf(scratchDescription, minutes), Agencies: agencies}
	empty, err := s.createEmpty(ctx, settings)
	if s.Ref.ID != "" || errors.Is(err, rfs.ErrMayExist) {
		defer s.deleteScratch(ctx, Revision{})
	}
	if err != nil {
		return nil, fmt.Errorf("creating a scratch stack: %w", err)
	}
	return s.report(ctx, &Snapshot{Stack: empty}, wanted)
}

// clearAbandonedScratch deletes the scratch stacks of killed runs. It is not worth failing a run for.
func (s *Stack) clearAbandonedScratch(ctx context.Context) {
	stacks, err := rfs.Collect(s.Client.Stacks(ctx))
	if err != nil && ctx.Err() == nil {
		s.Warn("Cannot look for abandoned scratch stacks", err.Error())
	}
	for _, listed := range stacks {
		if isAbandonedScratch(listed, time.Now()) {
			abandoned := &Stack{Client: s.Client, Ref: listed.Ref, Warn: s.Warn}
			abandoned.deleteScratch(ctx, RevisionOf(&rfs.Stack{StackSummary: listed}))
		}
	}
}

// isAbandonedScratch is false for one that somebody has deployed or described anew, and so made their own.
func isAbandonedScratch(stack rfs.StackSummary, now time.Time) bool {
	var minutes int
	_, err := fmt.Sscanf(stack.Description, scratchDescription, &minutes)
	described := err == nil && stack.Description == fmt.Sprintf(scratchDescription, minutes)
	named := strings.HasPrefix(stack.Name, scratchPrefix)
	unused := stack.Status == rfs.CreationComplete || stack.Status == rfs.DeletionFailed
	expired := !stack.CreatedAt.IsZero() && now.Sub(stack.CreatedAt).Minutes() > float64(minutes)
	return described && named && unused && expired
}

// deleteScratch goes on after Ctrl-C. It shows the gate no resource, so the gate refuses a stack that holds any.
func (s *Stack) deleteScratch(ctx context.Context, seen Revision) {
	ctx, cancel := rfs.WithGrace(ctx, rfs.InterruptGrace)
	defer cancel()
	if err := s.Delete(ctx, Deletion{Revision: seen}, Safeguards{}); err != nil && !errors.Is(err, rfs.StackGone) {
		s.warn("The scratch %s may be left in RFS",
			err.Error()+"\n\nWhile it is empty, a later preview on a scratch stack will try to delete it.")
	}
}
