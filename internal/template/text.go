package template

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/edit"
)

const (
	byteOrderMark = "\uFEFF"
	notUTF8       = "the file is not UTF-8 (it may be GBK, UTF-16 or binary); save it as UTF-8"
)

var (
	toLF          = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	withoutBareCR = strings.NewReplacer("\r\n", "\r\n", "\r", "\n")
)

// CleanText returns a text file without a byte order mark, with LF line ends and, unless it is empty,
// exactly one final newline. It refuses a file that is too large or not UTF-8. The name labels the error.
func CleanText(name string, data []byte) (string, error) {
	text, err := writtenText(name, string(data))
	return clean(text), err
}

// writtenText changes only what Terraform or RFS would refuse: a byte order mark, and CR alone as a line end.
// CRLF stays, since it is part of the value of a heredoc.
func writtenText(name, raw string) (string, error) {
	if len(raw) > MaxBytes {
		return "", tooLarge(name)
	}
	text := strings.TrimLeft(raw, byteOrderMark)
	if strings.Count(text, "\r") != strings.Count(text, "\r\n") {
		text = withoutBareCR.Replace(text)
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		// UTF-16 of plain ASCII is valid UTF-8 but for its zero bytes.
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return "", problemf(name, number, notUTF8)
		}
	}
	return text, nil
}

func clean(text string) string {
	if strings.Contains(text, "\r") {
		text = toLF.Replace(text)
	}
	return withFinalLineEnd(text)
}

// withFinalLineEnd ends a text with exactly one line end, unless it is empty.
func withFinalLineEnd(text string) string {
	trimmed := strings.TrimRight(text, "\r\n")
	if trimmed == "" {
		return ""
	}
	return trimmed + edit.LineEnd(text)
}

// looksLikeJSON tells the two syntaxes apart where no file name does: HCL never begins with a bracket.
func looksLikeJSON(text []byte) bool {
	text = bytes.TrimLeft(text, byteOrderMark+" \t\r\n")
	return len(text) > 0 && (text[0] == '{' || text[0] == '[')
}

// lineAt returns the number of the line that holds a byte of the text.
func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
