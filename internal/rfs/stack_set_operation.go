package rfs

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"
)

// SetAction is what an operation does to the instances that it targets.
type SetAction string

// The actions of operations.
const (
	CreateInstances SetAction = "CREATE_STACK_INSTANCES"
	UpdateInstances SetAction = "UPDATE_STACK_INSTANCES"
	DeleteInstances SetAction = "DELETE_STACK_INSTANCES"
	DeploySet       SetAction = "DEPLOY_STACK_SET"
	// DeployInstances appears only in listings. RFS does not document which request leads to it.
	DeployInstances SetAction = "DEPLOY_STACK_INSTANCES"
)

// OperationStatus is where an operation stands.
type OperationStatus string

// OperationComplete means that an operation ran to its end. Instances may still have failed, within the tolerance.
const OperationComplete OperationStatus = "OPERATION_COMPLETE"

// Busy reports whether the operation is queued or running.
func (s OperationStatus) Busy() bool { return strings.HasSuffix(string(s), "_IN_PROGRESS") }

// AccountFilter says how listed accounts combine with those in organizational units.
type AccountFilter string

// The account filters.
const (
	FilterNone         AccountFilter = "NONE"
	FilterIntersection AccountFilter = "INTERSECTION"
	FilterDifference   AccountFilter = "DIFFERENCE"
	FilterUnion        AccountFilter = "UNION"
)

// Targets select every one of some regions in every one of some accounts.
type Targets struct {
	Regions, Accounts, Units []string
	Filter                   AccountFilter
}

// The values of Preferences.RegionConcurrency and Preferences.ToleranceMode.
const (
	SequentialRegions = "SEQUENTIAL"
	ParallelRegions   = "PARALLEL"
	StrictTolerance   = "STRICT_FAILURE_TOLERANCE"
	SoftTolerance     = "SOFT_FAILURE_TOLERANCE"
)

// Preferences pace one operation. What is nil or empty has the service's default.
type Preferences struct {
	RegionConcurrency                    string
	RegionOrder                          []string // exactly the regions of the operation
	ToleranceCount, TolerancePercent     *int64
	ConcurrencyCount, ConcurrencyPercent *int64
	ToleranceMode                        string
}

// VarOverrides name every variable of a set once: in VarsBody if it is overridden, in Inherited if not.
type VarOverrides struct {
	VarsBody  string
	Inherited []string
}

// OperationRequest asks for an operation on a stack set.
type OperationRequest struct {
	Action      SetAction
	Targets     Targets
	Preferences Preferences
	Payload     Payload       // for DeploySet
	Overrides   *VarOverrides // for CreateInstances and UpdateInstances; nil keeps them
}

// SetOperation is an entry in the history of a stack set.
type SetOperation struct {
	ID                   string
	Action               SetAction
	Status               OperationStatus
	StatusMessage        string
	CreatedAt, UpdatedAt time.Time
}

// StartOperation starts an operation and returns its id.
func (c *Client) StartOperation(ctx context.Context, set SetRef, op OperationRequest) (string, error) {
	if op.Action != DeploySet {
		id, err := c.startOperation(ctx, set, op)
		return id, namingEmptyValues(err, value(op.Overrides).VarsBody)
	}
	return sendingVars(c, op.Payload.VarsBody, func(varsBody *string) (string, error) {
		op.Payload.VarsBody = value(varsBody)
		return c.startOperation(ctx, set, op)
	})
}

func (c *Client) startOperation(ctx context.Context, set SetRef, op OperationRequest) (string, error) {
	id := optional(set.ID)
	targets, preferences, overrides := op.Targets.wire(), op.Preferences.wire(), op.Overrides.wire()
	switch op.Action {
	case CreateInstances:
		body := &model.CreateStackInstanceRequestBody{
			StackSetId: id, DeploymentTargets: targets, OperationPreferences: preferences, VarOverrides: overrides,
		}
		setEnum(&body.CallIdentity, set.Identity)
		request := &model.CreateStackInstanceRequest{StackSetName: set.Name, Body: body}
		return start(ctx, c, api.CreateStackInstance, request,
			func(reply *model.CreateStackInstanceResponse) *string { return reply.StackSetOperationId })
	case UpdateInstances:
		body := &model.UpdateStackInstancesRequestBody{
			StackSetId: id, DeploymentTargets: targets, OperationPreferences: preferences, VarOverrides: overrides,
		}
		setEnum(&body.CallIdentity, set.Identity)
		request := &model.UpdateStackInstancesRequest{StackSetName: set.Name, Body: body}
		return start(ctx, c, api.UpdateStackInstances, request,
			func(reply *model.UpdateStackInstancesResponse) *string { return reply.StackSetOperationId }, notIdempotent)
	case DeleteInstances:
		body := &model.DeleteStackInstanceRequestBody{
			StackSetId: id, DeploymentTargets: targets, OperationPreferences: preferences,
		}
		setEnum(&body.CallIdentity, set.Identity)
		request := &model.DeleteStackInstanceRequest{StackSetName: set.Name, Body: body}
		return start(ctx, c, api.DeleteStackInstance, request,
			func(reply *model.DeleteStackInstanceResponse) *string { return reply.StackSetOperationId })
	case DeploySet:
		body := &model.DeployStackSetRequestBody{
			StackSetId: id, DeploymentTargets: targets, OperationPreferences: preferences,
			TemplateBody: optional(op.Payload.TemplateBody), TemplateUri: optional(op.Payload.TemplateURI),
			VarsBody: optional(op.Payload.VarsBody), VarsUri: optional(op.Payload.VarsURI),
		}
		setEnum(&body.CallIdentity, set.Identity)
		request := &model.DeployStackSetRequest{StackSetName: set.Name, Body: body}
		return start(ctx, c, api.DeployStackSet, request,
			func(reply *model.DeployStackSetResponse) *string { return reply.StackSetOperationId })
	default:
		return "", fmt.Errorf("no request starts an operation of the action %q", op.Action)
	}
}

