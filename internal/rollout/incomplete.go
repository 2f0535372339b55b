package rollout

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Incomplete is a rollout that left some instances short of their goal.
type Incomplete struct {
	// Failed gives the cause for each instance that failed.
	Failed map[Pair]string
	// Skipped lists the other instances of the waves that started: RFS cancelled them, or no operation was sent.
	Skipped []Pair
	// Spared lists the waves that did not start.
	Spared []Wave
	// Stopped says why the rollout ended early, if it did.
	Stopped string
}

// maxListed is how many instances a list names. A plan's instances attribute has them all.
const maxListed = 10

func (e *Incomplete) Error() string {
	byCause := map[string][]Pair{}
	for _, pair := range sortedPairs(e.Failed) {
		byCause[e.Failed[pair]] = append(byCause[e.Failed[pair]], pair)
	}
	var paragraphs []string
	for _, cause := range slices.Sorted(maps.Keys(byCause)) {
		pairs := byCause[cause]
		all := list(pairs, len(pairs))
		paragraphs = append(paragraphs, fmt.Sprintf("%s failed:\n%s\n%s", count(len(pairs)), all, cause))
	}
	if e.Stopped != "" {
		paragraphs = append(paragraphs, e.Stopped)
	}
	if skipped := e.Skipped; len(skipped) > 0 {
		paragraphs = append(paragraphs, count(len(skipped))+" cancelled or not started:\n"+List(skipped))
	}
	if len(e.Spared) > 0 {
		paragraphs = append(paragraphs, "These waves were spared:\n"+DescribeWaves(e.Spared))
	}
	return strings.Join(paragraphs, "\n\n")
}

func count(instances int) string {
	if instances == 1 {
		return "1 instance"
	}
	return fmt.Sprintf("%d instances", instances)
}

// List names the first of some pairs, on indented lines.
func List(pairs []Pair) string { return list(pairs, maxListed) }

func list(pairs []Pair, limit int) string {
	var lines []string
	for _, pair := range pairs[:min(limit, len(pairs))] {
		lines = append(lines, "  "+pair.String())
	}
	if more := len(pairs) - limit; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return strings.Join(lines, "\n")
}
