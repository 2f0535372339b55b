package template

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Values are the values of variables, by name. At plan time some may be unknown.
type Values map[string]cty.Value

// ParseValues reads a tfvars file. The name labels errors, which never show a value.
func ParseValues(name string, text []byte) (Values, error) {
	if len(text) > MaxBytes {
		return nil, tooLarge(name)
	}
	r := valuesCache.get(fileKey{label: name, raw: string(text)}, len(text), func() result[Values] {
		values, err := parseValues(name, text)
		return result[Values]{values, err}
	})
	return maps.Clone(r.value), r.err
}

func parseValues(name string, data []byte) (Values, error) {
	text, err := CleanText(name, data)
	if err != nil {
		return nil, err
	}
	if looksLikeJSON(data) {
		const advice = "use vars = jsondecode(...) for JSON"
		return nil, problemf(name, 1, "RFS takes variables in tfvars syntax, not JSON; "+advice)
	}
	body, diags := parseHCL(name, text)
	if diags.HasErrors() {
		return nil, firstError(name, diags, false)
	}
	if len(body.Blocks) > 0 {
		line := body.Blocks[0].TypeRange.Start.Line
		return nil, problemf(name, line, "a file of variables has no blocks; write name = value")
	}
	values := make(Values, len(body.Attributes))
	var e evaluator
	for _, attr := range inReadingOrder(body.Attributes) {
		v, diags := e.value(attr.Expr)
		if isRefusal(diags) {
			return nil, firstError(name, diags, false)
		}
		if holdsHugeNumber(v) {
			return nil, problemf(name, attr.SrcRange.Start.Line, "%s", numberTooLarge)
		}
		if diags.HasErrors() {
			problems := firstError(name, diags, false)
			problems[0].Message += fmt.Sprintf(": the value of %q must be a constant, with text in quotes", attr.Name)
			return nil, problems
		}
		values[attr.Name] = v
	}
	return values, nil
}

func inReadingOrder(attributes hclsyntax.Attributes) []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(attributes), func(a, b *hclsyntax.Attribute) int {
		return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte
	})
}

// Encode writes the values as a tfvars file, one line each and sorted by name. Equal values give equal
// text. An unknown value is written as a reference, which no reader of tfvars accepts.
//
// It does not use hclwrite, which leaves the key "for" bare and formats large values slowly.
func (v Values) Encode() string {
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(v)) {
		text = append(text, name+" = "...)
		text = appendValue(text, v[name])
		text = append(text, '\n')
	}
	return string(text)
}

func appendValue(text []byte, v cty.Value) []byte {
	switch ty := v.Type(); {
	case !v.IsKnown():
		return append(text, "unknown"...)
	case v.IsNull():
		return append(text, "null"...)
	case ty == cty.Bool:
		return strconv.AppendBool(text, v.True())
	case ty == cty.Number:
		return appendNumber(text, v.AsBigFloat())
	case ty == cty.String:
		return appendString(text, v.AsString())
	case isMapping(v):
		return appendElements(text, '{', v, '}')
	default:
		return appendElements(text, '[', v, ']')
	}
}

func appendElements(text []byte, opening byte, collection cty.Value, closing byte) []byte {
	text = append(text, opening)
	separator := ""
	for key, element := range collection.Elements() {
		text = append(text, separator...)
		if isMapping(collection) {
			text = append(appendString(text, key.AsString()), " = "...)
		}
		text = appendValue(text, element)
		separator = ", "
	}
	return append(text, closing)
}

var escapes = map[rune]string{'"': `\"`, '\\': `\\`, '\n': `\n`, '\r': `\r`, '\t': `\t`}

func appendString(text []byte, s string) []byte {
	text = append(text, '"')
	for i, r := range s {
		sigil := r == '$' || r == '%'
		switch {
		case sigil && strings.HasPrefix(s[i+1:], "{"):
			text = append(text, byte(r), byte(r))
		case sigil && i+1 < len(s) && (s[i+1] == '$' || s[i+1] == '%'):
			// Next to another sigil, a bare one could become part of an escape.
			text = fmt.Appendf(text, `\u%04x`, r)
		case r != '"' && r != '\\' && unicode.IsPrint(r):
			text = append(text, string(r)...)
		case escapes[r] != "":
			text = append(text, escapes[r]...)
		case r <= 0xFFFF:
			text = fmt.Appendf(text, `\u%04x`, r)
		default:
			text = fmt.Appendf(text, `\U%08x`, r)
		}
	}
	return append(text, '"')
}
