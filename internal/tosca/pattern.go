package tosca

import (
	"regexp"
	"strings"
)

var (
	placeholder   = regexp.MustCompile(`\$\{<[\w.]+>\}|<[\w.]+>`)
	plainString   = regexp.MustCompile(`^"[\w-]*"$`)
	choicePattern = regexp.MustCompile(`^<([\w.]+)> \? (.+) : (.+)$`)
)

// fill makes an expression of one of the element's patterns. A choice by a literal is made at once.
func (w resourceWriter) fill(pattern string) expression {
	if plainString.MatchString(pattern) {
		return stringLiteral(pattern[1 : len(pattern)-1])
	}
	if parts := choicePattern.FindStringSubmatch(pattern); parts != nil {
		switch condition := w.placeholder(parts[1]); condition.code {
		case "true":
			return w.fill(parts[2])
		case "false":
			return w.fill(parts[3])
		default:
			return conditional(condition, w.fill(parts[2]), w.fill(parts[3]))
		}
	}
	return expression{code: placeholder.ReplaceAllStringFunc(pattern, func(match string) string {
		if match[0] == '<' {
			return w.placeholder(match[1 : len(match)-1]).operand()
		}
		e := w.placeholder(match[3 : len(match)-2])
		if e.literal && needsNoEscapes.MatchString(e.text) {
			return e.text
		}
		return "${" + e.code + "}"
	})}
}

func (w resourceWriter) placeholder(name string) expression {
	switch {
	case name == "each":
		return w.each
	case strings.HasPrefix(name, "each."):
		return w.field(w.each, &property{Name: strings.TrimPrefix(name, "each."), Required: true})
	case name == "node":
		return stringLiteral(cloudName(w.node.id))
	case name == "label":
		return expression{code: w.node.id}
	case name == "self" && w.node.counted():
		return expression{code: w.node.address() + "[0]"}
	case name == "self":
		return expression{code: w.node.address()}
	case isPseudoInput(name):
		return w.pseudoInput(name)
	}
	return w.property(name)
}
