package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rollout"
)

var errDeletionProtected = errors.New("enable_deletion_protection is on")

// planStackSet works from the ledger in private state. Unless the content changes, it asks the service
// only for what the configuration points to.
func planStackSet(ctx context.Context, op *operation, step *change[stackSetModel]) error {
	var record stackSetRecord
	hasRecord, err := op.getPrivate(ctx, recordKey, &record)
	if err != nil {
		return err
	}
	switch {
	case step.planned == nil:
		// Delete takes a missing record to mean a taint.
		record.save(ctx, op, step.prior)
		return planStackSetDeletion(ctx, op, &record, "Destroying")
	case step.prior == nil:
		// With a record, this is the second half of a replacement.
		// Terraform withholds the record of a tainted set, but has just refreshed that set.
		if !hasRecord && op.account != nil {
			record, _ = op.stackSets.load(step.planned.location())
		}
		return planStackSetCreation(ctx, op, step, &record)
	case !step.planned.PermissionModel.Equal(step.prior.PermissionModel):
		step.replaceFor.Append(path.Root("permission_model"))
	}
	if step.replacing() {
		record.Ref, record.Region = step.prior.ref(), step.prior.Region.ValueString()
		record.addProtection(step.planned)
		return planStackSetDeletion(ctx, op, &record, "Replacing") // Terraform asks again, as for a creation.
	}
	if record.Ledger == nil {
		return errors.New("its state was moved and has not been refreshed since; plan without -refresh=false")
	}
	if op.account != nil {
		op.stackSetConfigs.store(step.prior.ID.ValueString(), step.config)
	}
	return planRollout(ctx, op, step, record.Ledger)
}

// planStackSetCreation plans a set that takes the place of the one in replaced, which may be empty.
func planStackSetCreation(
	ctx context.Context, op *operation, step *change[stackSetModel], replaced *stackSetRecord,
) error {
	if replaced.Location == step.planned.location() {
		return fmt.Errorf("it cannot be replaced under its name, since RFS keeps a set that has abandoned instances, "+
			"such as %s; give the new set another name", replaced.Abandoned[0])
	}
	if replaced.Subject == step.planned.subject() {
		replaced.addProtection(step.planned)
	}
	if err := planStackSetDeletion(ctx, op, replaced, "Replacing"); err != nil {
		return err
	}
	if err := planRollout(ctx, op, step, nil); err != nil {
		return err
	}
	// With the digests that they had, instances that are deleted and made again would be hidden as unchanged.
	if instances := step.planned.Instances.Elements(); len(instances) > 0 {
		for pair := range replaced.inventory().Instances {
			if instances[pair.String()] != nil {
				instances[pair.String()] = types.StringUnknown()
			}
		}
		step.planned.Instances = types.MapValueMust(types.StringType, instances)
	}
	return nil
}

// planRollout plans the content and the instances. ledger is nil for a creation.
func planRollout(ctx context.Context, op *operation, step *change[stackSetModel], ledger *rollout.Ledger) error {
	intent, err := step.config.intent(ctx, op, step.prior, ledger)
	if err != nil {
		return err
	}
	for _, unread := range intent.unread {
		op.warnUnread(unread.Input, step.planned.subject(), unread.Err)
	}
	showWarnings(op, intent.content.Warnings, step.planned.subject())
	warnOfOverriddenPaths(op, step.config, intent.content)

	source := intent.request.Source
	changesContent := ledger == nil || source == nil || !ledger.Fingerprint().Equal(source.Fingerprint)
	step.planned.planHashes(step.config, step.prior, intent, changesContent)
	if changesContent && source != nil && op.client != nil {
		if err := checkNewContent(ctx, op, step.prior, intent); err != nil {
			return err
		}
	}
	if step.prior != nil {
		if changesContent && len(ledger.Inventory().Instances) == 0 {
			op.warn(fmt.Sprintf("The empty %s is replaced", step.planned.subject()),
				sentence(rollout.ErrNoInstance)+". Only its id and its history are lost.")
			// What has changed may be in no attribute, as with a file behind a link.
			step.planned.ID = types.StringUnknown()
			step.replaceFor.Append(path.Root("id"))
			return nil
		}
		step.planned.keepSpellings(ctx, op, step.prior, intent.content)
	}
	return planInstances(ctx, op, step, intent, ledger)
}

// planHashes holds the apply to the files that the plan has read. After a forecast, nothing else does.
func (m *stackSetModel) planHashes(config, prior *stackSetModel, intent *stackSetIntent, changesContent bool) {
	wanted := intent.content
	templateHash, fileHash := plannedSHA256(wanted), types.StringUnknown()
	if !changesContent && wanted.Template == nil {
		templateHash = prior.TemplateSHA256
	}
	hasFileValues := wanted.VarsURISHA256 != ""
	heldValuesStandIn := hasFileValues && slices.ContainsFunc(intent.unread, isVarsURI)
	keepsLinkAndContent := !changesContent && keptLink(prior.VarsURI, config.VarsURI).Equal(prior.VarsURI)
	// State that has a link without a hash gets one with its next content, and must not plan a change for it.
	keepsHash := keepsLinkAndContent && (!hasFileValues || prior.VarsURISHA256.IsNull())
	switch {
	case config.VarsURI.IsNull():
		fileHash = types.StringNull()
	case heldValuesStandIn, keepsHash:
		fileHash = prior.VarsURISHA256
	case hasFileValues:
		fileHash = types.StringValue(wanted.VarsURISHA256)
	}
	m.TemplateSHA256 = configuredOr(config.TemplateSHA256, templateHash)
	m.VarsURISHA256 = configuredOr(config.VarsURISHA256, fileHash)
}

