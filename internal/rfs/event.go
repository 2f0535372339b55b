package rfs

import (
	"context"
	"iter"
	"time"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"
)

// EventType is one of the constants below, or the status that a resource has reached.
type EventType string

// The types of event that are not a resource's status.
const (
	EventLog     EventType = "LOG" // the cause of a failure often comes as this
	EventError   EventType = "ERROR"
	EventDrift   EventType = "DRIFT"
	EventSummary EventType = "SUMMARY"
)

// Event is a line in the history of a stack.
type Event struct {
	Time                       time.Time
	Type                       EventType
	Message                    string
	ResourceType, ResourceName string
	ResourceKey                string // from count or for_each
	ResourceIDValue            string
	Elapsed                    time.Duration
}

// Address is that of the event's resource, or empty if it concerns none.
func (e Event) Address() string { return address(e.ResourceType, e.ResourceName, e.ResourceKey) }

// StackEvents lists the events of one deployment, or of all if deploymentID is empty, newest first.
func (c *Client) StackEvents(ctx context.Context, stack Ref, deploymentID string) iter.Seq2[Event, error] {
	return c.FilteredEvents(ctx, stack, deploymentID, EventFilter{})
}

// FilteredEvents lists those of StackEvents that pass the filter.
func (c *Client) FilteredEvents(
	ctx context.Context, stack Ref, deploymentID string, filter EventFilter,
) iter.Seq2[Event, error] {
	listed := paged(eventFrom, func(marker *string) (*[]model.StackEvent, *model.PageInfo, error) {
		reply, err := call(ctx, c, api.ListStackEvents, &model.ListStackEventsRequest{
			StackName: stack.Name, StackId: optional(stack.ID), DeploymentId: optional(deploymentID), Marker: marker,
			Filter: optional(filter.query()),
		})
		return value(reply).StackEvents, value(reply).PageInfo, err
	})
	return func(yield func(Event, error) bool) {
		for event, err := range listed {
			wanted := err != nil || filter.passes(event)
			if wanted && !yield(event, err) {
				return
			}
		}
	}
}

func eventFrom(event model.StackEvent) Event {
	return Event{
		Time:            timestamp(event.Time),
		Type:            EventType(enum(event.EventType)),
		Message:         value(event.EventMessage),
		ResourceType:    value(event.ResourceType),
		ResourceName:    value(event.ResourceName),
		ResourceKey:     value(event.ResourceKey),
		ResourceIDValue: value(event.ResourceIdValue),
		Elapsed:         time.Duration(value(event.ElapsedSeconds)) * time.Second,
	}
}
