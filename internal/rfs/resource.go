package rfs

import (
	"context"
	"fmt"
	"iter"
	"strconv"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"
)

// Resource is something that a stack manages.
type Resource struct {
	Type, Name, Index        string
	PhysicalID, PhysicalName string
	Status, StatusMessage    string
	Attributes               map[string]string // opaque, possibly secret, and empty while the stack is busy
}

// Address is type.name[index]. RFS does not say which module a resource is in, so two may share one.
func (r Resource) Address() string { return address(r.Type, r.Name, r.Index) }

// StackResources lists what a stack manages.
func (c *Client) StackResources(ctx context.Context, stack Ref) iter.Seq2[Resource, error] {
	return paged(resourceFrom, func(marker *string) (*[]model.StackResource, *model.PageInfo, error) {
		reply, err := call(ctx, c, api.ListStackResources, &model.ListStackResourcesRequest{
			StackName: stack.Name, StackId: optional(stack.ID), Marker: marker,
		})
		return value(reply).StackResources, value(reply).PageInfo, err
	})
}

func resourceFrom(resource model.StackResource) Resource {
	attributes := map[string]string{}
	for _, attribute := range value(resource.ResourceAttributes) {
		attributes[value(attribute.Key)] = value(attribute.Value)
	}
	return Resource{
		Type:          value(resource.LogicalResourceType),
		Name:          value(resource.LogicalResourceName),
		Index:         value(resource.IndexKey),
		PhysicalID:    value(resource.PhysicalResourceId),
		PhysicalName:  value(resource.PhysicalResourceName),
		Status:        enum(resource.ResourceStatus),
		StatusMessage: value(resource.StatusMessage),
		Attributes:    attributes,
	}
}

// address writes an index as Terraform does. RFS gives it as a string, so a for_each key such as "1" reads as a count.
func address(resourceType, name, index string) string {
	n, err := strconv.Atoi(index)
	isCount := err == nil && n >= 0 && strconv.Itoa(n) == index
	switch {
	case resourceType == "":
		return ""
	case index == "":
		return resourceType + "." + name
	case isCount:
		return fmt.Sprintf("%s.%s[%d]", resourceType, name, n)
	default:
		return fmt.Sprintf("%s.%s[%q]", resourceType, name, index)
	}
}
