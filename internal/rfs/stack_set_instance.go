package rfs

import (
	"context"
	"iter"
	"strings"
	"time"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"
)

// InstanceStatus is how the latest operation on a stack instance stands.
type InstanceStatus string

// The statuses of a stack instance.
const (
	InstanceWaiting    InstanceStatus = "WAIT_IN_PROGRESS"
	InstanceInProgress InstanceStatus = "OPERATION_IN_PROGRESS"
	InstanceComplete   InstanceStatus = "OPERATION_COMPLETE"
	InstanceFailed     InstanceStatus = "OPERATION_FAILED"
	InstanceCancelled  InstanceStatus = "CANCEL_COMPLETE"
	InstanceInoperable InstanceStatus = "INOPERABLE"
)

// Busy reports whether the operation has yet to finish with the instance.
func (s InstanceStatus) Busy() bool { return strings.HasSuffix(string(s), "_IN_PROGRESS") }

// Ran reports whether the operation reached the instance and finished with it, well or badly.
func (s InstanceStatus) Ran() bool { return s == InstanceComplete || s == InstanceFailed }

// StackInstance is the stack that a set keeps in one region of one account.
type StackInstance struct {
	Region, Account      string
	Status               InstanceStatus
	StatusMessage        string
	Stack                Ref // empty until there is one
	OperationID          string
	CreatedAt, UpdatedAt time.Time
}

// StackInstances lists the instances of a set.
func (c *Client) StackInstances(ctx context.Context, set SetRef) iter.Seq2[StackInstance, error] {
	return paged(stackInstanceFrom, func(marker *string) (*[]model.StackInstance, *model.PageInfo, error) {
		request := &model.ListStackInstancesRequest{StackSetName: set.Name, StackSetId: optional(set.ID), Marker: marker}
		enumOf(&request.CallIdentity, set.Identity)
		reply, err := call(ctx, c, api.ListStackInstances, request)
		return value(reply).StackInstances, value(reply).PageInfo, err
	})
}

func stackInstanceFrom(instance model.StackInstance) StackInstance {
	return StackInstance{
		Region:        value(instance.Region),
		Account:       value(instance.StackDomainId),
		Status:        InstanceStatus(enum(instance.Status)),
		StatusMessage: value(instance.StatusMessage),
		Stack:         Ref{Name: value(instance.StackName), ID: value(instance.StackId)},
		OperationID:   value(instance.LatestStackSetOperationId),
		CreatedAt:     timestamp(instance.CreateTime),
		UpdatedAt:     timestamp(instance.UpdateTime),
	}
}
