package rfs

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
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

// accountsPerFilter keeps a filter within 512 characters. RFS documents no limit for it, and that one for a marker.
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

// ErrOverridesHidden means that RFS did not show what an instance overrides. The instance may well exist.
var ErrOverridesHidden = errors.New("RFS does not show the instance's overrides")

// addressRounds is how often an instance is asked for before its overrides count as hidden, which gets it redeployed.
const addressRounds = 3

var errAddressRefused = errors.New("RFS takes no spelling of the instance's address")

// InstanceOverrides reads the variables in which an instance differs from its set.
func (c *Client) InstanceOverrides(ctx context.Context, set SetRef, region, account string) (Vars, error) {
	for round := range addressRounds {
		// A spell of 404s at the gateway looks like a refusal. A call whose route is certain waits that out.
		if round > 0 {
			if _, err := c.StackSet(ctx, set); err != nil {
				return Vars{}, err
			}
		}
		if vars, err := c.showOverrides(ctx, set, region, account); !errors.Is(err, errAddressRefused) {
			return vars, err
		}
	}
	return Vars{}, ErrOverridesHidden
}

func (c *Client) showOverrides(ctx context.Context, set SetRef, region, account string) (Vars, error) {
	// The address holds an escaped slash, which the SDK can send only unescaped or escaped twice.
	// RFS does not document which of the two it takes. A refusal is an answer here, so it is not retried.
	setName := func(reply *model.ShowStackInstanceResponse) *string { return &reply.StackSetName }
	show := requiring(api.ShowStackInstance, setName)
	withSlash := func(call *cloud.Call) { call.SlashInPath = true }
	for _, slash := range []string{"%2F", "/"} {
		request := &model.ShowStackInstanceRequest{
			StackSetName: set.Name, StackSetId: optional(set.ID), StackInstanceAddr: region + slash + account,
		}
		enumOf(&request.CallIdentity, set.Identity)
		reply, err := call(ctx, c, show, request, withSlash, once)
		if errors.Is(err, ErrTransient) && !unroutable(err) {
			reply, err = call(ctx, c, show, request, withSlash)
		}
		if unroutable(err) || errors.Is(err, ErrInvalid) || errors.Is(err, ErrForbidden) {
			continue
		}
		if err != nil {
			return Vars{}, err
		}
		return overridesFrom(value(reply.VarOverrides))
	}
	return Vars{}, errAddressRefused
}

// overridesFrom reads an object whose keys RFS does not document. What it cannot read is hidden, not empty.
func overridesFrom(wire any) (Vars, error) {
	overrides, isObject := wire.(map[string]any)
	body, _ := overrides["vars_body"].(string)
	file, hasFile := overrides["vars_uri_content"].(string)
	link, _ := overrides["vars_uri"].(string)
	known := slices.ContainsFunc([]string{"vars_body", "vars_uri_content", "vars_uri", "use_stack_set_vars"}, func(key string) bool {
		_, present := overrides[key]
		return present
	})
	if wire != nil && !isObject || len(overrides) > 0 && !known || link != "" && !hasFile {
		return Vars{}, ErrOverridesHidden
	}
	return Vars{Body: body, URIContent: file}, nil
}

// unroutable reports a 404, whether the gateway's or the service's.
func unroutable(err error) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Status == http.StatusNotFound
}
