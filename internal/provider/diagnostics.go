package provider

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
)

// report is the one place where errors become diagnostics. Errors about inputs each point at their attribute.
func report(diags *diag.Diagnostics, summary string, err error) {
	if err == nil {
		return
	}
	summary = printable(summary)
	inputs, ok := errors.AsType[content.InputErrors](err)
	if !ok {
		diags.AddError(summary, contextErrors.Replace(sentence(err))+timeoutAdvice(err))
		return
	}
	for _, input := range inputs {
		if mayHoldSecret(input.Input) {
			diags.AddError(summary, printable(input.Error()))
		} else {
			diags.AddAttributeError(path.Root(input.Input), summary, printable(input.Error()))
		}
	}
}

// contextErrors puts the errors of a context that has ended in a user's words.
var contextErrors = strings.NewReplacer(
	context.Canceled.Error(), "interrupted", context.DeadlineExceeded.Error(), "timed out",
)

// attributeError blames a top-level attribute for err.
func attributeError(name string, err error) error {
	if err == nil {
		return nil
	}
	return content.InputErrors{{Input: name, Err: err}}
}

// mayHoldSecret reports whether it is unsafe to point at an attribute, since Terraform would then print its line of the
// configuration.
func mayHoldSecret(attribute string) bool {
	return strings.HasSuffix(attribute, "_uri") || strings.HasSuffix(attribute, "_wo")
}

func timeoutAdvice(err error) string {
	if !errors.Is(err, context.DeadlineExceeded) {
		return ""
	}
	return "\n\nThe time allowed for this step ran out. A timeouts block, where there is one, can allow more."
}

// sentence capitalises an error's text, unless it starts with a name such as an attribute's or a file's.
func sentence(err error) string {
	text := printable(err.Error())
	word, _, _ := strings.Cut(text, " ")
	isNotLower := func(r rune) bool { return !unicode.IsLower(r) }
	if text == "" || strings.ContainsFunc(strings.TrimSuffix(word, ","), isNotLower) {
		return text
	}
	first, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(string(first)) + text[size:]
}

// printable spells out the characters that a terminal would obey. RFS passes on whatever a template, a hook or a
// cloud service says, and Terraform prints it as it is. It comes after redaction, which must see the original.
func printable(text string) string {
	var shown strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}
