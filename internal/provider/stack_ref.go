package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// stackRefModel is embedded by whatever belongs to a stack.
type stackRefModel struct {
	StackName types.String `tfsdk:"stack_name"`
	StackID   types.String `tfsdk:"stack_id"`
}

func (m *stackRefModel) stackRef() rfs.Ref {
	return rfs.Ref{Name: m.StackName.ValueString(), ID: m.StackID.ValueString()}
}

func stackRefAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"stack_name": schema.StringAttribute{
			Required: true, Validators: validName, MarkdownDescription: "The stack's name.",
		},
		"stack_id": stackIDAttribute(),
	}
}

func stackIDAttribute() schema.StringAttribute {
	return schema.StringAttribute{
		Optional: true, Computed: true, Validators: validID,
		MarkdownDescription: "The stack's id. If it is given, another stack of the same name is an error.",
	}
}

// openStack finds the stack that is named, once it has settled, and learns which of its values are secret.
func (m *stackRefModel) openStack(ctx context.Context, op *operation) (*deploy.Stack, *deploy.Snapshot, error) {
	stack := op.stack(ctx, m.stackRef())
	snapshot, err := stack.InspectSettled(ctx)
	if err != nil {
		return nil, nil, err
	}
	stack.Ref, m.StackID = snapshot.Ref, types.StringValue(snapshot.ID)
	return stack, snapshot, nil
}
