package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rollout"
)

// readStackSet calls ShowStackSetMetadata, ListStackSetOperations and ListStackInstances and, only for
// what someone else has changed, ShowStackSetTemplate and ShowStackInstance.
func readStackSet(ctx context.Context, op *operation, state *stackSetModel) error {
	importing := state.ID.IsNull()
	var record stackSetRecord
	if _, err := op.getPrivate(ctx, recordKey, &record); err != nil {
		return err
	}
	set, err := findStackSet(ctx, op, state, record.Ledger)
	if err != nil {
		return err
	}
	state.ID, state.Instances = types.StringValue(set.Ref.ID), state.shownInstances(set.Ledger)
	state.observeMetadata(set.Metadata)
	if importing {
		state.EnableDeletionProtection = types.BoolValue(false)
	}
	contentReplaced := record.Ledger != nil && !record.Ledger.Fingerprint().Equal(set.Ledger.Fingerprint())
	if contentReplaced {
		err := set.Remember(ctx, record.Ledger.Fingerprint(), state.TemplateBody.ValueString(), state.givenValues())
		if err != nil {
			return err
		}
	}
	if record.Ledger == nil || contentReplaced {
		state.observeContent(set, record.Ledger, importing)
	}

	if set.Busy {
		op.warn(fmt.Sprintf("The %s is busy", state.subject()),
			"An operation is in progress, and an apply waits for it. "+
				"If that operation leaves this plan without a preview of an instance, plan again once it has ended.")
	}
	if record.Ledger == nil { // It has just been imported or moved.
		warnOfUnverified(op, state, set.Ledger.Inventory().Unverified())
	}
	if record.FailedCreation {
		op.warn(fmt.Sprintf("The first rollout of %s did not finish", state.subject()), stackSetTaint.advice())
		have := set.Ledger.Inventory().Without(state.abandoned())
		record.FailedCreation = have.Succeeded() < len(have.Instances)
	}
	record.Ledger = set.Ledger
	record.save(ctx, op, state)
	op.stackSets.store(state.location(), record)
	return nil
}

func warnOfUnverified(op *operation, state *stackSetModel, pairs []rollout.Pair) {
	if len(pairs) > 0 {
		op.warn(fmt.Sprintf("Cannot verify %s of %s", counted(len(pairs), "instance"), state.subject()),
			"The set was deployed again after them, so they may be outdated, or RFS hides their overrides. The plan "+
				"redeploys those that may be outdated. With targets, it also replaces hidden overrides with those in "+
				"target_vars:\n\n"+rollout.List(pairs))
	}
}

// findStackSet refreshes a set. It returns rfs.StackSetGone only if no call identity finds the set,
// with the credentials that last did: RFS may answer 404 to the wrong one.
func findStackSet(
	ctx context.Context, op *operation, state *stackSetModel, ledger *rollout.Ledger,
) (*rollout.Set, error) {
	if err := rfs.ValidateName(state.Name.ValueString()); err != nil {
		return nil, err
	}
	set := state.set(ctx, op, ledger)
	err := set.Refresh(ctx)
	if isOutOfReach(set, err) && state.permissions() != rfs.SelfManaged {
		other := *state
		other.CallIdentity = otherCallIdentity(state.CallIdentity)
		set = other.set(ctx, op, ledger)
		if otherErr := set.Refresh(ctx); !isOutOfReach(set, otherErr) {
			err = otherErr
		}
		if err == nil {
			state.CallIdentity = other.CallIdentity
			op.warn(fmt.Sprintf("The %s needs another call_identity", state.subject()),
				fmt.Sprintf("These credentials reach it only with call_identity = %q. "+
					"Make sure that the configuration says so.", cmp.Or(set.Ref.Identity, rfs.AsSelf)))
		}
	}

	gone, projectKnown := errors.Is(err, rfs.StackSetGone), !state.ProjectID.IsNull()
	switch {
	case err == nil:
		// The id proves that it is the same set, which a delegated administrator reaches from another project.
		state.ProjectID = types.StringNull()
	case !gone || state.ID.IsNull():
		return nil, err
	}
	if err := checkProject(ctx, op, &state.ProjectID); err != nil {
		return nil, err
	}
	if gone && !projectKnown {
		return nil, errMovedAndMissing(state.ProjectID.ValueString(), op.client.Region())
	}
	return set, err
}

// isOutOfReach reports whether a refresh has failed at its first call, as it does under the wrong call identity.
func isOutOfReach(set *rollout.Set, err error) bool {
	refused := errors.Is(err, rfs.ErrNotFound) || errors.Is(err, rfs.ErrForbidden)
	return refused && set.Metadata == nil
}

func otherCallIdentity(attribute types.String) types.String {
	if callIdentity(attribute) == "" {
		return types.StringValue(string(rfs.AsDelegatedAdmin))
	}
	return types.StringNull()
}

// observeContent makes state describe the set's template and variables. before is nil after an import or a move.
func (m *stackSetModel) observeContent(set *rollout.Set, before *rollout.Ledger, importing bool) {
	model, now := m.content(), set.Ledger.Fingerprint()
	held := content.Held{Template: set.Template, TemplateSHA256: now.Template, Vars: set.Metadata.Vars}
	model.observeVariables(held.Reconcile(m.recorded()))
	model.observeTemplate(held, importing)
	m.setContent(model)
	if before == nil {
		return
	}
	// The links in state no longer stand for what RFS holds, and the next plan has to show that.
	was := before.Fingerprint()
	hadUnreadLink := was.Unread != ""
	if hadUnreadLink && was.Template != now.Template && !m.TemplateURI.IsNull() {
		m.TemplateURI = types.StringValue("")
	}
	varsMayDiffer := hadUnreadLink || !maps.Equal(was.Vars, now.Vars)
	if varsMayDiffer && !m.VarsURI.IsNull() {
		// The link stays, or ignore_changes would hand back a configuration without the file's variables.
		m.VarsURISHA256 = types.StringValue(noFileSHA256)
	}
}
