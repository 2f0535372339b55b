package deploy

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
)

// instance is the address of a resource instance, as far as RFS gives it: without a module.
type instance struct {
	resource string // type.name
	index    string
}

func instanceOf(resource rfs.Resource) instance {
	return instance{resource.Type + "." + resource.Name, resource.Index}
}

func instanceOfItem(item rfs.PlanItem) instance {
	return instance{item.Type + "." + item.Name, item.Index}
}

func instanceOfEvaluated(resource *eval.Instance) instance {
	return instance{resource.Resource(), resource.Key()}
}

func (i instance) resourceType() string {
	resourceType, _, _ := strings.Cut(i.resource, ".")
	return resourceType
}

// canonical takes a resource without an index for instance 0, which Terraform makes it when count is added or removed.
func (i instance) canonical() instance { return instance{i.resource, cmp.Or(i.index, "0")} }

func (i instance) sameAs(other instance) bool { return i.canonical() == other.canonical() }

// pattern is type.name or type.name[index], in which * stands for any text. One without an index covers every instance.
type pattern instance

var (
	patternForm = regexp.MustCompile(`(?s)^([\pL\pN_*-]+\.[\pL\pN_*-]+|[\pL\pN_*-]*\*)(\[(.+)\])?$`)
	bareIndex   = regexp.MustCompile(`^[\pL\pN_*./:@-]+$`)
)

// ValidatePattern refuses a pattern that could never match.
func ValidatePattern(text string) error {
	if strings.HasPrefix(text, "module.") {
		return fmt.Errorf("%q names a module, but RFS does not say which module a resource is in; "+
			"write type.name, which matches in any module", text)
	}
	parts := patternForm.FindStringSubmatch(text)
	if parts == nil {
		return fmt.Errorf("%q does not have the form type.name or type.name[index], where * stands for any text", text)
	}
	index := parts[3]
	_, quoted := unquoteKey(index)
	wellFormed := index == "" || quoted || bareIndex.MatchString(index)
	if !wellFormed {
		return fmt.Errorf(`the index in %q is malformed; write a number, or a key in double quotes such as [\"prod\"]`,
			text)
	}
	return nil
}

// unquoteKey reads a key that is written as a preview shows it.
func unquoteKey(index string) (key string, quoted bool) {
	key, err := strconv.Unquote(index)
	return key, err == nil && index[0] == '"'
}

func parsePattern(text string) pattern {
	resource, index, indexed := strings.Cut(text, "[")
	if !indexed {
		return pattern{resource, "*"}
	}
	index = strings.TrimSuffix(index, "]")
	if key, quoted := unquoteKey(index); quoted {
		return pattern{resource, key}
	}
	return pattern{resource, index}
}

// names reports whether the pattern is about a resource, whatever the index.
func (p pattern) names(resource string) bool { return globMatches(p.resource, resource) }

// matches takes an empty index for instance 0 as well as for the key "", since RFS writes both alike.
func (p pattern) matches(i instance) bool {
	return p.names(i.resource) && (globMatches(p.index, i.index) || globMatches(p.index, cmp.Or(i.index, "0")))
}

// globMatches is not path.Match, for which brackets and slashes are special: keys hold both.
func globMatches(glob, text string) bool {
	literal, rest, open := strings.Cut(glob, "*")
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
