package provider

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

func (p *stackPlan) previews() bool {
	return p.planned.DetectDrift.ValueBool() || len(p.planned.guard()) > 0 || boolOr(p.planned.PreviewChanges, p.account == nil || p.previewChanges)
}

// preview plans a deployment from an execution plan. One that is not needed is planned only if resources have drifted.
func (p *stackPlan) preview(ctx context.Context, stack *deploy.Stack, live *rfs.Stack, refreshed, needed bool) error {
	preview, err := stack.Preview(ctx, live, p.content, !refreshed)
	switch {
	// During an apply, going on without the preview could deploy what the plan did not show.
	case errors.Is(err, deploy.ErrChanged), err != nil && !refreshed && !errors.Is(err, deploy.ErrNoPreview), errors.Is(err, context.Canceled):
		return err
	case err != nil && needed:
		return p.blindDeployment(sentence(err))
	case err != nil:
		return p.skipDrift(err)
	case !needed && !preview.Drifted():
		tidy(ctx, p.operation, stack)
		return nil
	}
	if err := p.planned.guard().Check(preview); err != nil {
		return err
	}

	detail := preview.Changes.String()
	if !needed {
		detail += "\n\nIts resources were changed outside RFS, and this puts them back."
	}
	if !refreshed && preview.Fresh {
		// A provider is not shown the saved plan, so only Terraform can compare the two, and it blames the provider.
		p.warn("A preview was made without a refresh, or during the apply", "Should Terraform report an \"inconsistent final plan\" "+
			"for a stack, then this preview differs from the reviewed one, and the stack was not deployed: make a new plan.")
	}
	p.warn(fmt.Sprintf("Inside %s: %s", p.planned.subject(), preview.Changes.Summary()), strings.TrimLeft(detail, "\n"))
	p.stacks.previews.store(live.ID, preview)
	return p.deployment(preview)
}

// skipDrift plans no deployment of an unchanged stack that could not be checked for drift, and says why.
func (p *stackPlan) skipDrift(reason error) error {
	p.warn(fmt.Sprintf("Cannot check %s for drift", p.planned.subject()), sentence(reason))
	return nil
}

// blindDeployment plans a deployment for which there is no preview, and says why.
func (p *stackPlan) blindDeployment(reason string) error {
	if p.previews() {
		if len(p.planned.guard()) > 0 {
			reason += "\n\nprotected_resources will be checked during the apply, which deploys nothing without a preview."
		}
		p.warn(fmt.Sprintf("No preview inside %s", p.planned.subject()), "The stack may be redeployed, and this plan cannot show what that changes.\n\n"+reason)
	}
	return p.deployment(nil)
}

var changeType = types.ObjectType{AttrTypes: map[string]attr.Type{
	"address":    types.StringType,
	"action":     types.StringType,
	"attributes": types.ListType{ElemType: types.StringType},
}}

// changesValue is null without a preview, since an empty list would say that nothing changed.
func changesValue(changes deploy.Changes) types.List {
	if changes == nil {
		return types.ListNull(changeType)
	}
	elements := make([]attr.Value, len(changes))
	for i, change := range changes {
		elements[i] = types.ObjectValueMust(changeType.AttrTypes, map[string]attr.Value{
			"address":    types.StringValue(change.Address),
			"action":     types.StringValue(string(change.Action)),
			"attributes": stringList(change.Attributes),
		})
	}
	return types.ListValueMust(changeType, elements)
}

// reviewedChanges is nil if the plan showed no preview.
func reviewedChanges(planned types.List) deploy.Changes {
	if planned.IsUnknown() || planned.IsNull() {
		return nil
	}
	changes := deploy.Changes{}
	for _, change := range toCty(planned).AsValueSlice() {
		changes = append(changes, deploy.ResourceChange{
			Address: change.GetAttr("address").AsString(),
			Action:  deploy.Action(change.GetAttr("action").AsString()),
		})
	}
	return changes
}
