package engine

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
)

// A Plan is what an apply of the same input would do.
type Plan struct {
	Changes        []Change // from the real to the wanted, resources that need nothing included
	Drift          []Change // from the recorded to the real
	ChangesOutputs bool
	Failure        *Failure // if set, the rest is empty
}

// A Result is the outcome of an apply or a destroy. After a failure it describes what was left.
type Result struct {
	State     []byte
	Events    []Event    // oldest first
	Outputs   []Output   // by name; Terraform keeps no output that is null
	Resources []Resource // managed resources only
	Failure   *Failure
}

// An Address identifies an instance of a resource or data source.
type Address struct {
	Module string // such as `module.network["a"]`; empty in the root module
	Data   bool
	Type   string
	Name   string
	Key    json.RawMessage // 0 under count, "a" with its quotes under for_each, otherwise nil
}

// String returns the address as Terraform writes it.
func (a Address) String() string {
	text := a.Type + "." + a.Name
	if a.Data {
		text = "data." + text
	}
	if a.Module != "" {
		text = a.Module + "." + text
	}
	if a.Key != nil {
		text += "[" + string(a.Key) + "]"
	}
	return text
}

// A Change is one item of a plan.
type Change struct {
	Address
	Provider   string // the full source address
	ID         string // empty if the resource does not exist yet
	Actions    tfjson.Actions
	Reason     string // Terraform's action_reason, such as "replace_because_cannot_update"
	Importing  bool
	Attributes []AttributeChange // by name; those that are null before and after are left out
}

// An AttributeChange is what a plan does to one top-level attribute or nested block type. A flag is set if it is true
// of any part of the value.
type AttributeChange struct {
	Name              string
	Before, After     json.RawMessage // nil if null; After lacks the parts that are unknown
	Unknown           bool
	BeforeSensitive   bool
	AfterSensitive    bool
	ForcesReplacement bool
}

// Changed reports whether the attribute is not known to keep its value.
func (a AttributeChange) Changed() bool {
	return a.Unknown || string(a.Before) != string(a.After)
}

// An EventKind is the type of a line in Terraform's JSON log.
type EventKind string

// The lines of the log that become events.
const (
	EventDrift    EventKind = "resource_drift"
	EventStart    EventKind = "apply_start"
	EventComplete EventKind = "apply_complete"
	EventErrored  EventKind = "apply_errored"
	EventSummary  EventKind = "change_summary" // of the finished run, never of its plan
)

// An Event is a line of Terraform's log.
type Event struct {
	Kind     EventKind
	Message  string  // Terraform's own line
	Resource Address // zero for a summary
	Action   string  // "create", "update", "delete" or "read"; a replacement is a delete and a create
	IDKey    string
	IDValue  string
	Elapsed  time.Duration
}

// An Output is an output of the root module.
type Output struct {
	Name        string
	Description string
	Type        json.RawMessage // such as ["list","string"]
	Value       json.RawMessage // in clear, even if sensitive
	Sensitive   bool
}

// A Resource is an instance in the state.
type Resource struct {
	Address
	ID         string
	Attributes []Attribute // by name, without the null ones
}

// An Attribute is a top-level attribute or nested block type of a resource.
type Attribute struct {
	Name      string
	Value     json.RawMessage // in clear, even if sensitive
	Sensitive bool            // in whole or in part
}

// A Failure holds the errors with which a template was refused or Terraform gave up.
type Failure struct {
	Diagnostics []Diagnostic
	Init        bool // the run got no further than terraform init
}

func (f *Failure) Error() string {
	texts := make([]string, len(f.Diagnostics))
	for i, diagnostic := range f.Diagnostics {
		texts[i] = diagnostic.String()
	}
	return strings.Join(texts, "\n")
}

// A Diagnostic is one error.
type Diagnostic struct {
	Summary string
	Detail  string
	Address string // of the resource, if the error is about one
	File    string // empty if the error has no place in the template
	Line    int
}

// String puts the error on one line, with Terraform's words for its resource and place.
func (d Diagnostic) String() string {
	text := d.Summary
	if d.Address != "" {
		text += ", with " + d.Address
	}
	if d.File != "" {
		text += fmt.Sprintf(", on %s line %d", d.File, d.Line)
	}
	if d.Detail != "" {
		text += ": " + strings.Join(strings.Fields(d.Detail), " ")
	}
	return text
}
