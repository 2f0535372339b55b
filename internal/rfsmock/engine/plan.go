package engine

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// jsonPlan is the output of terraform show. Unlike tfjson.Plan it leaves values as they are written, so that numbers
// stay exact.
type jsonPlan struct {
	Changes []jsonChange `json:"resource_changes"`
	Drift   []jsonChange `json:"resource_drift"`
	Outputs map[string]struct {
		Actions tfjson.Actions `json:"actions"`
	} `json:"output_changes"`
}

type jsonChange struct {
	Module   string              `json:"module_address"`
	Mode     tfjson.ResourceMode `json:"mode"`
	Type     string              `json:"type"`
	Name     string              `json:"name"`
	Key      json.RawMessage     `json:"index"`
	Provider string              `json:"provider_name"`
	Reason   string              `json:"action_reason"`
	Change   struct {
		Actions         tfjson.Actions             `json:"actions"`
		Before          map[string]json.RawMessage `json:"before"`
		After           map[string]json.RawMessage `json:"after"`
		Unknown         marks                      `json:"after_unknown"`
		BeforeSensitive marks                      `json:"before_sensitive"`
		AfterSensitive  marks                      `json:"after_sensitive"`
		ReplacePaths    [][]any                    `json:"replace_paths"`
		Importing       *tfjson.Importing          `json:"importing"`
	} `json:"change"`
}

// marks holds the attributes that are marked, in whole or in part.
type marks map[string]bool

// UnmarshalJSON reads a tree of booleans that mirrors a resource. For no resource it is just false.
func (m *marks) UnmarshalJSON(text []byte) error {
	var tree any
	if err := json.Unmarshal(text, &tree); err != nil {
		return err
	}
	attributes, _ := tree.(map[string]any)
	*m = marks{}
	for name, subtree := range attributes {
		if anyTrue(subtree) {
			(*m)[name] = true
		}
	}
	return nil
}

func anyTrue(tree any) bool {
	switch tree := tree.(type) {
	case []any:
		return slices.ContainsFunc(tree, anyTrue)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(tree)), anyTrue)
	}
	return tree == true
}

func parsePlan(text []byte) (*Plan, error) {
	var shown jsonPlan
	if err := json.Unmarshal(text, &shown); err != nil {
		return nil, fmt.Errorf("reading the plan: %w", err)
	}
	plan := &Plan{}
	for _, change := range shown.Changes {
		plan.Changes = append(plan.Changes, change.change())
	}
	for _, drift := range shown.Drift {
		if !drift.Change.Actions.NoOp() { // a resource that has only moved is listed too
			plan.Drift = append(plan.Drift, drift.change())
		}
	}
	for _, output := range shown.Outputs {
		plan.ChangesOutputs = plan.ChangesOutputs || !output.Actions.NoOp()
	}
	return plan, nil
}

func (c jsonChange) change() Change {
	change := Change{
		Address: Address{
			Module: c.Module, Data: c.Mode == tfjson.DataResourceMode, Type: c.Type, Name: c.Name, Key: c.Key,
		},
		Provider:  c.Provider,
		ID:        textOf(c.Change.Before["id"]),
		Actions:   c.Change.Actions,
		Reason:    c.Reason,
		Importing: c.Change.Importing != nil,
	}
	names := slices.Collect(maps.Keys(c.Change.Unknown))
	names = slices.AppendSeq(slices.AppendSeq(names, maps.Keys(c.Change.Before)), maps.Keys(c.Change.After))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		attribute := AttributeChange{
			Name:            name,
			Before:          nilIfNull(c.Change.Before[name]),
			After:           nilIfNull(c.Change.After[name]),
			Unknown:         c.Change.Unknown[name],
			BeforeSensitive: c.Change.BeforeSensitive[name],
			AfterSensitive:  c.Change.AfterSensitive[name],
			ForcesReplacement: slices.ContainsFunc(c.Change.ReplacePaths, func(path []any) bool {
				return len(path) > 0 && path[0] == name
			}),
		}
		if attribute.Before != nil || attribute.Changed() {
			change.Attributes = append(change.Attributes, attribute)
		}
	}
	return change
}

// textOf returns the text of a JSON string, and "" for any other value.
func textOf(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return ""
	}
	return text
}
