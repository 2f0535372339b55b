package rfsmock

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

const (
	eventLog     = "LOG"
	eventError   = "ERROR"
	eventDrift   = "DRIFT"
	eventSummary = "SUMMARY"
)

type event struct {
	Time         string `json:"time"`
	Type         string `json:"event_type"`
	Message      string `json:"event_message"`
	ResourceType string `json:"resource_type,omitempty"`
	ResourceName string `json:"resource_name,omitempty"`
	ResourceKey  string `json:"resource_key,omitempty"`
	IDKey        string `json:"resource_id_key,omitempty"`
	IDValue      string `json:"resource_id_value,omitempty"`
	Elapsed      int    `json:"elapsed_seconds,omitempty"`

	deploymentID string
}

var eventFields = []string{
	"time", "event_type", "event_message", "resource_type", "resource_name", "resource_key",
	"resource_id_key", "resource_id_value", "elapsed_seconds",
}

// The type of an event about a resource is one of these words followed by one of these suffixes.
var (
	eventActions = map[string]string{"create": "CREATION", "update": "UPDATE", "delete": "DELETION"}
	eventStages  = map[engine.EventKind]string{
		engine.EventStart: "_IN_PROGRESS", engine.EventComplete: "_COMPLETE", engine.EventErrored: "_FAILED",
	}
)

// isResourceStatus reports whether a line of Terraform's log is about a resource's creation, update or deletion.
func isResourceStatus(line engine.Event) bool {
	return eventActions[line.Action] != "" && eventStages[line.Kind] != ""
}

// eventOf gives a line of Terraform's log as RFS does.
func eventOf(line engine.Event) event {
	e := event{
		Type: eventLog, Message: line.Message,
		ResourceType: line.Resource.Type, ResourceName: line.Resource.Name, ResourceKey: plainText(line.Resource.Key),
		IDKey: line.IDKey, IDValue: line.IDValue, Elapsed: int(line.Elapsed.Seconds()),
	}
	switch {
	case line.Kind == engine.EventDrift:
		e.Type = eventDrift
	case line.Kind == engine.EventSummary:
		e.Type = eventSummary
	case isResourceStatus(line):
		e.Type = eventActions[line.Action] + eventStages[line.Kind]
	}
	return e
}

// openEvents makes a deployment id known.
func (s *Server) openEvents(st *stack, deploymentID string) {
	st.eventsFrom[deploymentID] = time.Now().Add(s.config.Readings.LateEvents)
}

func (s *Server) logEvent(r *run, e event) {
	e.Time, e.deploymentID = wholeSeconds(s.now()), r.eventsID
	r.stack.events = append(r.stack.events, e)
}

// record keeps what an apply or a destroy did and left behind.
func (s *Server) record(r *run, result *engine.Result) {
	st := r.stack
	st.state, st.outputs, st.resources = result.State, result.Outputs, result.Resources
	maps.DeleteFunc(st.resourceEvents, func(_ string, e event) bool { return e.Type == "CREATION_FAILED" })
	for _, line := range result.Events {
		e := eventOf(line)
		if isResourceStatus(line) {
			st.resourceEvents[line.Resource.String()] = e
		}
		r.noteResource(e.Type, line.Resource.String())
		s.logEvent(r, e)
	}
}

func (s *Server) listStackEvents(c *call, st *stack) (any, error) {
	id := c.query.Get("deployment_id")
	if err := checkID("deployment_id", id); err != nil {
		return nil, err
	}
	from, started := st.eventsFrom[id]
	visible := started && !time.Now().Before(from)
	if id != "" && !visible {
		return nil, notFound.with("The deployment %s does not exist", id)
	}
	wanted, err := parseFilter(c, "event_type", "resource_type", "resource_name")
	if err != nil {
		return nil, err
	}
	var events []event
	for _, e := range slices.Backward(st.events) {
		ofResource := wanted.allows("resource_type", e.ResourceType) && wanted.allows("resource_name", e.ResourceName)
		if fits(id, e.deploymentID) && ofResource && wanted.allows("event_type", e.Type) {
			events = append(events, e)
		}
	}
	if !c.query.Has("field") {
		return page(c, "stack_events", events)
	}
	trimmed, err := onlyFields(events, strings.Split(c.query.Get("field"), ","))
	if err != nil {
		return nil, err
	}
	return page(c, "stack_events", trimmed)
}

func onlyFields(events []event, fields []string) (trimmed []map[string]any, err error) {
	for _, field := range fields {
		if !slices.Contains(eventFields, field) {
			return nil, invalid.with("An event has no field %q", field)
		}
	}
	encoded, err := json.Marshal(events)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(encoded, &trimmed)
	for _, e := range trimmed {
		maps.DeleteFunc(e, func(field string, _ any) bool { return !slices.Contains(fields, field) })
	}
	return trimmed, err
}
