package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// marks names, in order, all that may decide which parts of a value are sensitive: the variables and outputs that are
// declared so, and the calls of sensitive and nonsensitive.
type marks []string

// sensitive reports whether any part of the value may be so.
func (m marks) sensitive() bool { return len(m) > 0 }

func (m marks) union(other marks) marks {
	if len(m) == 0 {
		return other
	}
	if len(other) == 0 || slices.Equal(m, other) {
		return m
	}
	both := slices.Concat(m, other)
	slices.Sort(both)
	return slices.Compact(both)
}

// marksOfCall tells calls apart by what they refer to.
func marksOfCall(call *hclsyntax.FunctionCallExpr) marks {
	if call.Name != "sensitive" && call.Name != "nonsensitive" {
		return nil
	}
	words := []string{call.Name}
	for _, reference := range call.Variables() {
		words = append(words, spell(reference))
	}
	return marks{strings.Join(words, " ")}
}

// marked is the value of a variable or an output that is declared sensitive.
func (t *term) marked(address string) *term {
	marked := computed("sensitive", t)
	marked.marks = marked.marks.union(marks{address})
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
		return slices.Equal(before.argumentOrNull(name).marks, after.argumentOrNull(name).marks)
	})
}
