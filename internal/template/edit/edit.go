// Package edit changes the text of a .tf or .tf.json file by source ranges, and keeps track of its lines.
package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

const space = " \t\r\n"

// Edit replaces the bytes from Start up to End.
type Edit struct {
	Start, End int
	Text       string
}

// Replace puts a text in the place of a range.
func Replace(at hcl.Range, text string) Edit { return Edit{at.Start.Byte, at.End.Byte, text} }

// Insert puts a text before the byte at an offset.
func Insert(offset int, text string) Edit { return Edit{offset, offset, text} }

// Edits belong to one text. An edit that starts within the range of another has no effect.
type Edits []Edit

// Sorted returns the edits that have an effect, in the order of the text.
func (es Edits) Sorted() (sorted Edits) {
	done := 0
	for _, e := range slices.SortedStableFunc(slices.Values(es), inTextOrder) {
		if e.Start >= done {
			sorted, done = append(sorted, e), e.End
		}
	}
	return sorted
}

func inTextOrder(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) }

// Apply returns the edited text.
func (es Edits) Apply(text string) string { return es.Sorted().ApplyWithin(text, 0, len(text)) }

// ApplyWithin returns one part of the edited text. The edits must be sorted.
func (es Edits) ApplyWithin(text string, start, end int) string {
	first, _ := slices.BinarySearchFunc(es, start, func(e Edit, offset int) int { return e.Start - offset })
	var edited strings.Builder
	for _, e := range es[first:] {
		if e.End > end {
			break
		}
		edited.WriteString(text[start:e.Start])
		edited.WriteString(e.Text)
		start = e.End
	}
	edited.WriteString(text[start:end])
	return edited.String()
}

// OriginalLine returns the line of text that a line of the edited text comes from.
// The lines that an edit has written all come from the line on which it starts.
func (es Edits) OriginalLine(text string, editedLine int) int {
	original, edited, done := 1, 1, 0
	for _, e := range es.Sorted() {
		untouched := strings.Count(text[done:e.Start], "\n")
		if editedLine <= edited+untouched {
			break
		}
		original += untouched
		edited += untouched + strings.Count(e.Text, "\n")
		if editedLine < edited {
			return original
		}
		original += strings.Count(text[e.Start:e.End], "\n")
		done = e.End
	}
	return original + editedLine - edited
}

// Remove takes arguments or blocks out of a text, and leaves every other line where it was.
// In JSON they are properties or the elements of an array, and each takes a comma along.
func Remove(text string, isJSON bool, members ...hcl.Range) (edits Edits) {
	byStart := func(a, b hcl.Range) int { return a.Start.Byte - b.Start.Byte }
	for _, member := range slices.SortedFunc(slices.Values(members), byStart) {
		e := Replace(member, "")
		last := len(edits) - 1
		followsLast := isJSON && last >= 0 && strings.Trim(text[edits[last].End:e.Start], space) == ""
		if followsLast {
			e.Start, edits = edits[last].Start, edits[:last] // Neighbours go as one.
		}
		before, after := strings.TrimRight(text[:e.Start], space), strings.TrimLeft(text[e.End:], space)
		switch {
		case isJSON && strings.HasPrefix(after, ","):
			e.End = len(text) - len(after) + 1
		case isJSON && strings.HasSuffix(before, ","):
			e.Start = len(before) - 1
		}
		edits = append(edits, e)
	}
	for i, e := range edits {
		edits[i].Text = strings.Repeat(LineEnd(text), strings.Count(text[e.Start:e.End], "\n"))
	}
	return edits
}

// AddProperty puts a property at the end of the JSON object whose closing brace is at an offset.
func AddProperty(text string, closingBrace int, property string) Edit {
	before := strings.TrimRight(text[:closingBrace], space)
	if !strings.HasSuffix(before, "{") {
		property = ", " + property
	}
	return Insert(len(before), property)
}

// LineEnd returns what the first line of a text ends in.
func LineEnd(text string) string {
	if first, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}