// keepSpellings plans no change for a link that is only signed anew, or for JSON that is only spelt differently.
func (m *stackSetModel) keepSpellings(
	ctx context.Context, op *operation, prior *stackSetModel, wanted *content.Content,
) {
	planned := m.content()
	planned.keepLinks(prior.content())
	planned.keepSpelling(&prior.templateModel, wanted)
	m.setContent(planned)

	// Each target stands alone, since others may become known between the plan and the apply.
	before, targets := prior.targets(ctx, op), m.Targets.Elements()
	for name, target := range m.targets(ctx, op) {
		link := keptLink(before[name].DomainIDsURI, target.DomainIDsURI)
		if object, ok := targets[name].(types.Object); ok && !link.Equal(target.DomainIDsURI) {
			attributes := object.Attributes()
			attributes["domain_ids_uri"] = link
			targets[name] = types.ObjectValueMust(object.AttributeTypes(ctx), attributes)
		}
	}
	if len(targets) > 0 {
		m.Targets = types.MapValueMust(m.Targets.ElementType(ctx), targets)
	}
}

// checkNewContent checks that the content can be sent, and that it drops no sensitive variable which state does not
// show, as after an import.
func checkNewContent(ctx context.Context, op *operation, prior *stackSetModel, intent *stackSetIntent) error {
	if prior != nil {
		set, err := op.client.StackSet(ctx, prior.ref())
		if err != nil {
			return err
		}
		if dropped := intent.content.Dropped(prior.recorded(), set.Vars); dropped != "" {
			return attributeError(content.InputVars, fmt.Errorf("the stack set holds a value for the sensitive "+
				"variable %s, which a rollout would drop without the plan showing it. Give the value, or null to "+
				"drop it on purpose", dropped))
		}
	}
	return intent.checkSendable(ctx, op)
}

// planInstances shows each instance that is added, redeployed or deleted.
func planInstances(
	ctx context.Context, op *operation, step *change[stackSetModel], intent *stackSetIntent, ledger *rollout.Ledger,
) error {
	planned := step.planned
	planned.Changes = types.ListUnknown(setChangeType)
	// Terraform stops an apply that turns this null into true. Nothing else keeps a set whose plan had no preview
	// from deleting or replacing.
	planned.MayDestroy = types.BoolNull()
	if !intent.instancesKnown {
		planned.Instances = types.MapUnknown(types.StringType)
		if step.prior != nil && len(step.prior.Instances.Elements()) > 0 {
			planned.planWithoutPreview(op, intent.request, "What its targets select")
		}
		return nil
	}

	plan, err := intent.plan(step.prior, ledger)
	if err != nil {
		return err
	}
	planned.Instances = plan.instances
	if op.client != nil && slices.ContainsFunc(plan.operations, hasAction(rfs.DeploySet)) {
		if err := intent.checkSendable(ctx, op); err != nil {
			return err
		}
		if err := step.prior.set(ctx, op, ledger).CheckInterim(ctx, intent.request, plan.operations); err != nil {
			return err
		}
	}
	if len(plan.operations) > 0 {
		intent.warnOfEmptyWaves(op, planned.subject())
	}
	if intent.valuesKnown {
		plan.warnOfWaves(op, planned.subject())
	}
	if intent.valuesKnown && step.prior != nil {
		plan.warnOfPreparations(op, planned.subject())
		plan.warnOfInstancesLeftBehind(op, planned.subject())
		plan.warnOfUnseenOverrides(op, step.prior)
	}
	if err := planDeletions(op, planned, plan.instancesIn(hasAction(rfs.DeleteInstances))); err != nil {
		return err
	}
	return planSetChanges(ctx, op, step, intent, ledger, plan.operations)
}

func planDeletions(op *operation, planned *stackSetModel, deleted []rollout.Pair) error {
	if len(deleted) == 0 {
		return nil
	}
	if planned.EnableDeletionProtection.ValueBool() {
		return fmt.Errorf("%w, and targets no longer selects %s:\n\n%s\n\nTo leave them as they are, list them in "+
			"abandoned_instances", errDeletionProtected, counted(len(deleted), "instance"), rollout.List(deleted))
	}
	op.warn(fmt.Sprintf("Updating %s deletes %s", planned.subject(), counted(len(deleted), "instance")),
		"No target selects them, so their stacks and all resources in those are destroyed:\n\n"+rollout.List(deleted))
	return nil
}

func planStackSetDeletion(ctx context.Context, op *operation, record *stackSetRecord, verb string) error {
	count := len(record.inventory().Instances)
	if count > 0 && !record.Protected {
		op.warn(fmt.Sprintf("%s %s deletes %s", verb, record.Subject, counted(count, "instance")),
			"Their stacks and all resources in those are destroyed.")
	}
	if len(record.Abandoned) > 0 {
		op.warn(fmt.Sprintf("%s %s leaves it in RFS", verb, record.Subject),
			"RFS cannot delete a set that has instances, and this one has "+
				counted(len(record.Abandoned), "abandoned instance")+".")
	}
	if err := checkUnprotected(record.Protected, count); err != nil {
		return err
	}
	return previewSetDeletion(ctx, op, record)
}

func checkUnprotected(protected bool, instances int) error {
	if protected && instances > 0 {
		return fmt.Errorf("%w, and deleting the stack set would delete %s; "+
			"apply enable_deletion_protection = false first", errDeletionProtected, counted(instances, "instance"))
	}
	return nil
}
