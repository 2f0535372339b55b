package eval

import (
	"math"

	"github.com/zclconf/go-cty/cty"
)

// marks counts how often what goes into a value is made sensitive, and how often that is undone. Terraform updates a
// resource if other parts of an argument are sensitive than before, and the counts then differ.
type marks struct{ added, removed int }

var (
	unmarked = marks{}
	oneMark  = marks{added: 1}
)

// sensitive reports whether any part of the value may be so.
func (m marks) sensitive() bool { return m.added > 0 }

// plus cannot overflow, though each local of a long chain may double the counts.
func (m marks) plus(other marks) marks {
	const limit = math.MaxInt / 2
	return marks{added: min(m.added+other.added, limit), removed: min(m.removed+other.removed, limit)}
}

func marksOfCall(function string) marks {
	switch function {
	case "sensitive":
		return oneMark
	case "nonsensitive":
		return marks{removed: 1}
	default:
		return unmarked
	}
}

// marked is the value of a variable or an output that is declared sensitive.
func (t *term) marked() *term {
	marked := computed("sensitive", t)
	marked.marks = marked.marks.plus(oneMark)
	return marked
}

// marksForCaller reports whether a module's caller gets an output as sensitive.
func (s *scope) marksForCaller(output *declaration) bool {
	sensitive := output.arguments["sensitive"]
	return s.call != nil && sensitive != nil && !s.evaluate(sensitive, nil).RawEquals(cty.False)
}
