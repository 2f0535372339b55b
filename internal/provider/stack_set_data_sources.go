package provider

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

type stackSetDataModel struct {
	regionModel
	waitingModel
	stackSetFactsModel

	Name                  types.String         `tfsdk:"name"`
	ID                    types.String         `tfsdk:"id"`
	CallIdentity          types.String         `tfsdk:"call_identity"`
	Status                types.String         `tfsdk:"status"`
	UpdatedAt             types.String         `tfsdk:"updated_at"`
	OrganizationalUnitIDs types.List           `tfsdk:"organizational_unit_ids"`
	TemplateBody          types.String         `tfsdk:"template_body"`
	TemplateSHA256        types.String         `tfsdk:"template_sha256"`
	Vars                  types.Dynamic        `tfsdk:"vars"`
	Instances             []stackInstanceModel `tfsdk:"instances"`
}

type stackInstanceModel struct {
	Region        string       `tfsdk:"region"`
	DomainID      string       `tfsdk:"domain_id"`
	Status        string       `tfsdk:"status"`
	StatusMessage types.String `tfsdk:"status_message"`
	StackName     types.String `tfsdk:"stack_name"`
	StackID       types.String `tfsdk:"stack_id"`
	OperationID   types.String `tfsdk:"operation_id"`
	UpdatedAt     types.String `tfsdk:"updated_at"`
}

var stackSetDataSource = &dataSourceType[stackSetDataModel]{
	name: "stack_set", noun: "the stack set",
	schema: stackSetDataSchema,
	read:   readStackSetData,
}

func stackSetDataSchema() schema.Schema {
	attributes := map[string]schema.Attribute{
		"initial_stack_description":  computedString("The description that each stack gets when it is created."),
		"administration_agency":      computedString("The agency that RFS acts as, for a self-managed set."),
		"managed_agency":             computedString("The agency in each target account, for a self-managed set."),
		"enable_parallel_operations": computedBool("Whether RFS lets several operations run on the set at once."),

		"organizational_unit_ids": computedStrings("The organizational units that were named " +
			"when instances were created."),
		"template_body":   computedString("The template that the set was last given, if it can be one text."),
		"template_sha256": computedString("A hash of that template, as the `rfs_stack_set` resource computes it."),
		"vars": schema.DynamicAttribute{
			Computed: true, MarkdownDescription: "The set's variables, without the sensitive ones.",
		},
		"instances": computedList("The instances, by region and then by account.", map[string]schema.Attribute{
			"region":    computedString("The instance's region."),
			"domain_id": computedString("The instance's account."),
			"status": computedString("How its last operation ended: `OPERATION_COMPLETE`, " +
				"`OPERATION_FAILED`, `CANCEL_COMPLETE` or `INOPERABLE`."),
			"status_message": computedString("Why it failed, if it did. " +
				"It is withheld if the template has a sensitive variable, which it may quote."),
			"stack_name":   computedString("The name of its stack in that account and region, once there is one."),
			"stack_id":     computedString("The id of that stack."),
			"operation_id": computedString("The last operation on the instance."),
			"updated_at":   computedString("When the instance last changed, in RFC 3339."),
		}),
	}
	return schema.Schema{
		MarkdownDescription: "A stack set and its instances. Reading waits while an operation is in progress.",
		Attributes:          merged(stackSetSummaryAttributes(), stackSetAddressAttributes("name", "id"), attributes),
	}
}

func readStackSetData(ctx context.Context, op *operation, model *stackSetDataModel) error {
	ref := setRef(model.Name, model.ID, model.CallIdentity)
	var set *rfs.StackSet
	err := op.client.Wait(ctx, func(ctx context.Context) (_ bool, err error) {
		set, err = op.client.StackSet(ctx, ref)
		return err == nil && set.Status != rfs.SetBusy, err
	})
	if err != nil {
		return err
	}
	ref.ID = set.ID
	model.observeMetadata(set)
	model.ID = types.StringValue(set.ID)
	model.Status = types.StringValue(string(set.Status))
	model.UpdatedAt = timeOrNull(set.UpdatedAt)
	model.OrganizationalUnitIDs = stringList(set.Units)

	data, err := op.client.StackSetTemplate(ctx, ref)
	if err != nil {
		return err
	}
	held := content.Held{Vars: set.Vars}
	// A template that cannot be parsed leaves its text null, and counts every variable as sensitive.
	held.Template, held.TemplateSHA256 = template.DecodeHeld("the stack set's template", data)
	model.TemplateBody, model.TemplateSHA256, model.Vars = shownContent(held)

	instances := op.client.StackInstances(ctx, ref)
	model.Instances, err = collect(instances, func(instance rfs.StackInstance) stackInstanceModel {
		return stackInstanceModel{
			Region: instance.Region, DomainID: instance.Account,
			Status: string(instance.Status), StatusMessage: stringOrNull(held.Cause(instance.StatusMessage)),
			StackName: stringOrNull(instance.Stack.Name), StackID: stringOrNull(instance.Stack.ID),
			OperationID: stringOrNull(instance.OperationID), UpdatedAt: timeOrNull(instance.UpdatedAt),
		}
	})
	slices.SortFunc(model.Instances, func(a, b stackInstanceModel) int {
		return cmp.Or(cmp.Compare(a.Region, b.Region), cmp.Compare(a.DomainID, b.DomainID))
	})
	return err
}

func callIdentityAttribute() schema.StringAttribute {
	return schema.StringAttribute{
		Optional: true, Validators: validCallIdentity, MarkdownDescription: callIdentityDescription,
	}
}

