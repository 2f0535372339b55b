package eval

import (
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// marks is a digest of the way by which secrets come into a value. Which of its parts Terraform takes for sensitive
// depends on every step of that way, so they are sure to be the same parts only if the marks are equal.
type marks uint64

const (
	unmarked marks = iota
	oneMark
)

var marksSeed = maphash.MakeSeed()

// sensitive reports whether any part of the value may be so.
func (m marks) sensitive() bool { return m != unmarked }

// then adds the next input of an operation.
func (m marks) then(next marks) marks {
	if !m.sensitive() && !next.sensitive() {
		return unmarked
	}
	return marks(maphash.Comparable(marksSeed, [2]marks{m, next})) | oneMark
}

// through adds the form of an expression, without its names and literals.
func (m marks) through(syntax hclsyntax.Expression) marks {
	if !m.sensitive() {
		return unmarked
	}
	visit(syntax, func(node hclsyntax.Node) {
		step := fmt.Sprintf("%T", node)
		if call, isCall := node.(functionCall); isCall {
			step = call.Name
		}
		m = m.then(marks(maphash.String(marksSeed, step)))
	})
	return m
}

func marksOfCall(function string) marks {
	if function == "sensitive" || function == "nonsensitive" {
		return oneMark
	}
	return unmarked
}

// marked is the value of a variable or an output that is declared sensitive.
func (t *term) marked() *term {
	marked := computed("sensitive", t)
	marked.marks, marked.beforeMarking = marked.marks.then(oneMark), t
	return marked
}

// marksForCaller reports whether a module's caller gets an output as sensitive.
func (s *scope) marksForCaller(output *declaration) bool {
	sensitive := output.arguments["sensitive"]
	return s.call != nil && sensitive != nil && !s.evaluate(sensitive, nil).RawEquals(cty.False)
}

// remarked returns the arguments of which other parts may be sensitive than before. For that alone, Terraform plans an
// update. It does not reach the provider, but it defers data sources and fires replace_triggered_by like any other.
func (c *comparison) remarked(after *Instance) []string {
	before := c.before[after.identity()]
	if before == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(before.argumentNames(), after.argumentNames()), func(name string) bool {
		return before.argumentOrNull(name).marks == after.argumentOrNull(name).marks
	})
}
