package template

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// CleanText returns a text file without a byte order mark, with LF line ends and, unless it is empty,
// exactly one final newline. It refuses a file that is too large or not UTF-8. The name labels the error.
func CleanText(name string, data []byte) (string, error) {
	if len(data) > MaxBytes {
		return "", tooLarge(name)
	}
	text := strings.TrimLeft(string(data), byteOrderMark)
	if strings.Contains(text, "\r") {
		text = lineEnds.Replace(text)
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		// UTF-16 of plain ASCII is valid UTF-8 but for its zero bytes.
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return "", problemf(name, number, "the file is not UTF-8 (it may be GBK, UTF-16 or binary); save it as UTF-8")
		}
	}
	if text = strings.TrimRight(text, "\n"); text == "" {
		return "", nil
	}
	return text + "\n", nil
}

// looksLikeJSON tells the two syntaxes apart where no file name does: HCL never begins with a bracket.
func looksLikeJSON(text []byte) bool {
	text = bytes.TrimLeft(text, byteOrderMark+" \t\r\n")
	return len(text) > 0 && (text[0] == '{' || text[0] == '[')
}

// lineAt returns the number of the line that holds a byte of the text.
func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
