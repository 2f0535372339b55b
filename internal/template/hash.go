package template

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/unicode/norm"
)

// State holds the hashes that this file computes, so a change of any of them would redeploy stacks.

// SHA256 identifies what the user wrote. It is the same for the template, its inline text and its zip, ported or
// not, and blind to a byte order mark, line ends, the final newline and the spelling of JSON. It leaves out the
// .extension file, which only the console reads.
func (t *Template) SHA256() string { return t.sha256() }

// ConsoleFormSHA256 identifies the .extension file, and is empty if there is none.
func (t *Template) ConsoleFormSHA256() string {
	if !t.HasConsoleForm() {
		return ""
	}
	return Archive{formName: t.form}.SHA256()
}

// HasHeredocs reports whether the template may have any. Their values are where line ends matter.
func (t *Template) HasHeredocs() bool {
	return slices.ContainsFunc(t.files, func(f packedFile) bool { return !f.json && strings.Contains(f.text, "<<") })
}

// SameLineEnds reports whether two templates with one hash also have the same line ends, which the hash ignores.
func (t *Template) SameLineEnds(other *Template) bool { return t.countCRLF() == other.countCRLF() }

func (t *Template) countCRLF() (count int) {
	for _, f := range t.files {
		count += strings.Count(withFinalLineEnd(f.sent), "\r\n")
	}
	return count
}

func (t *Template) digest() string {
	if stated := cmp.Or(t.porting.hash, t.sealedHash()); stated != "" {
		return stated
	}
	return digestOf(t.files)
}

// digestOf identifies what is sent of files.
func digestOf(files []packedFile) string {
	if text, ok := joinFiles(files); ok {
		return hexSum(canonical(clean(text), files[0].json))
	}
	return archiveOf(files).SHA256()
}

// SHA256 identifies the paths and contents of the files, however and whenever they were zipped. For text
// files it is blind to a byte order mark, line ends and the final newline.
func (a Archive) SHA256() string {
	entries := make([]string, 0, len(a))
	for name, content := range a {
		if text, err := CleanText(name, []byte(content)); err == nil {
			content = canonical(text, isJSON(name))
		}
		// macOS may spell the accents in a file name differently.
		entries = append(entries, fmt.Sprintf("%q %s\n", norm.NFC.String(name), hexSum(content)))
	}
	slices.Sort(entries)
	return hexSum(strings.Join(entries, ""))
}

func hexSum(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}

// canonical returns the spelling of a clean text that is hashed. It is in Unicode's composed form, which
// Terraform gives every string, template_body included.
func canonical(text string, isJSON bool) string {
	if isJSON {
		text = sortJSON(text)
	}
	return norm.NFC.String(text)
}

// sortJSON gives one text for JSON that differs only in white space, escapes, the spelling of numbers or the
// order of keys, none of which survive Terraform's jsonencode.
func sortJSON(text string) string {
	value, err := decodeJSON(text, canonicalNumber)
	if err != nil {
		return text
	}
	sorted, err := json.Marshal(value)
	if err != nil {
		return text
	}
	return string(sorted)
}

// canonicalNumber spells a number in binary, which is short whatever its exponent is.
func canonicalNumber(number json.Number) any {
	parsed, err := cty.ParseNumberVal(number.String())
	if err != nil {
		return number
	}
	return struct{ Number string }{parsed.AsBigFloat().Text('p', 0)}
}
