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

// shownInstances is how many instances a warning names. The plan's instances attribute shows them all.
const shownInstances = 10

var errProtected = errors.New("enable_deletion_protection is on")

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
		return planStackSetDeletion(op, &record, "Destroying")
	case step.prior == nil:
		// A record makes this the second half of a replacement. Terraform hides that of a tainted set, but has just refreshed it.
		if !hasRecord && op.account != nil {
			record, _ = op.stackSets.load(step.planned.location())
		}
		return planStackSetCreation(ctx, op, step, &record)
	case !step.planned.PermissionModel.Equal(step.prior.PermissionModel):
		step.replaceFor.Append(path.Root("permission_model"))
	}
	if step.replacing() {
		return planStackSetDeletion(op, &record, "Replacing") // Terraform asks again, as for a creation.
	}
	if record.Ledger == nil {
		return errors.New("its state was moved and has not been refreshed since; plan without -refresh=false")
	}
	return planRollout(ctx, op, step, record.Ledger)
}

// planStackSetCreation plans a set that takes the place of the one in replaced, which may be empty.
func planStackSetCreation(ctx context.Context, op *operation, step *change[stackSetModel], replaced *stackSetRecord) error {
	if err := planStackSetDeletion(op, replaced, "Replacing"); err != nil {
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
	step.planned.TemplateSHA256 = types.StringUnknown()
	if intent.content.TemplateSHA256() != "" || intent.request.Source != nil {
		step.planned.TemplateSHA256 = stringOrNull(intent.content.TemplateSHA256())
	}
	step.planned.TemplateSHA256 = configuredOr(step.config.TemplateSHA256, step.planned.TemplateSHA256)

	source := intent.request.Source
	changesContent := ledger == nil || source == nil || !ledger.Content().Equal(source.Content)
	if changesContent && source != nil && op.client != nil {
		if err := checkNewContent(ctx, op, step.prior, intent.content); err != nil {
			return err
		}
	}
	if step.prior != nil {
		if changesContent && len(ledger.Inventory().Instances) == 0 {
			op.warn(fmt.Sprintf("The empty %s is replaced", step.planned.subject()), sentence(rollout.ErrNoInstance)+". Only its id and its history are lost.")
			// What has changed may be in no attribute, as with a file behind a link.
			step.planned.ID = types.StringUnknown()
			step.replaceFor.Append(path.Root("id"))
			return nil
		}
		step.planned.keepSpellings(ctx, op, step.prior, intent.content)
	}
	return planInstances(op, step, intent, ledger)
}

// keepSpellings plans no change for a link that is only signed anew, or for JSON that is only spelt differently.
func (m *stackSetModel) keepSpellings(ctx context.Context, op *operation, prior *stackSetModel, wanted *content.Content) {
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

// checkNewContent also refuses to drop a sensitive variable that state does not show, as after an import.
func checkNewContent(ctx context.Context, op *operation, prior *stackSetModel, wanted *content.Content) error {
	if prior != nil {
		set, err := op.client.StackSet(ctx, prior.ref())
		if err != nil {
			return err
		}
		if dropped := wanted.Dropped(prior.recorded(), set.Vars); dropped != "" {
			return attributeError(content.InputVars, fmt.Errorf("the stack set holds a value for the sensitive variable %s, "+
				"which a rollout would drop without the plan showing it. Give the value, or null to drop it on purpose", dropped))
		}
	}
	return checkDeployable(ctx, op, wanted)
}

// planInstances shows each instance that is added, redeployed or deleted.
func planInstances(op *operation, step *change[stackSetModel], intent *stackSetIntent, ledger *rollout.Ledger) error {
	planned := step.planned
	if !intent.placesKnown {
		planned.Instances = types.MapUnknown(types.StringType)
		if step.prior != nil && len(step.prior.Instances.Elements()) > 0 {
			op.warn(fmt.Sprintf("The targets of %s are not known until apply", planned.subject()),
				"This plan cannot show which instances are deleted. With enable_deletion_protection, the apply deletes none.")
		}
		return nil
	}

	instances, operations, err := intent.outcome(step.prior, ledger)
	if err != nil {
		return err
	}
	planned.Instances = instances
	var deleted, prepared []rollout.Pair
	for _, operation := range operations {
		if operation.Action == rfs.DeleteInstances {
			deleted = append(deleted, operation.Pairs()...)
		} else if operation.Preparatory && intent.valuesKnown {
			prepared = append(prepared, operation.Pairs()...)
		}
	}
	if len(prepared) > 0 {
		op.warn(fmt.Sprintf("The rollout of %s takes a step in between", planned.subject()),
			"RFS records a template, a variable or the end of an override only by deploying an instance. "+
				"So these are first deployed with a mixture of the old and the new configuration:\n\n"+rollout.List(slices.Compact(prepared), shownInstances))
	}
	if len(deleted) == 0 {
		return nil
	}
	if planned.EnableDeletionProtection.ValueBool() {
		return fmt.Errorf("%w, and targets no longer selects %s:\n\n%s", errProtected, counted(len(deleted), "instance"), rollout.List(deleted, shownInstances))
	}
	op.warn(fmt.Sprintf("Updating %s deletes %s", planned.subject(), counted(len(deleted), "instance")),
		"No target selects them, so their stacks and all resources in those are destroyed:\n\n"+rollout.List(deleted, shownInstances))
	return nil
}

func planStackSetDeletion(op *operation, record *stackSetRecord, verb string) error {
	count := len(record.inventory().Instances)
	if count > 0 && !record.Protected {
		op.warn(fmt.Sprintf("%s %s deletes %s", verb, record.Subject, counted(count, "instance")), "Their stacks and all resources in those are destroyed.")
	}
	return checkUnprotected(record.Protected, count)
}

func checkUnprotected(protected bool, instances int) error {
	if protected && instances > 0 {
		return fmt.Errorf("%w, and deleting the stack set would delete %s; apply enable_deletion_protection = false first", errProtected, counted(instances, "instance"))
	}
	return nil
}
