package rfs

import (
	"context"
	"errors"
	"iter"
	"slices"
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
	return c.stackInstances(ctx, set, nil)
}

// accountsPerFilter keeps a filter within 512 characters, the limit of a marker. RFS documents none for a filter.
const accountsPerFilter = 10

// StackInstancesIn returns the instances of a set in some accounts.
func (c *Client) StackInstancesIn(ctx context.Context, set SetRef, accounts []string) ([]StackInstance, error) {
	var instances []StackInstance
	for some := range slices.Chunk(accounts, accountsPerFilter) {
		filter := "stack_domain_id==" + strings.Join(some, "|stack_domain_id==")
		listed, err := Collect(c.stackInstances(ctx, set, &filter))
		if errors.Is(err, ErrInvalid) {
			listed, err = Collect(c.StackInstances(ctx, set)) // The filter only saves traffic.
		}
		if err != nil {
			return nil, err
		}
		isOther := func(instance StackInstance) bool { return !slices.Contains(some, instance.Account) }
		instances = append(instances, slices.DeleteFunc(listed, isOther)...)
	}
	return instances, nil
}

func (c *Client) stackInstances(ctx context.Context, set SetRef, filter *string) iter.Seq2[StackInstance, error] {
	return paged(stackInstanceFrom, func(marker *string) (*[]model.StackInstance, *model.PageInfo, error) {
		request := &model.ListStackInstancesRequest{
			StackSetName: set.Name, StackSetId: optional(set.ID), Marker: marker, Filter: filter,
		}
		setEnum(&request.CallIdentity, set.Identity)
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
