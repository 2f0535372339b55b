package provider

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rollout"
)

var stackSetResource = &resourceType[stackSetModel]{
	name: "stack_set", noun: "stack set",
	gone:     rfs.StackSetGone,
	schema:   stackSetSchema,
	identity: []string{"name"},
	scope:    []string{"call_identity"},
	validate: validateStackSet,
	plan:     planStackSet,
	create:   createStackSet,
	read:     readStackSet,
	update:   updateStackSet,
	delete:   deleteStackSet,
	moves:    map[string]func(officialState, *stackSetModel){"huaweicloud_rfs_stack_set": moveStackSet},
	list:     listStackSets,
}

var stackSetTaint = taint{name: "stack_set", noun: "stack set"}

// createStackSet calls CreateStackSet, then CreateStackInstance.
func createStackSet(ctx context.Context, op *operation, step *change[stackSetModel]) error {
	state := step.planned
	intent, operations, err := confirmPlan(ctx, op, step, nil)
	if err != nil {
		return err
	}
	if err := checkProject(ctx, op, &state.ProjectID); err != nil {
		return err
	}
	set := state.set(ctx, op, nil)
	if err := set.Create(ctx, state.permissions(), state.settings(), *intent.request.Source); err != nil {
		return intent.request.Redactor.Error(err)
	}
	state.ID = types.StringValue(set.Ref.ID)

	err = set.RollOut(ctx, intent.request, operations)
	if set.Metadata != nil {
		state.CreatedAt = timeOrNull(set.Metadata.CreatedAt)
	}
	state.observeRollout(intent.content, set.Ledger, err)
	record := stackSetRecord{Ledger: set.Ledger, FailedCreation: err != nil}
	record.save(ctx, op, state)
	if err != nil {
		return fmt.Errorf("%w\n\n%s", err, stackSetTaint.advice())
	}
	return nil
}

// updateStackSet calls UpdateStackSet for settings, then the operations of the rollout.
func updateStackSet(ctx context.Context, op *operation, step *change[stackSetModel]) error {
	var record stackSetRecord
	if _, err := op.getPrivate(ctx, recordKey, &record); err != nil {
		return err
	}
	config, found := op.stackSetConfigs.load(step.prior.ID.ValueString())
	if !found {
		return errors.New("nothing was changed, because Terraform has not planned the stack set in this run")
	}
	step.config = config
	intent, operations, err := confirmPlan(ctx, op, step, record.Ledger)
	if err != nil {
		return err
	}
	intent.request.Refused, _ = op.refusedInstances.load(step.prior.ID.ValueString())
	state := step.planned
	set := state.set(ctx, op, record.Ledger)
	if state.settings() != step.prior.settings() {
		if err := set.Configure(ctx, state.settings()); err != nil {
			return err
		}
	}
	if len(operations) > 0 {
		err = set.RollOut(ctx, intent.request, operations)
	}

	// Whatever became of the rollout, the instances attribute says what is left to do.
	state.observeRollout(intent.content, set.Ledger, err)
	if !set.Ledger.Fingerprint().Equal(intent.request.Source.Fingerprint) {
		state.describeHeldContent(step.prior, set, record.Ledger)
	}
	*step.prior = *state
	record = stackSetRecord{Ledger: set.Ledger}
	record.save(ctx, op, state)
	return err
}

// describeHeldContent corrects the planned content after a rollout that did not leave the set with it.
// Interim variables are one instance's, and stay out of state: ignore_changes would give them to all.
func (m *stackSetModel) describeHeldContent(prior *stackSetModel, set *rollout.Set, before *rollout.Ledger) {
	held, interim := set.Ledger.Fingerprint(), set.Ledger.Interim()
	hasNewTemplate := held.Template != before.Fingerprint().Template
	if interim && hasNewTemplate {
		return
	}
	m.setContent(prior.content())
	m.VarsURISHA256 = prior.VarsURISHA256
	if !interim && !held.Equal(before.Fingerprint()) {
		m.observeContent(set, before, false)
	}
}

// confirmPlan reads the configuration once more, and refuses if the outcome is not the planned one.
func confirmPlan(
	ctx context.Context, op *operation, step *change[stackSetModel], ledger *rollout.Ledger,
) (intent *stackSetIntent, operations []rollout.Operation, err error) {
	if intent, err = step.config.intent(ctx, op, step.prior, ledger); err != nil {
		return nil, nil, err
	}
	plan, err := intent.plan(step.prior, ledger)
	if err == nil && !plan.instances.Equal(step.planned.Instances) {
		err = errors.New("a file, a link or the organization has changed since the plan; make a new plan")
	}
	return intent, plan.operations, err
}

