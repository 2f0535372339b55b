package provider

import (
	"context"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

type stackEventsModel struct {
	regionModel
	waitingModel
	stackRefModel

	DeploymentID  types.String `tfsdk:"deployment_id"`
	Types         types.Set    `tfsdk:"types"`
	ResourceTypes types.Set    `tfsdk:"resource_types"`
	ResourceNames types.Set    `tfsdk:"resource_names"`
	Limit         types.Int64  `tfsdk:"limit"`
	IncludeCauses types.Bool   `tfsdk:"include_causes"`
	Events        []eventModel `tfsdk:"events"`
}

type eventModel struct {
	Time           types.String `tfsdk:"time"`
	Type           string       `tfsdk:"type"`
	Message        string       `tfsdk:"message"`
	Address        types.String `tfsdk:"address"`
	PhysicalID     types.String `tfsdk:"physical_id"`
	ElapsedSeconds int64        `tfsdk:"elapsed_seconds"`
}

var stackEventsDataSource = &dataSourceType[stackEventsModel]{
	name: "stack_events", noun: "the stack's events",
	schema: stackEventsSchema,
	read:   readStackEvents,
}

func stackEventsSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "The events of a stack, which explain a failure. " +
			"Reading waits while the stack is busy.",
		Attributes: merged(stackRefAttributes(), map[string]schema.Attribute{
			"deployment_id": schema.StringAttribute{
				Optional: true, Validators: validID,
				MarkdownDescription: "Keeps only the events of this deployment. " +
					"The error of a failed deployment gives its id.",
			},
			"types": eventFilterAttribute("of these types, such as `ERROR` or `CREATION_FAILED`",
				stringvalidator.OneOf(rfs.EventTypes()...)),
			"resource_types": eventFilterAttribute("about resources of these types, such as `huaweicloud_vpc`",
				resourceLabel),
			"resource_names": eventFilterAttribute("about resources with these names in the template, such as `main`",
				resourceLabel),
			"limit": schema.Int64Attribute{
				Optional: true, Validators: []validator.Int64{int64validator.AtLeast(1)},
				MarkdownDescription: "Keeps only this many of the newest events that pass the filters.",
			},
			"include_causes": schema.BoolAttribute{
				Optional: true,
				MarkdownDescription: "Whether to read the messages of failures even for a stack with sensitive " +
					"variables. They are stored in state, and may quote an earlier value of such a variable, " +
					"which cannot be recognised. Defaults to `false`.",
			},
			"events": computedList("The events, newest first.", map[string]schema.Attribute{
				"time": computedString("When it happened, in RFC 3339."),
				"type": computedString("`LOG`, `ERROR`, `DRIFT`, `SUMMARY`, " +
					"or the status that a resource has reached."),
				"message": computedString("What happened. " +
					"The current values of sensitive variables are taken out."),
				"address":         computedString(addressDescription),
				"physical_id":     computedString("The resource's id in the cloud."),
				"elapsed_seconds": computedInt("How long the resource has taken."),
			}),
		}),
	}
}

var resourceLabel = stringvalidator.RegexMatches(regexp.MustCompile(`^[^.\[\s]+$`),
	"must be a resource's type or name alone, and not its address")

func eventFilterAttribute(which string, valid validator.String) schema.SetAttribute {
	return schema.SetAttribute{
		Optional: true, ElementType: types.StringType, MarkdownDescription: "Keeps only the events " + which + ".",
		Validators: []validator.Set{
			setvalidator.SizeAtLeast(1), setvalidator.NoNullValues(), setvalidator.ValueStringsAre(valid),
		},
	}
}

func readStackEvents(ctx context.Context, op *operation, model *stackEventsModel) error {
	stack, snapshot, err := model.openStack(ctx, op)
	if err != nil {
		return err
	}
	held := snapshot.Held()
	redactor := held.Redactor()
	model.Events = []eventModel{}
	filter := rfs.EventFilter{
		Types:         knownStrings(model.Types),
		ResourceTypes: knownStrings(model.ResourceTypes),
		ResourceNames: knownStrings(model.ResourceNames),
	}
	// Whether a LOG event gives a cause depends on the event that came next. A filter hides that, so then any may.
	unfiltered := model.Types.IsNull() && model.ResourceTypes.IsNull() && model.ResourceNames.IsNull()
	var next rfs.Event
	for event, err := range op.client.FilteredEvents(ctx, stack.Ref, model.DeploymentID.ValueString(), filter) {
		if err != nil {
			return err
		}
		event = redactor.Event(event)
		if !model.IncludeCauses.ValueBool() && deploy.MayGiveCause(event, next) {
			event.Message = held.Cause(event.Message)
		}
		if unfiltered {
			next = event
		}
		model.Events = append(model.Events, eventModel{
			Time:           timeOrNull(event.Time),
			Type:           string(event.Type),
			Message:        event.Message,
			Address:        stringOrNull(event.Address()),
			PhysicalID:     stringOrNull(event.ResourceIDValue),
			ElapsedSeconds: int64(event.Elapsed.Seconds()),
		})
		if int64(len(model.Events)) == model.Limit.ValueInt64() {
			break
		}
	}
	return nil
}
