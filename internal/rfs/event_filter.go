package rfs

import (
	"regexp"
	"slices"
	"strings"
)

// EventTypes lists the types of event that RFS documents.
func EventTypes() []string {
	return []string{
		string(EventLog), string(EventError), string(EventDrift), string(EventSummary),
		"CREATION_IN_PROGRESS", "CREATION_COMPLETE", "CREATION_FAILED",
		"UPDATE_IN_PROGRESS", "UPDATE_COMPLETE", "UPDATE_FAILED",
		"DELETION_IN_PROGRESS", "DELETION_COMPLETE", "DELETION_FAILED",
	}
}

// EventFilter passes an event that has one of the values of each list. An empty list passes every event.
type EventFilter struct{ Types, ResourceTypes, ResourceNames []string }

func (f EventFilter) passes(event Event) bool {
	allows := func(values []string, value string) bool { return len(values) == 0 || slices.Contains(values, value) }
	return allows(f.Types, string(event.Type)) &&
		allows(f.ResourceTypes, event.ResourceType) &&
		allows(f.ResourceNames, event.ResourceName)
}

// filterValue is what RFS takes in a filter. A resource's name may also have hyphens, or be in another script.
var filterValue = regexp.MustCompile(`^\w+$`)

// query is as much of the filter as RFS can apply, in the form "a==x|a==y,b==z".
func (f EventFilter) query() string {
	var conditions []string
	add := func(key string, values []string) {
		unfit := slices.ContainsFunc(values, func(value string) bool { return !filterValue.MatchString(value) })
		if len(values) > 0 && !unfit {
			conditions = append(conditions, key+"=="+strings.Join(values, "|"+key+"=="))
		}
	}
	add("event_type", f.Types)
	add("resource_type", f.ResourceTypes)
	add("resource_name", f.ResourceNames)
	return strings.Join(conditions, ",")
}
