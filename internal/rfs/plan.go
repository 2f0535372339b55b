package rfs

import (
	"context"
	"iter"
	"strings"
	"time"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"
)

// PlanStatus is where an execution plan stands. No status says that it has expired, or that applying it failed.
type PlanStatus string

// The statuses that RFS documents.
const (
	PlanCreationInProgress PlanStatus = "CREATION_IN_PROGRESS"
	PlanCreationFailed     PlanStatus = "CREATION_FAILED"
	PlanAvailable          PlanStatus = "AVAILABLE"
	PlanApplyInProgress    PlanStatus = "APPLY_IN_PROGRESS"
	PlanApplied            PlanStatus = "APPLIED"
)

// Busy reports whether the plan is being made or applied, and so cannot be deleted.
func (s PlanStatus) Busy() bool { return strings.HasSuffix(string(s), "_IN_PROGRESS") }

// Plan is an execution plan's metadata. A listing leaves out Summary and Vars.
type Plan struct {
	Ref
	Stack                Ref
	Description          string
	Status               PlanStatus
	StatusMessage        string
	CreatedAt, AppliedAt time.Time
	Summary              PlanSummary
	Vars                 Vars
}

// PlanSummary counts the resources that a plan changes.
type PlanSummary struct{ Add, Update, Delete, Import int }

// Action is what a plan does to a resource. RFS may add actions.
type Action string

// The actions that RFS documents.
const (
	ActionAdd           Action = "ADD"
	ActionUpdate        Action = "UPDATE"
	ActionDelete        Action = "DELETE"
	ActionDeleteThenAdd Action = "DELETE_THEN_ADD"
	ActionAddThenDelete Action = "ADD_THEN_DELETE"
	ActionNone          Action = "NO_OPERATION"
)

// PlanItem is a change to one resource.
type PlanItem struct {
	Type, Name, Index string
	Action            Action
	Reason            string
	Provider          string
	ResourceID        string
	DataSource        bool
	Imported          bool
	// Drifted marks a change that has been made outside RFS. What the plan does about it is another item.
	Drifted    bool
	Attributes []AttributeChange
}

// AttributeChange holds values that are opaque and possibly secret. Nil is null.
type AttributeChange struct {
	Name             string
	Previous, Target *string
}

// Address is type.name[index]. RFS does not say which module a resource is in, so two may share one.
func (i PlanItem) Address() string { return address(i.Type, i.Name, i.Index) }

// CreatePlan starts to make an execution plan.
func (c *Client) CreatePlan(ctx context.Context, stack Ref, name, description string, payload Payload) (Ref, error) {
	id, err := sendingVars(c, payload.VarsBody, func(varsBody *string) (string, error) {
		return start(ctx, c, api.CreateExecutionPlan, &model.CreateExecutionPlanRequest{
			StackName: stack.Name,
			Body: &model.CreateExecutionPlanRequestBody{
				StackId:           optional(stack.ID),
				ExecutionPlanName: name,
				Description:       optional(description),
				TemplateBody:      optional(payload.TemplateBody),
				TemplateUri:       optional(payload.TemplateURI),
				VarsBody:          varsBody,
				VarsUri:           optional(payload.VarsURI),
				VarsStructure:     payload.varsStructure(),
			},
		}, func(reply *model.CreateExecutionPlanResponse) *string { return reply.ExecutionPlanId })
	})
	return Ref{Name: name, ID: id}, err
}

// Plan reads a plan's metadata.
func (c *Client) Plan(ctx context.Context, stack, plan Ref) (*Plan, error) {
	get := requiring(api.GetExecutionPlanMetadata, func(reply *model.GetExecutionPlanMetadataResponse) *string {
		return reply.ExecutionPlanId
	})
	reply, err := call(ctx, c, get, &model.GetExecutionPlanMetadataRequest{
		StackName: stack.Name, StackId: optional(stack.ID),
		ExecutionPlanName: plan.Name, ExecutionPlanId: optional(plan.ID),
	})
	if err != nil {
		return nil, err
	}
	summary := value(reply.Summary)
	return &Plan{
		Ref:           Ref{Name: reply.ExecutionPlanName, ID: value(reply.ExecutionPlanId)},
		Stack:         Ref{Name: reply.StackName, ID: value(reply.StackId)},
		Description:   value(reply.Description),
		Status:        PlanStatus(enum(reply.Status)),
		StatusMessage: value(reply.StatusMessage),
		CreatedAt:     timestamp(reply.CreateTime),
		AppliedAt:     timestamp(reply.ApplyTime),
		Summary: PlanSummary{
			Add:    int(value(summary.ResourceAdd)),
			Update: int(value(summary.ResourceUpdate)),
			Delete: int(value(summary.ResourceDelete)),
			Import: int(value(summary.ResourceImport)),
		},
		Vars: varsFrom(reply.VarsBody, reply.VarsUriContent, reply.VarsStructure),
	}, nil
}