// observeRollout completes what was planned. After a success the instances stay as planned, even if
// someone else has changed the set meanwhile: the ledger has that, and the next refresh shows it.
func (m *stackSetModel) observeRollout(wanted *content.Content, ledger *rollout.Ledger, failure error) {
	m.TemplateSHA256 = knownOr(m.TemplateSHA256, stringOrNull(wanted.TemplateSHA256()))
	m.VarsURISHA256 = knownOr(m.VarsURISHA256, stringOrNull(wanted.VarsURISHA256))
	m.Changes = knownOr(m.Changes, types.ListNull(setChangeType))
	m.MayDestroy = knownOr(m.MayDestroy, types.BoolNull())
	actual := m.shownInstances(ledger)
	if failure != nil {
		m.Instances = actual
		return
	}
	instances, shown := m.Instances.Elements(), knownEntries(actual)
	for address, revision := range instances {
		if revision.IsUnknown() {
			instances[address] = types.StringValue(shown[address])
		}
	}
	m.Instances = types.MapValueMust(types.StringType, instances)
}

// deleteStackSet calls DeleteStackInstance, then DeleteStackSet.
func deleteStackSet(ctx context.Context, op *operation, state *stackSetModel) error {
	var record stackSetRecord
	hasRecord, err := op.getPrivate(ctx, recordKey, &record)
	if err != nil {
		return err
	}
	tainted := !hasRecord
	set, err := findStackSet(ctx, op, state, record.Ledger)
	if err != nil {
		return err
	}
	if record.Ledger != nil {
		set.Ledger = record.Ledger // The instances that the plan counted, and no others.
	} else if set.Busy {
		if err := set.Settle(ctx); err != nil {
			return err
		}
	}

	have := set.Ledger.Inventory().Without(state.abandoned())
	if succeeded := have.Succeeded(); tainted && succeeded > 0 {
		return stackSetTaint.refusal(fmt.Errorf("it has %s that succeeded, which a replacement would destroy",
			counted(succeeded, "instance")))
	}
	if err := checkUnprotected(state.EnableDeletionProtection.ValueBool(), len(have.Instances)); err != nil {
		return err
	}
	if protection := knownStrings(state.ProtectedResources); tainted && len(protection) > 0 {
		// A plan without a refresh has not seen the tainted set, so its protected resources are checked here.
		record = stackSetRecord{Ledger: set.Ledger}
		record.save(ctx, op, state)
		if err := previewSetDeletion(ctx, op, &record); err != nil {
			return err
		}
	}
	if len(have.Instances) > 0 {
		_ = set.ReadTemplate(ctx) // It says which values are secret. Without it, all are hidden.
	}
	left, err := set.Destroy(ctx, rollout.Request{
		Abandoned:   state.abandoned(),
		Preferences: state.preferences(ctx, op),
		Redactor:    content.NewRedactor(set.Template, append(state.givenVars(), set.Metadata.Vars)...),
	})
	if len(left) > 0 {
		op.warn(fmt.Sprintf("The %s stays in RFS", state.subject()),
			"Its other instances are deleted, and Terraform has forgotten it. RFS cannot delete it, and its "+
				"name stays taken, while it has these abandoned instances:\n\n"+rollout.List(left))
	}
	return err
}

func moveStackSet(old officialState, state *stackSetModel) {
	state.ID, state.Name = old.text("stack_set_id"), old.text("stack_set_name")
	state.CallIdentity = old.text("call_identity")
	state.PermissionModel, state.EnableDeletionProtection = old.text("permission_model"), types.BoolValue(false)
	// The refresh fills in the settings, and reads the agency in the form that it has here.
	state.AdministrationAgency = old.text("administration_agency_urn")
	model := state.content()
	model.moveContent(old)
	state.setContent(model)
}

func listStackSets(ctx context.Context, op *operation, scope *stackSetModel) iter.Seq2[string, error] {
	sets := op.client.StackSets(ctx, callIdentity(scope.CallIdentity))
	return namesOf(sets, func(set rfs.StackSetSummary) string { return set.Name })
}
