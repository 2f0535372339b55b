package engine

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
)

// logLine is a line of Terraform's machine-readable log.
type logLine struct {
	Type    EventKind `json:"type"`
	Message string    `json:"@message"`
	Hook    logHook   `json:"hook"`
	Change  logHook   `json:"change"`
	Changes struct {
		Operation string `json:"operation"`
	} `json:"changes"`
	Diagnostic logDiagnostic `json:"diagnostic"`
}

// diagnosticLine is the type of an error or a warning in the log, which is no event.
const diagnosticLine EventKind = "diagnostic"

type logDiagnostic struct {
	tfjson.Diagnostic
	Address string `json:"address"`
}

type logHook struct {
	Resource struct {
		Module   string          `json:"module"`
		Resource string          `json:"resource"`
		Type     string          `json:"resource_type"`
		Name     string          `json:"resource_name"`
		Key      json.RawMessage `json:"resource_key"`
	} `json:"resource"`
	Action  string  `json:"action"`
	IDKey   string  `json:"id_key"`
	IDValue string  `json:"id_value"`
	Elapsed float64 `json:"elapsed_seconds"`
}

// parseLog returns what happened, and apart from that the errors, which Terraform logs last.
func parseLog(log []byte) (events []Event, diagnostics []Diagnostic) {
	for text := range bytes.Lines(log) {
		var line logLine
		if json.Unmarshal(text, &line) != nil {
			continue // a CLI that fails early may write plain text
		}
		switch line.Type {
		case EventStart, EventComplete, EventErrored:
			events = append(events, line.event(line.Hook))
		case EventDrift:
			events = append(events, line.event(line.Change))
		case EventSummary:
			if line.Changes.Operation != "plan" {
				events = append(events, Event{Kind: EventSummary, Message: line.Message})
			}
		case diagnosticLine:
			if line.Diagnostic.Severity == tfjson.DiagnosticSeverityError {
				diagnostics = append(diagnostics, diagnosticOf(line.Diagnostic))
			}
		}
	}
	return events, diagnostics
}

func (l logLine) event(hook logHook) Event {
	resource := hook.Resource
	return Event{
		Kind:    l.Type,
		Message: l.Message,
		Resource: Address{
			Module: resource.Module, Data: strings.HasPrefix(resource.Resource, "data."),
			Type: resource.Type, Name: resource.Name, Key: nilIfNull(resource.Key),
		},
		Action:  hook.Action,
		IDKey:   hook.IDKey,
		IDValue: hook.IDValue,
		Elapsed: time.Duration(hook.Elapsed * float64(time.Second)),
	}
}

func diagnosticOf(logged logDiagnostic) Diagnostic {
	diagnostic := Diagnostic{Summary: logged.Summary, Detail: logged.Detail, Address: logged.Address}
	if at := logged.Range; at != nil {
		diagnostic.File, diagnostic.Line = at.Filename, at.Start.Line
	}
	return diagnostic
}

func nilIfNull(value json.RawMessage) json.RawMessage {
	if string(value) == "null" {
		return nil
	}
	return value
}
