package deploy

import (
	"cmp"
	"maps"
	"slices"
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

// ResourceChange is a change to one resource inside a stack.
type ResourceChange struct {
	Address    string
	Action     Action
	Attributes []string
	// ID is the physical id of a resource that exists. It tells apart those of one address in different modules.
	ID string
	// Before and After hold the non-null values of the arguments that change. They are nil unless values are shown.
	Before, After map[string]string

	instance instance
	// importedFirst means that the resource is imported, and then updated or replaced.
	importedFirst bool
	// formerly is the address before a move, and keyUnknown means that the change stands for any number of instances.
	// Only the preview of a stack set has them.
	formerly   instance
	keyUnknown bool
	// reported is what RFS says of the attributes, secrets included.
	reported []rfs.AttributeChange
}

// destroys is also true of an action that the provider does not know.
func (c ResourceChange) destroys() bool {
	return c.Action != Create && c.Action != Update && c.Action != Import
}

func (c ResourceChange) hasUnknownAction() bool { return symbols[c.Action] == "" }

// resourceKey identifies a resource.
type resourceKey struct {
	Address string `json:"address"`
	ID      string `json:"id,omitempty"`
}

func (c ResourceChange) key() resourceKey { return resourceKey{c.Address, c.ID} }

// Changes is what a deployment does, sorted by address. It is nil, and not empty, where that is not known.
type Changes []ResourceChange

func changesIn(items []rfs.PlanItem) Changes {
	changes := Changes{}
	for _, item := range items {
		if action := ActionOf(item); action != "" {
			changes = append(changes, ResourceChange{
				Address: item.Address(), Action: action, Attributes: changedAttributes(item, action),
				ID: item.ResourceID, instance: instanceOfItem(item), reported: item.Attributes,
				importedFirst: item.Imported && action != Import,
			})
		}
	}
	return changes.sorted()
}

// deletionOf is what deleting a stack does to its resources.
func deletionOf(resources []rfs.Resource) Changes {
	changes := Changes{}
	for _, resource := range resources {
		changes = append(changes, ResourceChange{
			Address: resource.Address(), Action: Delete, ID: resource.PhysicalID, instance: instanceOf(resource),
		})
	}
	return changes.sorted()
}

func (c Changes) sorted() Changes {
	slices.SortFunc(c, func(a, b ResourceChange) int {
		return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(a.Action, b.Action),
			slices.Compare(a.Attributes, b.Attributes), cmp.Compare(a.ID, b.ID))
	})
	return c
}

func (c Changes) filter(keep func(ResourceChange) bool) Changes {
	return slices.DeleteFunc(slices.Clone(c), func(change ResourceChange) bool { return !keep(change) })
}

// destroyed returns the keys of the resources that are deleted or replaced.
func (c Changes) destroyed() (keys []resourceKey) {
	for _, change := range c.filter(ResourceChange.destroys) {
		keys = append(keys, change.key())
	}
	return keys
}

// destroyedBeyond returns the changes that destroy more than the given resources. Each key allows one change.
func (c Changes) destroyedBeyond(keys []resourceKey) Changes {
	allowed := countsOf(keys)
	return c.filter(ResourceChange.destroys).filter(func(change ResourceChange) bool {
		allowed[change.key()]--
		return allowed[change.key()] < 0
	})
}

func countsOf[T comparable](elements []T) map[T]int {
	counts := map[T]int{}
	for _, element := range elements {
		counts[element]++
	}
	return counts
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
		name := argumentOf(attribute)
		if MayChange(attribute) && name != "id" {
			targetKnown := attribute.Target == nil || *attribute.Target != notYetKnown
			isKnown[name] = isKnown[name] || targetKnown
		}
	}
	var known, unknown []string
	for _, name := range slices.Sorted(maps.Keys(isKnown)) {
		if isKnown[name] {
			known = append(known, name)
		} else {
			unknown = append(unknown, name)
		}
	}
	return append(known, unknown...)
}

// argumentOf leaves out what follows an attribute's own name. That may be the key of a map, which is a value.
func argumentOf(attribute rfs.AttributeChange) string {
	return attribute.Name[:strings.IndexAny(attribute.Name+".", ".[")]
}

// MayChange is false for an attribute that RFS lists although its value stays the same.
func MayChange(attribute rfs.AttributeChange) bool {
	if attribute.Previous == nil || attribute.Target == nil {
		return attribute.Previous != attribute.Target
	}
	return *attribute.Previous != *attribute.Target || *attribute.Target == rfs.Masked
}

// sameActions reports whether both do the same things to the same resources.
func (c Changes) sameActions(other Changes) bool {
	return slices.EqualFunc(c, other, func(a, b ResourceChange) bool {
		return a.key() == b.key() && a.Action == b.Action
	})
}
