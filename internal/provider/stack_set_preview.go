package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rollout"
)

// maxInstancesListed bounds the instances that one element of changes names, since Terraform is slow over long lists.
const maxInstancesListed = 20

var setChangeType = types.ObjectType{AttrTypes: merged(changeType.AttrTypes, map[string]attr.Type{
	"instances":      types.ListType{ElemType: types.StringType},
	"instance_count": types.Int64Type,
})}

func setPreviewAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"preview_changes": schema.BoolAttribute{
			Optional: true,
			MarkdownDescription: "With `false`, an apply also redeploys or deletes the instances for which its plan " +
				"has no preview, and may delete any of their resources. Defaults to the provider's setting.",
		},
		"preview_values":      previewValuesAttribute(),
		"protected_resources": protectedResourcesAttribute("no rollout or deletion may delete, or change in any way"),
		"may_destroy": schema.BoolAttribute{
			Computed: true,
			MarkdownDescription: "`true` if the preview deletes an instance, or deletes or changes a resource in " +
				"one. It is null if the apply may do no more than add, and Terraform stops an apply that would. " +
				"It is unknown in a forecast, and where `preview_changes = false` waives a missing preview.",
		},
		"changes": schema.ListNestedAttribute{
			Computed: true,
			MarkdownDescription: "What the plan does inside the set's stacks, as far as the old and the new template " +
				"tell. An `update` may turn out to be a replacement. State keeps it only until the next plan.",
			NestedObject: schema.NestedAttributeObject{Attributes: setChangeAttributes()},
		},
	}
}

func setChangeAttributes() map[string]schema.Attribute {
	instances := fmt.Sprintf("The first %d instances that it concerns, as `region/domain_id`.", maxInstancesListed)
	return merged(changeAttributes(), map[string]schema.Attribute{
		"instances": schema.ListAttribute{
			Computed: true, ElementType: types.StringType, MarkdownDescription: instances,
		},
		"instance_count": schema.Int64Attribute{Computed: true, MarkdownDescription: "How many instances it concerns."},
	})
}

// previewRollout shows what operations do inside the stacks.
func previewRollout(
	ctx context.Context, op *operation, subject string, set *rollout.Set, request rollout.Request,
	operations []rollout.Operation, options deploy.RolloutOptions,
) (deploy.RolloutPreview, error) {
	preview, err := deploy.PreviewRollout(ctx, set, request, operations, options)
	if err != nil {
		return preview, err
	}
	if len(preview.Unpreviewed) > 0 {
		op.warn(fmt.Sprintf("No preview inside %s of %s", counted(len(preview.Unpreviewed), "instance"), subject),
			"It is not known what these run, or will run. They may have failed, or been deployed by someone else, "+
				"or a link may be unreadable:\n\n"+rollout.List(preview.Unpreviewed))
	}
	if len(preview.Refused) > 0 {
		op.warn("The apply cannot roll out "+subject, fmt.Sprintf("It stops rather than redeploy %s without a "+
			"preview. %s.", counted(len(preview.Refused), "instance"), rollout.UnpreviewedAdvice))
	}
	text := preview.String()
	switch {
	case text == "":
	case request.Forecast != nil:
		op.warn("Forecast for "+subject,
			text+"\n\nSome of its values are not known until apply, which may do less than this.")
	default:
		op.warn("Inside "+subject, text)
	}
	return preview, nil
}

// planWithoutPreview says what is unknown, and what becomes of the rollout.
func (m *stackSetModel) planWithoutPreview(op *operation, request rollout.Request, unknown string) {
	outcome := "If it turns out to delete an instance, or to delete or change a resource, " +
		`Terraform stops with "inconsistent final plan" before anything is deployed. In that case, make a new plan.`
	if request.Waived {
		m.MayDestroy = types.BoolUnknown()
		outcome = "Since preview_changes is false, it may delete or replace any resource."
	}
	op.warn("No preview inside "+m.subject(),
		unknown+" is not known until apply, so this plan cannot show what the rollout does. "+outcome)
}

