package deploy

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// Action is what a deployment does to a resource. One that RFS adds later appears under its own name, in lower case.
type Action string

// The actions that are known.
const (
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
	Import  Action = "import"
)

// ActionOf is empty for an item that changes nothing.
func ActionOf(item rfs.PlanItem) Action {
	switch {
	case item.Drifted || item.DataSource:
		return ""
	case item.Action == rfs.ActionNone && item.Imported:
		return Import
	}
	switch item.Action {
	case rfs.ActionNone:
		return ""
	case rfs.ActionAdd:
		return Create
	case rfs.ActionUpdate:
		return Update
	case rfs.ActionDelete:
		return Delete
	case rfs.ActionDeleteThenAdd, rfs.ActionAddThenDelete:
		return Replace
	default:
		return Action(strings.ToLower(cmp.Or(string(item.Action), "unknown")))
	}
}

// keepsResource is false for what is not understood.
func (a Action) keepsResource() bool { return a == "" || a == Create || a == Update || a == Import }

// ResourceChange is a change inside a stack. It names attributes, and holds no value.
type ResourceChange struct {
	Address    string
	Action     Action
	Attributes []string
}

// Changes is what a deployment does, sorted by address.
type Changes []ResourceChange

func changesIn(items []rfs.PlanItem, inputs inputTexts) Changes {
	changes := Changes{}
	for _, item := range items {
		if action := ActionOf(item); action != "" {
			changes = append(changes, ResourceChange{Address: inputs.address(item), Action: action, Attributes: changedAttributes(item, action)})
		}
	}
	slices.SortFunc(changes, func(a, b ResourceChange) int {
		return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(a.Action, b.Action), slices.Compare(a.Attributes, b.Attributes))
	})
	return changes
}

// notYetKnown is what RFS shows for a value that only the deployment will tell.
const notYetKnown = "(will be generated after apply)"

// changedAttributes lists first the attributes whose new value is known, since a replacement makes many others unknown.
func changedAttributes(item rfs.PlanItem, action Action) []string {
	if action == Create || action == Delete {
		return nil
	}
	isKnown := map[string]bool{}
	for _, attribute := range item.Attributes {
		// What follows the attribute's own name may be the key of a map, which is a value.
		name := attribute.Name[:strings.IndexAny(attribute.Name+".", ".[")]
		if MayChange(attribute) && name != "id" {
			isKnown[name] = isKnown[name] || attribute.Target == nil || *attribute.Target != notYetKnown
		}
	}
	var known, unknown []string
	for _, name := range sortedNames(isKnown) {
		if isKnown[name] {
			known = append(known, name)
		} else {
			unknown = append(unknown, name)
		}
	}
	return append(known, unknown...)
}

// MayChange is false for an attribute that RFS lists although its value stays the same.
func MayChange(attribute rfs.AttributeChange) bool {
	if attribute.Previous == nil || attribute.Target == nil {
		return attribute.Previous != attribute.Target
	}
	return *attribute.Previous != *attribute.Target || *attribute.Target == rfs.Masked
}

// SameActions reports whether both do the same things to the same resources.
func (c Changes) SameActions(other Changes) bool {
	return slices.EqualFunc(c, other, func(a, b ResourceChange) bool { return a.Address == b.Address && a.Action == b.Action })
}

// Counts is the number of resources for each action.
type Counts map[Action]int

// Added includes replacements, as Terraform's count does.
func (c Counts) Added() int { return c[Create] + c[Replace] }

// Destroyed includes replacements, as Terraform's count does.
func (c Counts) Destroyed() int { return c[Delete] + c[Replace] }

// Summary counts the changes in Terraform's words.
func (c Changes) Summary() string {
	if len(c) == 0 {
		return "only outputs, variables or the template's text change"
	}
	count := Counts{}
	for _, change := range c {
		count[change.Action]++
	}
	summary := fmt.Sprintf("%d to add, %d to change, %d to destroy", count.Added(), count[Update], count.Destroyed())
	if count[Import] > 0 {
		summary = fmt.Sprintf("%d to import, %s", count[Import], summary)
	}
	if other := len(c) - count[Create] - count[Update] - count[Replace] - count[Delete] - count[Import]; other > 0 {
		summary += fmt.Sprintf(", %d of another kind", other)
	}
	return summary
}

var symbols = map[Action]string{Create: "  +", Update: "  ~", Replace: "-/+", Delete: "  -", Import: " <="}

// maxAttributesShown bounds a line of String.
const maxAttributesShown = 6

// String lists the changes for people, the destructive ones first.
func (c Changes) String() string {
	var destructive, others []string
	for _, change := range c {
		names := change.Attributes
		if extra := len(names) - maxAttributesShown; extra > 0 {
			names = append(slices.Clip(names[:maxAttributesShown]), strconv.Itoa(extra)+" more")
		}
		line := cmp.Or(symbols[change.Action], "  ? "+string(change.Action)) + " " + change.Address
		if len(names) > 0 {
			line += " (" + strings.Join(names, ", ") + ")"
		}
		if change.Action.keepsResource() {
			others = append(others, line)
		} else {
			destructive = append(destructive, line)
		}
	}
	return strings.Join(append(destructive, others...), "\n")
}
