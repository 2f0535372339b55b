package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

const (
	stackType         = "rfs_stack"
	stackSetType      = "rfs_stack_set"
	executionPlanType = "rfs_execution_plan"
)

// plan is what "terraform show -json" says of a saved plan.
type plan struct {
	stacks []stack
	// others counts the other resources that change.
	others int
}

// stack is the change of a stack, a stack set or an approved execution plan.
type stack struct {
	address, resourceType string

	Actions       []string
	Before, After attributes
	Unknown       struct {
		// Changes is true if the whole list is unknown, and otherwise has the list's shape.
		Changes   any
		Status    bool
		ReceiptID bool `json:"receipt_id"`
	} `json:"after_unknown"`
}

type attributes struct {
	Name    string
	Retain  bool `json:"retain_all_resources"`
	Changes []change
}

// change is an element of the attribute "changes".
type change struct {
	Address, Action string
	// Attributes are names. In an execution plan they are objects with sensitive values, which are not shown.
	Attributes    []any
	Before, After map[string]string
	// Instances are the first of those that the change of a stack set concerns.
	Instances     []string
	InstanceCount int `json:"instance_count"`
}

func parsePlan(data []byte) (parsed plan, err error) {
	var shown struct {
		PlannedValues   *struct{} `json:"planned_values"`
		Errored         bool
		ResourceChanges []struct {
			Address, Mode, Type string
			Change              json.RawMessage
		} `json:"resource_changes"`
	}
	const notAPlan = `this is not what "terraform show -json" prints for a saved plan, in UTF-8`
	switch err := json.Unmarshal(data, &shown); {
	case err != nil:
		return parsed, fmt.Errorf("%s: %w", notAPlan, err)
	case shown.PlannedValues == nil:
		return parsed, errors.New(notAPlan)
	case shown.Errored:
		return parsed, errors.New("the plan has failed, so it does not hold all changes")
	}
	for _, resource := range shown.ResourceChanges {
		var change struct{ Actions []string }
		if err := json.Unmarshal(resource.Change, &change); err != nil {
			return parsed, fmt.Errorf("%s: %w", resource.Address, err)
		}
		if resource.Mode != "managed" || slices.Contains(change.Actions, "no-op") {
			continue
		}
		s := stack{address: resource.Address, resourceType: resource.Type}
		if slices.Contains([]string{stackType, stackSetType, executionPlanType}, resource.Type) {
			if err := json.Unmarshal(resource.Change, &s); err != nil {
				return parsed, fmt.Errorf("%s: %w", resource.Address, err)
			}
		}
		if s.mayChangeResources() {
			parsed.stacks = append(parsed.stacks, s)
		} else {
			parsed.others++
		}
	}
	return parsed, nil
}

func (s stack) does(action string) bool { return slices.Contains(s.Actions, action) }

func (s stack) mayChangeResources() bool {
	if s.resourceType == executionPlanType {
		return s.does("update") && s.Unknown.Status
	}
	return s.resourceType == stackType || s.resourceType == stackSetType
}

// destroys reports whether the plan lets its apply delete or replace something inside.
func (s stack) destroys() bool {
	isDestroyed := s.does("delete") && !s.Before.Retain
	return isDestroyed || s.mayDestroyUnlisted() || slices.ContainsFunc(s.After.Changes, change.destroys)
}

// mayDestroyUnlisted reports whether the apply may destroy resources that the saved plan does not name. A stack needs a
// receipt to do so, and a stack set does not.
func (s stack) mayDestroyUnlisted() bool {
	updatesSet := s.resourceType == stackSetType && s.does("update")
	return s.Unknown.ReceiptID || updatesSet && s.unlisted()
}

// unlisted reports whether resources may change which the saved plan does not name.
func (s stack) unlisted() bool { return s.Unknown.Changes == true }

// destroys is also true of an action that this program does not know.
func (c change) destroys() bool {
	return !slices.Contains([]string{"create", "update", "import"}, c.Action)
}
