package provider

import (
	"context"
	"errors"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// updateStack calls UpdateStack for settings, and ApplyExecutionPlan or DeployStack for content.
func updateStack(ctx context.Context, op *operation, step *change[stackModel]) error {
	if err := checkProject(ctx, op, &step.prior.ProjectID); err != nil {
		return err
	}
	content, err := step.config.load(ctx, op)
	if err != nil {
		return err
	}
	update := &stackUpdate{stackStep: stackStep{operation: op, change: step, content: content}, stack: op.stack(ctx, step.prior.ref())}
	op.recall(ctx, &update.record)

	if step.planned.Status.IsUnknown() {
		err = update.deploy(ctx)
	} else {
		err = update.configure(ctx)
	}
	if step.config.hasTemplate() {
		// A preview cannot be deleted while it is being applied.
		update.record.Untidy = !tidy(ctx, op, update.stack) || deploy.MayBeRunning(err)
	}
	if err != nil {
		update.record.save(ctx, op, step.prior)
		return err
	}
	update.record.FailedCreation = false
	update.record.save(ctx, op, step.planned)
	return nil
}

// stackUpdate carries out the plan of one stack.
type stackUpdate struct {
	stackStep

	stack *deploy.Stack
}

// configure changes the settings, if they differ, and records the content's new spelling.
func (u *stackUpdate) configure(ctx context.Context) error {
	if u.planned.UpdatedAt.IsUnknown() {
		before, err := u.stack.Settled(ctx)
		if err != nil {
			return err
		}
		after, err := u.stack.Configure(ctx, before, u.planned.settings())
		if after != nil {
			u.reconfigured(before, after)
			u.planned.UpdatedAt = timeOrNull(after.UpdatedAt)
		}
		if err != nil {
			return err
		}
	}
	// Secrets that are no longer given stay in RFS, and so on record.
	if u.config.hasTemplate() && u.sameSecretNames() {
		u.record.contentRecord = contentRecordOf(u.content)
	}
	return nil
}

// reconfigured notes new settings. The recorded revision follows only if nothing else has changed, so a refresh misses nothing.
func (u *stackUpdate) reconfigured(before, after *rfs.Stack) {
	u.prior.observeMetadata(after)
	if now := deploy.RevisionOf(after); deploy.RevisionOf(before) == u.record.Revision && now.SameDeployment(u.record.Revision) {
		u.record.Revision = now
	}
}

func (u *stackUpdate) deploy(ctx context.Context) error {
	base, err := u.base(ctx)
	if base == nil || err != nil {
		return err
	}
	redeployment := deploy.Redeployment{
		Content: u.content, Settings: u.planned.settings(), Guard: u.planned.guard(), Reviewed: reviewedChanges(u.planned.Changes),
	}
	if redeployment.Reviewed != nil {
		redeployment.Preview, _ = u.stacks.previews.load(base.ID)
	}
	result, err := u.stack.Redeploy(ctx, base, redeployment)
	if u.planned.Changes.IsUnknown() {
		u.planned.Changes = changesValue(result.Changes)
	}
	unconfirmed := errors.Is(err, deploy.ErrUnconfirmed)
	if unconfirmed {
		u.record.Unconfirmed = &unconfirmedDeployment{contentRecordOf(u.content), deploy.NextStamp(base, u.content), u.planned.VarsWOVersion.ValueInt64Pointer()}
	}
	if unconfirmed || result.End == nil && !errors.Is(err, deploy.ErrUnfinished) {
		u.reconfigured(base, result.Stack)
		return err
	}

	// From here on RFS holds the new content, whatever has come of it, and the status says whether it is deployed.
	if result.End != nil {
		result.End.Stack = result.Stack
	} else {
		u.planned.observeMetadata(result.Stack)
	}
	err = u.conclude(result.End, err)
	if result.End == nil || result.End.LacksOutputs() {
		u.planned.Outputs, u.planned.SensitiveOutputNames = u.prior.Outputs, u.prior.SensitiveOutputNames
	}
	*u.prior = *u.planned
	return err
}

// base returns the settled stack to deploy on, or nil if a run that was in progress has left nothing to deploy.
func (u *stackUpdate) base(ctx context.Context) (*rfs.Stack, error) {
	if !u.prior.status().Busy() {
		return u.record.readUnchanged(ctx, u.stack, u.prior)
	}

	end, err := u.stack.InspectSettled(ctx)
	if err != nil {
		return nil, err
	}
	u.prior.observeContent(&u.record, end, false)
	u.prior.observeMetadata(end.Stack)
	if u.needsDeployment(end.Stack) {
		return end.Stack, u.checkRedeployment(end.Stack)
	}
	if end.Stack, err = u.stack.Configure(ctx, end.Stack, u.planned.settings()); err != nil {
		return nil, err
	}
	u.planned.Changes = u.prior.Changes
	return nil, u.conclude(end, nil)
}
