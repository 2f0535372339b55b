package template

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// guardJSON refuses deep nesting and huge numbers. Expressions in strings are checked when they are parsed.
// It cannot use encoding/json, which stops at a syntax error where hcl's parser reads on.
func guardJSON(text string) hcl.Diagnostics {
	depth, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			inString = !inString
		case inString:
			if c == '\\' {
				i++
			}
			inString = c != '\n'
		case c == '{' || c == '[':
			if depth++; depth > MaxNesting {
				return refusalAt(lineAt(text, i), faultNesting)
			}
		case c == '}' || c == ']':
			depth = max(depth-1, 0)
		case '0' <= c && c <= '9':
			end := len(text) - len(strings.TrimLeft(text[i:], "0123456789.eE+-"))
			if hugeNumeral(text[i:end]) {
				return refusalAt(lineAt(text, i), faultNumber)
			}
			i = end - 1
		}
	}
	return nil
}
