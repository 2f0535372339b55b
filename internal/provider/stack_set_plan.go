package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rollout"
)

// shownInstances is how many instances a warning names. The plan's instances attribute shows them all.
const shownInstances = 10

var errProtected = errors.New("enable_deletion_protection is on")

// planStackSet works from the ledger in private state, and asks the service only for what the configuration points to.
func planStackSet(ctx context.Context, op *operation, step *change[stackSetModel]) error {
	var record stackSetRecord
	hasRecord := op.recall(ctx, &record)
	if step.planned == nil {
		// Delete takes a missing record to mean a taint.
		record.save(ctx, op, step.prior)
		return planStackSetDeletion(op, &record, "Destroying")
	}
	switch {
	case step.prior == nil && hasRecord:
		// This is the second half of a replacement, of which Terraform shows the errors but no warning.
		if err := checkUnprotected(record.Protected, len(record.inventory().Instances)); err != nil {
			return err
		}
		record = stackSetRecord{}
	case step.prior == nil:
	case step.replacing() || !step.planned.PermissionModel.Equal(step.prior.PermissionModel):
		step.replaceFor.Append(path.Root("permission_model"))
		return planStackSetDeletion(op, &record, "Replacing") // Terraform asks again, as for a creation.
	case record.Ledger == nil:
		return errors.New("its state was moved and has not been refreshed since; plan without -refresh=false")
	}

	intent, err := step.config.intent(ctx, op, step.prior, record.Ledger)
	if err != nil {
		return err
	}
	for _, unread := range intent.unread {
		op.warnUnread(unread.Input, step.planned.subject(), unread.Err)
	}
	step.planned.TemplateSHA256 = types.StringUnknown()
	if intent.content.Template != nil || intent.request.Source != nil {
		step.planned.TemplateSHA256 = stringOrNull(intent.content.TemplateSHA256())
	}

	have := record.inventory()
	changesContent := intent.request.Source == nil || !have.Content.Equal(intent.request.Source.Content)
	if step.prior != nil && changesContent && len(have.Instances) == 0 {
		op.warn(fmt.Sprintf("The empty %s is replaced", step.planned.subject()), sentence(rollout.ErrNoInstance)+". Only its id and its history are lost.")
		step.planned.TemplateSHA256 = types.StringUnknown()
		step.replaceFor.Append(path.Root("template_sha256"))
		return nil
	}
	if changesContent && intent.request.Source != nil && op.client != nil {
		if err := checkNewContent(ctx, op, step.prior, intent.content); err != nil {
			return err
		}
	}
	if step.prior != nil {
		step.planned.keepSpellings(ctx, op, step.prior, intent.content)
	}
	return planInstances(op, step, intent, record.Ledger)
}

// keepSpellings plans no change for a link that is only signed anew, or for JSON that is only spelt differently.
func (m *stackSetModel) keepSpellings(ctx context.Context, op *operation, prior *stackSetModel, content *deploy.Content) {
	planned := m.content()
	planned.keepLinks(prior.content())
	planned.keepJSON(&prior.templateModel, content)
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
func checkNewContent(ctx context.Context, op *operation, prior *stackSetModel, content *deploy.Content) error {
	if prior != nil {
		set, err := op.client.StackSet(ctx, prior.ref())
		if err != nil {
			return err
		}
		if dropped := content.Dropped(prior.content().recorded(contentRecord{}), set.Vars, false); dropped != "" {
			return attributeError(deploy.InputVars, fmt.Errorf("the stack set holds a value for the sensitive variable %s, "+
				"which a rollout would drop without the plan showing it. Give the value, or null to drop it on purpose", dropped))
		}
	}
	return content.CheckDeployable(op.artifactBucket)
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
