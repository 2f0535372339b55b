package deploy

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Counts is the number of resources for each action.
type Counts map[Action]int

// Counts counts the resources.
func (c Changes) Counts() Counts {
	count := Counts{}
	for _, change := range c {
		count[change.Action]++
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
	if other := len(c.filter(ResourceChange.strange)); other > 0 {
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
		if change.destroys() {
			destructive = append(destructive, line)
		} else {
			others = append(others, line)
		}
	}
	return strings.Join(append(destructive, others...), "\n")
}
