package template

import (
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
)

var closingBracket = map[byte]byte{'{': '}', '[': ']'}

// guardJSON refuses deep nesting and huge numbers. Expressions in strings are checked when they are parsed.
// It cannot use encoding/json, which stops at a syntax error where hcl's parser reads on.
func guardJSON(text string) hcl.Diagnostics {
	var awaited []byte // the closing brackets
	inString := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inString && (c == '"' || c == '\\') && endsInPrefixSign(text[:i]):
			return refusalAt(lineAt(text, i), prefixSignInJSON)
		case c == '"':
			inString = !inString
		case inString:
			if strings.HasPrefix(text[i:], `\"`) || strings.HasPrefix(text[i:], `\\`) {
				i++
			}
			inString = c >= ' ' // hcl ends a string at a control character
		case c == '{' || c == '[':
			awaited = append(awaited, closingBracket[c])
			if len(awaited) > MaxNesting {
				return refusalAt(lineAt(text, i), nestedTooDeep)
			}
		case c == '}' || c == ']':
			// The parser skips brackets to recover from a wrong one, so nothing after it can be counted.
			if len(awaited) == 0 || awaited[len(awaited)-1] != c {
				return refusalAt(lineAt(text, i), "this closing bracket does not match an opening one")
			}
			awaited = awaited[:len(awaited)-1]
		case '0' <= c && c <= '9':
			end := len(text) - len(strings.TrimLeft(text[i:], "0123456789.eE+-"))
			if hugeNumeral(text[i:end]) {
				return refusalAt(lineAt(text, i), numberTooLarge)
			}
			i = end - 1
		}
	}
	return nil
}

const prefixSignInJSON = `a character here joins the " or \ after it, which Terraform then misses; write it with \u`

// prefixSigns is Unicode's grapheme class Prepend.
const prefixSigns = "\u0600\u0601\u0602\u0603\u0604\u0605\u06DD\u070F\u0890\u0891\u08E2\u0D4E" +
	"\U000110BD\U000110CD\U000111C2\U000111C3\U000113D1\U0001193F\U00011941\U00011A3A" +
	"\U00011A84\U00011A85\U00011A86\U00011A87\U00011A88\U00011A89\U00011D46\U00011F02"

// endsInPrefixSign matters since hcl reads a string by graphemes, and so would take the next string for code.
func endsInPrefixSign(text string) bool {
	last, size := utf8.DecodeLastRuneInString(text)
	return size > 1 && strings.ContainsRune(prefixSigns, last)
}
