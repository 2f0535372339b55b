package port

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"
)

// literal spells a string, a bool or a set of strings, on one line.
func literal(value cty.Value) string {
	switch value.Type() {
	case cty.String:
		return quote(value.AsString())
	case cty.Bool:
		return strconv.FormatBool(value.True())
	}
	var elements []string
	for _, element := range value.AsValueSlice() {
		elements = append(elements, literal(element))
	}
	// compact gives even an empty list the element type string.
	return "toset(compact([" + strings.Join(elements, ", ") + "]))"
}

func quote(text string) string { return `"` + escape(text) + `"` }

var escapes = map[rune]string{'"': `\"`, '\\': `\\`, '\n': `\n`, '\r': `\r`, '\t': `\t`}

// escape spells a text for the inside of a quoted string. It leaves no $ or % as it is: what follows could make a
// directive of one, and hcl takes quadratic time over many.
func escape(text string) string {
	escaped := make([]byte, 0, len(text)+len(text)/8)
	for _, r := range text {
		switch {
		case !strings.ContainsRune(`"\$%`, r) && unicode.IsPrint(r):
			escaped = append(escaped, string(r)...)
		case escapes[r] != "":
			escaped = append(escaped, escapes[r]...)
		case r <= 0xFFFF:
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		default:
			escaped = fmt.Appendf(escaped, `\U%08x`, r)
		}
	}
	return string(escaped)
}
