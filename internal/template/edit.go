package template

import "slices"

type span struct{ start, end int }

// edit replaces a span of a text.
type edit struct {
	span
	text string
}

// edits do not overlap.
type edits []edit

// apply sorts the edits, and returns the text with them made.
func (es edits) apply(text string) []byte {
	slices.SortStableFunc(es, func(a, b edit) int { return a.start - b.start })
	edited, done := make([]byte, 0, len(text)), 0
	for _, e := range es {
		edited = append(append(edited, text[done:e.start]...), e.text...)
		done = e.end
	}
	return append(edited, text[done:]...)
}
