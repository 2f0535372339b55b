package deploy

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Guard holds patterns over type.name[index], in which * stands for any text. One without an index covers every instance.
type Guard []string

var patternForm = regexp.MustCompile(`^([\pL\pN_*-]+\.[\pL\pN_*-]+|[\pL\pN_*-]*\*)(\[.+\])?$`)

// ValidatePattern refuses a pattern that could never match.
func ValidatePattern(pattern string) error {
	switch {
	case strings.HasPrefix(pattern, "module."):
		return fmt.Errorf("%q names a module, but RFS does not say which module a resource is in; write type.name, which matches in any module", pattern)
	case !patternForm.MatchString(pattern):
		return fmt.Errorf("%q does not have the form type.name or type.name[index], where * stands for any text", pattern)
	default:
		return nil
	}
}

// splitPattern returns the patterns of a resource and of its index.
func splitPattern(pattern string) (resource, index string) {
	resource, index, indexed := strings.Cut(pattern, "[")
	if !indexed {
		return resource, "*"
	}
	index = strings.TrimSuffix(index, "]")
	// A key that is copied from a preview has its quotes and escapes.
	if key, err := strconv.Unquote(index); err == nil && index[0] == '"' {
		return resource, key
	}
	return resource, strings.Trim(index, `"`)
}

// globMatches is not path.Match, for which brackets and slashes are special: keys hold both.
func globMatches(pattern, text string) bool {
	literal, rest, open := strings.Cut(pattern, "*")
	text, found := strings.CutPrefix(text, literal)
	if !found || !open {
		return found && text == ""
	}
	for {
		if literal, rest, open = strings.Cut(rest, "*"); !open {
			return strings.HasSuffix(text, literal)
		}
		if _, text, found = strings.Cut(text, literal); !found {
			return false
		}
	}
}

// covers takes a resource without an index for instance 0, which Terraform makes it when count is added or removed.
func (g Guard) covers(resourceType, name, index string) bool {
	return slices.ContainsFunc(g, func(pattern string) bool {
		resource, wanted := splitPattern(pattern)
		return globMatches(resource, resourceType+"."+name) && globMatches(wanted, cmp.Or(index, "0"))
	})
}

// following also covers where moves take a resource of which any instance is covered, since RFS shows only the new address.
func (g Guard) following(moves []template.Move) Guard {
	g = slices.Clip(g)
	for i := 0; i < len(g); i++ {
		resource, _ := splitPattern(g[i])
		for _, move := range moves {
			if globMatches(resource, move.From) && !slices.Contains(g, move.To) {
				g = append(g, move.To)
			}
		}
	}
	return g
}

// Idle returns the patterns that match no resource of the template.
func (g Guard) Idle(deployed *template.Template) []string {
	names, complete := deployed.ResourceNames()
	if !complete {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(g), func(pattern string) bool {
		resource, _ := splitPattern(pattern)
		return slices.ContainsFunc(names, func(name string) bool { return globMatches(resource, name) })
	})
}

// ErrProtected marks a refusal by a Guard.
var ErrProtected = errors.New("protected_resources forbids this")

// Check refuses a preview that would delete or replace a resource that is covered.
func (g Guard) Check(preview *Preview) error {
	g = g.following(preview.moves)
	threats := slices.DeleteFunc(slices.Clone(preview.items), func(item rfs.PlanItem) bool {
		return ActionOf(item).keepsResource() || !g.covers(item.Type, item.Name, item.Index)
	})
	if len(threats) == 0 {
		return nil
	}
	return fmt.Errorf("%w deployment, which would delete or replace:\n\n%s\n\nIf that is intended, take them out of protected_resources",
		ErrProtected, changesIn(threats, preview.inputs))
}

// checkDeletion refuses to delete a stack that holds a resource that is covered.
func (g Guard) checkDeletion(resources []rfs.Resource, inputs inputTexts) error {
	var threats []rfs.PlanItem
	for _, resource := range resources {
		if g.covers(resource.Type, resource.Name, resource.Index) {
			threats = append(threats, rfs.PlanItem{Type: resource.Type, Name: resource.Name, Index: resource.Index, Action: rfs.ActionDelete})
		}
	}
	if len(threats) == 0 {
		return nil
	}
	return fmt.Errorf("%w deletion of the stack, which would delete:\n\n%s\n\n"+
		"If that is intended, first apply a change that takes them out of protected_resources, or that sets retain_all_resources",
		ErrProtected, changesIn(threats, inputs))
}
