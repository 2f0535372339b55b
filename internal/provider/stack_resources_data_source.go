package provider

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

type stackResourcesModel struct {
	regionModel
	waitingModel
	stackRefModel

	IncludeAttributes types.Bool           `tfsdk:"include_attributes"`
	Resources         []innerResourceModel `tfsdk:"resources"`
	ImportBlocks      string               `tfsdk:"import_blocks"`
	Unaddressed       []unaddressedModel   `tfsdk:"unaddressed"`
	// Attributes is apart from Resources, because Terraform takes minutes over thousands of sensitive paths.
	Attributes []map[string]string `tfsdk:"attributes"`
}

type innerResourceModel struct {
	Address       string       `tfsdk:"address"`
	Type          string       `tfsdk:"type"`
	Name          string       `tfsdk:"name"`
	Index         types.String `tfsdk:"index"`
	PhysicalID    types.String `tfsdk:"physical_id"`
	PhysicalName  types.String `tfsdk:"physical_name"`
	Status        string       `tfsdk:"status"`
	StatusMessage types.String `tfsdk:"status_message"`
	ImportBlock   types.String `tfsdk:"import_block"`
}

type unaddressedModel struct {
	Address    string       `tfsdk:"address"`
	PhysicalID types.String `tfsdk:"physical_id"`
	Reason     string       `tfsdk:"reason"`
}

var stackResourcesDataSource = &dataSourceType[stackResourcesModel]{
	name: "stack_resources", noun: "the stack's resources",
	schema: func() schema.Schema {
		return schema.Schema{
			MarkdownDescription: "The resources that a stack manages. Reading waits while the stack is busy.",
			Attributes: merged(stackRefAttributes(), map[string]schema.Attribute{
				"include_attributes": schema.BoolAttribute{
					Optional: true,
					MarkdownDescription: "Whether to read the resources' `attributes`. " +
						"RFS does not say which of them are secret, and they are stored in state. Defaults to `false`.",
				},
				"resources": computedList("The resources, by address.", map[string]schema.Attribute{
					"address":       computedString(addressDescription),
					"type":          computedString("The resource's type."),
					"name":          computedString("The resource's name in the template."),
					"index":         computedString("The resource's key from `count` or `for_each`."),
					"physical_id":   computedString("The resource's id in the cloud."),
					"physical_name": computedString("The resource's name in the cloud."),
					"status":        computedString("The resource's status, such as `CREATION_COMPLETE`."),
					"status_message": computedString("Why the resource failed, if it did. " +
						"It is withheld for a stack with sensitive variables, whose values it may quote."),
					"import_block": computedString("An `import` block with the resource's physical id and its whole " +
						"address in the stack's template. It is null for those in `unaddressed`."),
				}),
				"import_blocks": computedString("The `import_block` of every resource, as the text of a `.tf` file, " +
					"to [split, merge or rename stacks](../guides/splitting-stacks.md). " +
					"It has a comment for each of `unaddressed`."),
				"unaddressed": computedList("The resources that have no `import_block`.", map[string]schema.Attribute{
					"address":     computedString(addressDescription),
					"physical_id": computedString("The resource's id in the cloud."),
					"reason":      computedString("Why it has none, with the addresses that it may have."),
				}),
				"attributes": schema.ListAttribute{
					Computed: true, Sensitive: true, ElementType: types.MapType{ElemType: types.StringType},
					MarkdownDescription: "The attributes of each of `resources`, in the same order and as text, " +
						"if `include_attributes` is set. " + hiddenValuesNote,
				},
			}),
		}
	},
	read: readStackResources,
}

const addressDescription = "The resource, as `type.name[index]`. RFS does not say which module it is in."

func readStackResources(ctx context.Context, op *operation, model *stackResourcesModel) error {
	stack, snapshot, err := model.openStack(ctx, op)
	if err != nil {
		return err
	}
	resources, err := stack.Resources(ctx)
	if err != nil {
		return err
	}
	// RFS promises no order, and modules can hold resources of one address.
	slices.SortFunc(resources, func(a, b rfs.Resource) int {
		return cmp.Or(cmp.Compare(a.Address(), b.Address()), cmp.Compare(a.PhysicalID, b.PhysicalID))
	})
	held := snapshot.Held()
	redactor := held.Redactor()
	model.Resources = make([]innerResourceModel, len(resources))
	for i, resource := range resources {
		model.Resources[i] = innerResourceModel{
			Address:       resource.Address(),
			Type:          resource.Type,
			Name:          resource.Name,
			Index:         stringOrNull(resource.Index),
			PhysicalID:    stringOrNull(redactor.Value(resource.PhysicalID)),
			PhysicalName:  stringOrNull(redactor.Value(resource.PhysicalName)),
			Status:        resource.Status,
			StatusMessage: stringOrNull(held.Cause(redactor.Text(resource.StatusMessage))),
		}
		if model.IncludeAttributes.ValueBool() {
			attributes := map[string]string{}
			for name, value := range resource.Attributes {
				attributes[name] = redactor.Attribute(value)
			}
			model.Attributes = append(model.Attributes, attributes)
		}
	}
	model.addImportBlocks(held.ImportBlocks(resources))
	return nil
}

// addImportBlocks takes one block for each of the model's resources.
func (m *stackResourcesModel) addImportBlocks(blocks []content.ImportBlock) {
	m.Unaddressed = []unaddressedModel{}
	var comments, texts []string
	for i, block := range blocks {
		resource := &m.Resources[i]
		resource.ImportBlock = stringOrNull(block.Text)
		if block.Text != "" {
			texts = append(texts, block.Text)
			continue
		}
		m.Unaddressed = append(m.Unaddressed, unaddressedModel{resource.Address, resource.PhysicalID, block.Obstacle})
		comments = append(comments, fmt.Sprintf("# No import block for %s with the id %q: %s.\n",
			resource.Address, resource.PhysicalID.ValueString(), block.Obstacle))
	}
	m.ImportBlocks = strings.Join(append(comments, texts...), "\n")
}