// Plans lists a stack's plans, newest first.
func (c *Client) Plans(ctx context.Context, stack Ref) iter.Seq2[Plan, error] {
	return paged(listedPlanFrom, func(marker *string) (*[]model.ExecutionPlan, *model.PageInfo, error) {
		reply, err := call(ctx, c, api.ListExecutionPlans, &model.ListExecutionPlansRequest{
			StackName: stack.Name, StackId: optional(stack.ID), Marker: marker,
		})
		return value(reply).ExecutionPlans, value(reply).PageInfo, err
	})
}

func listedPlanFrom(plan model.ExecutionPlan) Plan {
	return Plan{
		Ref:           Ref{Name: plan.ExecutionPlanName, ID: value(plan.ExecutionPlanId)},
		Stack:         Ref{Name: plan.StackName, ID: value(plan.StackId)},
		Description:   value(plan.Description),
		Status:        PlanStatus(enum(plan.Status)),
		StatusMessage: value(plan.StatusMessage),
		CreatedAt:     timestamp(plan.CreateTime),
		AppliedAt:     timestamp(plan.ApplyTime),
	}
}

// PlanItems reads what a plan changes. It is empty until the plan has been made.
func (c *Client) PlanItems(ctx context.Context, stack, plan Ref) ([]PlanItem, error) {
	reply, err := call(ctx, c, api.GetExecutionPlan, &model.GetExecutionPlanRequest{
		StackName: stack.Name, StackId: optional(stack.ID),
		ExecutionPlanName: plan.Name, ExecutionPlanId: optional(plan.ID),
	})
	return each(value(reply).ExecutionPlanItems, planItemFrom), err
}

func planItemFrom(item model.ExecutionPlanItem) PlanItem {
	return PlanItem{
		Type:       value(item.ResourceType),
		Name:       value(item.ResourceName),
		Index:      value(item.Index),
		Action:     Action(enum(item.Action)),
		Reason:     value(item.ActionReason),
		Provider:   value(item.ProviderName),
		ResourceID: value(item.ResourceId),
		DataSource: enum(item.Mode) == "DATA",
		Imported:   value(item.Imported),
		Drifted:    value(item.Drifted),
		Attributes: each(item.Attributes, func(attribute model.ExecutionPlanDiffAttribute) AttributeChange {
			return AttributeChange{
				Name: value(attribute.Name), Previous: attribute.PreviousValue, Target: attribute.TargetValue,
			}
		}),
	}
}

// ApplyPlan starts the deployment that a plan describes. Its outcome shows on the stack.
func (c *Client) ApplyPlan(ctx context.Context, stack, plan Ref) (Deployment, error) {
	return startDeployment(ctx, c, api.ApplyExecutionPlan, &model.ApplyExecutionPlanRequest{
		StackName:         stack.Name,
		ExecutionPlanName: plan.Name,
		Body: &model.ApplyExecutionPlanRequestBody{
			StackId: optional(stack.ID), ExecutionPlanId: optional(plan.ID),
		},
	}, func(reply *model.ApplyExecutionPlanResponse) *string { return reply.DeploymentId })
}

// DeletePlan deletes a plan. A lost reply is retried, so ErrNotFound may mean that this very call deleted it.
func (c *Client) DeletePlan(ctx context.Context, stack, plan Ref) error {
	_, err := call(ctx, c, api.DeleteExecutionPlan, &model.DeleteExecutionPlanRequest{
		StackName: stack.Name, StackId: optional(stack.ID),
		ExecutionPlanName: plan.Name, ExecutionPlanId: optional(plan.ID),
	}, idempotent)
	return err
}