func stackSetAddressAttributes(name, id string) map[string]schema.Attribute {
	return map[string]schema.Attribute{
		name: schema.StringAttribute{
			Required: true, Validators: validName, MarkdownDescription: "The stack set's name.",
		},
		id: schema.StringAttribute{
			Optional: true, Computed: true, Validators: validID,
			MarkdownDescription: "The stack set's id. If it is given, another set of the same name is an error.",
		},
		"call_identity": callIdentityAttribute(),
	}
}

func stackSetSummaryAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"name":             computedString("The stack set's name."),
		"id":               computedString("The stack set's id."),
		"description":      computedString("What the stack set is for."),
		"permission_model": computedString("`SELF_MANAGED` or `SERVICE_MANAGED`."),
		"status":           computedString("`IDLE`, `OPERATION_IN_PROGRESS` or `DEACTIVATED`."),
		"created_at":       computedString("When the stack set was created, in RFC 3339."),
		"updated_at":       computedString("When the stack set last changed, in RFC 3339."),
	}
}

type stackSetsModel struct {
	regionModel

	CallIdentity types.String           `tfsdk:"call_identity"`
	StackSets    []stackSetSummaryModel `tfsdk:"stack_sets"`
}

type stackSetSummaryModel struct {
	Name            string       `tfsdk:"name"`
	ID              string       `tfsdk:"id"`
	Description     types.String `tfsdk:"description"`
	PermissionModel string       `tfsdk:"permission_model"`
	Status          string       `tfsdk:"status"`
	CreatedAt       types.String `tfsdk:"created_at"`
	UpdatedAt       types.String `tfsdk:"updated_at"`
}

var stackSetsDataSource = &dataSourceType[stackSetsModel]{
	name: "stack_sets", noun: "the stack sets",
	schema: func() schema.Schema {
		return schema.Schema{
			MarkdownDescription: "The stack sets of a region.",
			Attributes: map[string]schema.Attribute{
				"call_identity": callIdentityAttribute(),
				"stack_sets":    computedList("The stack sets, newest first.", stackSetSummaryAttributes()),
			},
		}
	},
	read: func(ctx context.Context, op *operation, model *stackSetsModel) (err error) {
		sets := op.client.StackSets(ctx, callIdentity(model.CallIdentity))
		model.StackSets, err = collect(sets, func(set rfs.StackSetSummary) stackSetSummaryModel {
			return stackSetSummaryModel{
				Name:            set.Name,
				ID:              set.ID,
				Description:     stringOrNull(set.Description),
				PermissionModel: string(set.PermissionModel),
				Status:          string(set.Status),
				CreatedAt:       timeOrNull(set.CreatedAt),
				UpdatedAt:       timeOrNull(set.UpdatedAt),
			}
		})
		return err
	},
}

type stackSetOperationsModel struct {
	regionModel

	StackSetName types.String             `tfsdk:"stack_set_name"`
	StackSetID   types.String             `tfsdk:"stack_set_id"`
	CallIdentity types.String             `tfsdk:"call_identity"`
	Operations   []stackSetOperationModel `tfsdk:"operations"`
}

type stackSetOperationModel struct {
	ID            string       `tfsdk:"id"`
	Action        string       `tfsdk:"action"`
	Status        string       `tfsdk:"status"`
	StatusMessage types.String `tfsdk:"status_message"`
	CreatedAt     types.String `tfsdk:"created_at"`
	UpdatedAt     types.String `tfsdk:"updated_at"`
}

var stackSetOperationsDataSource = &dataSourceType[stackSetOperationsModel]{
	name: "stack_set_operations", noun: "the stack set's operations",
	schema: func() schema.Schema {
		return schema.Schema{
			MarkdownDescription: "The history of a stack set, including the operations that are in progress.",
			Attributes: merged(stackSetAddressAttributes("stack_set_name", "stack_set_id"), map[string]schema.Attribute{
				"operations": computedList("The operations, newest first.", map[string]schema.Attribute{
					"id":     computedString("The operation's id."),
					"action": computedString("What it does, such as `CREATE_STACK_INSTANCES` or `DEPLOY_STACK_SET`."),
					"status": computedString("Where it stands, such as `OPERATION_IN_PROGRESS` or " +
						"`OPERATION_FAILED`. With `OPERATION_COMPLETE`, " +
						"instances may still have failed within the tolerance."),
					"status_message": computedString("Why it failed, if it did."),
					"created_at":     computedString("When it was requested, in RFC 3339."),
					"updated_at":     computedString("When its status last changed, in RFC 3339."),
				}),
			}),
		}
	},
	read: func(ctx context.Context, op *operation, model *stackSetOperationsModel) error {
		ref := setRef(model.StackSetName, model.StackSetID, model.CallIdentity)
		set, err := op.client.StackSet(ctx, ref)
		if err != nil {
			return err
		}
		ref.ID, model.StackSetID = set.ID, types.StringValue(set.ID)
		operations := op.client.SetOperations(ctx, ref)
		model.Operations, err = collect(operations, func(operation rfs.SetOperation) stackSetOperationModel {
			return stackSetOperationModel{
				ID: operation.ID, Action: string(operation.Action), Status: string(operation.Status),
				StatusMessage: stringOrNull(operation.StatusMessage), CreatedAt: timeOrNull(operation.CreatedAt),
				UpdatedAt: timeOrNull(operation.UpdatedAt),
			}
		})
		return err
	},
}
