package deploy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
)

// Counts is the number of resources for each action.
type Counts map[Action]int

// Counts counts the resources. One that is imported and then changed counts as both, as in Terraform.
func (c Changes) Counts() Counts {
	count := Counts{}
	for _, change := range c {
		count[change.Action]++
		if change.importedFirst {
			count[Import]++
		}
	}
	return count
}

// Added includes replacements, as Terraform's count does.
func (c Counts) Added() int { return c[Create] + c[Replace] }

// Destroyed includes replacements, as Terraform's count does.
func (c Counts) Destroyed() int { return c[Delete] + c[Replace] }

// Summary counts the changes in Terraform's words.
func (c Changes) Summary() string {
	count := c.Counts()
	summary := fmt.Sprintf("%d to add, %d to change, %d to destroy", count.Added(), count[Update], count.Destroyed())
	if count[Import] > 0 {
		summary = fmt.Sprintf("%d to import, %s", count[Import], summary)
	}
	if other := len(c.filter(ResourceChange.hasUnknownAction)); other > 0 {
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
		names := abridged(change.Attributes, maxAttributesShown)
		line := cmp.Or(symbols[change.Action], "  ? "+string(change.Action)) + " " + change.Address
		if len(names) > 0 {
			line += " (" + strings.Join(names, ", ") + ")"
		}
		if change.importedFirst {
			line += ", once imported"
		}
		line += change.valueLines()
		if change.destroys() {
			destructive = append(destructive, line)
		} else {
			others = append(others, line)
		}
	}
	return strings.Join(append(destructive, others...), "\n")
}

// joinParagraphs passes over a first paragraph that is empty, as the list of no changes is.
func joinParagraphs(paragraphs ...string) string {
	return strings.TrimLeft(strings.Join(paragraphs, "\n\n"), "\n")
}

func abridged(names []string, limit int) []string {
	if extra := len(names) - limit; extra > 0 {
		return append(slices.Clip(names[:limit]), strconv.Itoa(extra)+" more")
	}
	return names
}

// maxValueShown bounds a value in a line of String.
const maxValueShown = 100

func (c ResourceChange) valueLines() string {
	show := func(values map[string]string, name string) string {
		switch value, isSet := values[name]; {
		case !isSet:
			return "null"
		case value == notYetKnown:
			return "(known after apply)"
		case value == content.Hidden:
			return value
		case utf8.RuneCountInString(value) > maxValueShown:
			return fmt.Sprintf("%.*q...", maxValueShown, value)
		default:
			return strconv.Quote(value)
		}
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(c.Before)), maps.Keys(c.After))
	slices.Sort(names)
	var lines strings.Builder
	for _, name := range slices.Compact(names) {
		fmt.Fprintf(&lines, "\n        %s = ", name)
		if c.Action != Create {
			lines.WriteString(show(c.Before, name) + " -> ")
		}
		lines.WriteString(show(c.After, name))
	}
	return lines.String()
}