// planPreview leaves changes unknown unless they are known for every instance.
func (m *stackSetModel) planPreview(
	preview deploy.RolloutPreview, operations []rollout.Operation, request rollout.Request,
) {
	isForecast := request.Forecast != nil
	deletesInstances := slices.ContainsFunc(operations, hasAction(rfs.DeleteInstances))
	switch {
	case len(preview.Refused) > 0: // The apply may come to know these instances, and must then only add.
	case isForecast, request.Waived && len(preview.Unpreviewed) > 0:
		m.MayDestroy = types.BoolUnknown()
	case deletesInstances, preview.MayDestroy():
		m.MayDestroy = types.BoolValue(true)
	}
	if isForecast || len(preview.Unpreviewed) > 0 {
		return
	}
	var elements []attr.Value
	for _, group := range preview.Groups {
		addresses := make([]string, min(len(group.Pairs), maxInstancesListed))
		for i := range addresses {
			addresses[i] = group.Pairs[i].String()
		}
		for _, change := range group.Changes {
			values := merged(changeValues(change), map[string]attr.Value{
				"instances": stringList(addresses), "instance_count": types.Int64Value(int64(len(group.Pairs))),
			})
			elements = append(elements, types.ObjectValueMust(setChangeType.AttrTypes, values))
		}
	}
	m.Changes = types.ListValueMust(setChangeType, elements)
}

// forecast is what is known of the set's content. While it is unknown what a target overrides, so is every variable.
func (m *stackSetModel) forecast(wanted *content.Content) *rollout.Deployed {
	forecast := &rollout.Deployed{
		Template: wanted.Template, Values: wanted.Values, Partial: !wanted.AllVariablesNamed(),
	}
	overridesNamed := toCty(m.TargetVars).IsKnown() && len(m.overrides()) == len(attributesOf(m.TargetVars))
	if !overridesNamed {
		forecast.Values, forecast.Partial = nil, true
	}
	return forecast
}

// planSetChanges plans the changes of a rollout whose instances are known. They stay unknown while values are.
func planSetChanges(
	ctx context.Context, op *operation, step *change[stackSetModel], intent *stackSetIntent, ledger *rollout.Ledger,
	operations []rollout.Operation,
) error {
	planned := step.planned
	protection := deploy.Protection(knownStrings(planned.ProtectedResources))
	if err := protection.CheckNamed(intent.content); err != nil {
		return attributeError("protected_resources", err)
	}
	var unknown string
	switch {
	case intent.valuesKnown && len(operations) == 0:
		planned.Changes = types.ListNull(setChangeType)
		return protection.CheckKeys(intent.request)
	case !intent.valuesKnown && intent.request.Forecast == nil:
		unknown = "Its template"
	case op.client == nil && ledger != nil:
		unknown = "A setting of the provider"
	case planned.PreviewValues.IsUnknown():
		unknown = "Its preview_values"
	}
	if unknown != "" {
		planned.planWithoutPreview(op, intent.request, unknown)
		return nil
	}
	if err := lintRollout(op, planned.subject(), intent.content, step.config); err != nil {
		return err
	}
	owner := planned
	if step.prior != nil {
		owner = step.prior
	}
	options := deploy.RolloutOptions{Protection: protection, ShowValues: op.showsValues(planned.PreviewValues)}
	set := owner.set(ctx, op, ledger)
	preview, err := previewRollout(ctx, op, planned.subject(), set, intent.request, operations, options)
	if ledger != nil {
		op.refusedInstances.store(owner.ID.ValueString(), preview.Refused)
	}
	planned.planPreview(preview, operations, intent.request)
	if err != nil || !intent.valuesKnown {
		return err
	}
	return protection.CheckKeys(intent.request)
}

// lintRollout checks the template, and the values of each target.
func lintRollout(op *operation, subject string, wanted *content.Content, config *stackSetModel) error {
	if wanted.Template == nil {
		return nil
	}
	warnings, err := wanted.Template.Lint()
	if len(warnings) > 0 {
		op.warn("RFS may refuse the template of "+subject, warnings.Error())
	}
	if err != nil {
		return err
	}
	var failures []string
	overrides := config.overrides()
	for _, target := range sortedKeys(config.Targets.Elements()) {
		if err := wanted.ValidateWith(overrides[target]); err != nil {
			failures = append(failures, fmt.Sprintf("for the target %q, %v", target, err))
		}
	}
	if len(failures) > 0 {
		return errors.New(strings.Join(failures, "\n"))
	}
	return nil
}

// previewSetDeletion shows the resources that go with a set, and refuses to delete a protected one.
func previewSetDeletion(ctx context.Context, op *operation, record *stackSetRecord) error {
	if op.account == nil || record.Ledger == nil || record.Ref.ID == "" {
		return nil
	}
	set := &rollout.Set{Client: op.clientFor(record.Region), Ref: record.Ref, Ledger: record.Ledger}
	request := rollout.Request{Abandoned: pairsOf(record.Abandoned)}
	deletions := rollout.Deletions(record.Ledger.Inventory(), request.Goal(record.Ledger.Fingerprint()))
	options := deploy.RolloutOptions{Protection: record.Protection}
	_, err := previewRollout(ctx, op, record.Subject, set, request, deletions, options)
	return err
}