func (t Targets) wire() *model.DeploymentTargets {
	targets := &model.DeploymentTargets{
		Regions: t.Regions, DomainIds: optionalList(t.Accounts), OrganizationalUnitIds: optionalList(t.Units),
	}
	setEnum(&targets.DomainIdFilterType, t.Filter)
	return targets
}

func (p Preferences) wire() *model.OperationPreferences {
	preferences := model.OperationPreferences{
		RegionOrder:                optionalList(p.RegionOrder),
		FailureToleranceCount:      p.ToleranceCount,
		FailureTolerancePercentage: p.TolerancePercent,
		MaxConcurrentCount:         p.ConcurrencyCount,
		MaxConcurrentPercentage:    p.ConcurrencyPercent,
	}
	setEnum(&preferences.RegionConcurrencyType, p.RegionConcurrency)
	setEnum(&preferences.FailureToleranceMode, p.ToleranceMode)
	return optional(preferences)
}

func (o *VarOverrides) wire() *model.VarOverridesPrimitiveTypeHolderVarOverrides {
	if o == nil {
		return nil
	}
	return optional(model.VarOverridesPrimitiveTypeHolderVarOverrides{
		VarsBody: optional(o.VarsBody), UseStackSetVars: optionalList(o.Inherited),
	})
}

// SetOperations lists the operations of a set, newest first.
func (c *Client) SetOperations(ctx context.Context, set SetRef) iter.Seq2[SetOperation, error] {
	return c.setOperations(ctx, set, nil)
}

// smallestPage is the lowest limit that RFS takes.
const smallestPage = 10

// RecentSetOperations is SetOperations in small pages, for a caller that stops early.
func (c *Client) RecentSetOperations(ctx context.Context, set SetRef) iter.Seq2[SetOperation, error] {
	return c.setOperations(ctx, set, new(int32(smallestPage)))
}

func (c *Client) setOperations(ctx context.Context, set SetRef, limit *int32) iter.Seq2[SetOperation, error] {
	return paged(setOperationFrom, func(marker *string) (*[]model.StackSetOperation, *model.PageInfo, error) {
		request := &model.ListStackSetOperationsRequest{
			StackSetName: set.Name, StackSetId: optional(set.ID), Marker: marker, Limit: limit,
		}
		setEnum(&request.CallIdentity, set.Identity)
		reply, err := call(ctx, c, api.ListStackSetOperations, request)
		return value(reply).StackSetOperations, value(reply).PageInfo, err
	})
}

func setOperationFrom(op model.StackSetOperation) SetOperation {
	return SetOperation{
		ID:            value(op.OperationId),
		Action:        SetAction(enum(op.Action)),
		Status:        OperationStatus(enum(op.Status)),
		StatusMessage: value(op.StatusMessage),
		CreatedAt:     timestamp(op.CreateTime),
		UpdatedAt:     timestamp(op.UpdateTime),
	}
}

// OperationTargets reads the targets that an operation was given.
func (c *Client) OperationTargets(ctx context.Context, set SetRef, operationID string) (Targets, error) {
	request := &model.ShowStackSetOperationMetadataRequest{
		StackSetName: set.Name, StackSetId: optional(set.ID), StackSetOperationId: operationID,
	}
	setEnum(&request.CallIdentity, set.Identity)
	show := requiring(api.ShowStackSetOperationMetadata,
		func(reply *model.ShowStackSetOperationMetadataResponse) *string { return &reply.StackSetName })
	reply, err := call(ctx, c, show, request)
	targets := value(value(reply).DeploymentTargets)
	return Targets{
		Regions:  targets.Regions,
		Accounts: value(targets.DomainIds),
		Units:    value(targets.OrganizationalUnitIds),
		Filter:   AccountFilter(enum(targets.DomainIdFilterType)),
	}, err
}
