package template

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/unicode/norm"
)

// SHA256 identifies what the user wrote. It is the same for the template, its inline text and its zip, ported or
// not, and blind to a byte order mark, line ends, the final newline and the spelling of JSON. It leaves out the
// .extension file, which only the console reads.
func (t *Template) SHA256() string { return t.sha256() }

// Inline returns the text to send as template_body, if the template can be one text and that fits. The
// .extension file stays behind: no deployment reads it, and it would make a small folder need a bucket.
func (t *Template) Inline() (string, bool) { return t.inline() }

// Text returns the whole template as one text of any length, if it can be one. A single file that has not
// been rewritten is returned as it was read.
func (t *Template) Text() (string, bool) {
	text, ok := t.text()
	if ok && len(t.files) == 1 && !t.IsRewritten() {
		return t.files[0].raw, true
	}
	return text, ok
}

// Zip returns the template's Archive, packed. The same template always gives the same bytes.
func (t *Template) Zip() ([]byte, error) {
	data, err := t.zip()
	return slices.Clone(data), err
}

// Archive returns the template's files as they are sent, the .extension file among them.
func (t *Template) Archive() Archive {
	archive := archiveOf(t.files)
	if t.HasConsoleForm() {
		archive[formName] = t.form
	}
	return archive
}

// HasConsoleForm reports whether the template has an .extension file, which only Zip carries.
func (t *Template) HasConsoleForm() bool { return t.form != "" }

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

// SameLineEnds reports whether two templates with one hash also agree in what that is blind to.
func (t *Template) SameLineEnds(other *Template) bool { return t.countCRLF() == other.countCRLF() }

func (t *Template) countCRLF() (count int) {
	for _, f := range t.files {
		count += strings.Count(withFinalLineEnd(f.sent), "\r\n")
	}
	return count
}

func archiveOf(files []packedFile) Archive {
	archive := Archive{}
	for _, f := range files {
		archive[f.path] = f.sent
	}
	return archive
}

// joinFiles makes one text of a flat directory. Terraform merges the files of a module as if they were
// one, several terraform blocks included; only override files depend on being files of their own.
func joinFiles(files []packedFile) (string, bool) {
	texts := make([]string, len(files))
	for i, f := range files {
		if path.Dir(f.path) != rootDir || f.isOverride() || f.json && len(files) > 1 {
			return "", false
		}
		texts[i] = withFinalLineEnd(f.sent)
	}
	if len(files) == 1 {
		return files[0].sent, true
	}
	return strings.Join(texts, ""), true
}

func (t *Template) fitInline() (string, bool) {
	text, ok := t.text()
	// Minified JSON is the last resort, since it costs the service's messages their line numbers.
	if ok && len(text) > MaxInlineBytes && t.files[0].json {
		text = minify(text)
	}
	if !ok || len(text) > MaxInlineBytes {
		return "", false
	}
	return text, true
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
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	value, err := nextJSON(decoder)
	sorted, encodeErr := json.Marshal(value)
	if err != nil || encodeErr != nil {
		return text
	}
	return string(sorted)
}

// nextJSON reads one value. Each key maps to a list, because Terraform lets the name of a block repeat.
func nextJSON(decoder *json.Decoder) (any, error) {
	token, err := decoder.Token()
	if number, ok := token.(json.Number); ok {
		if parsed, err := cty.ParseNumberVal(number.String()); err == nil {
			return struct{ Number string }{parsed.AsBigFloat().Text('p', 0)}, nil // short, whatever the exponent
		}
	}
	if _, opens := token.(json.Delim); !opens {
		return token, err
	}
	items := []any{}
	for decoder.More() {
		item, err := nextJSON(decoder)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if _, err := decoder.Token(); err != nil || token == json.Delim('[') {
		return items, err
	}
	members := map[string][]any{}
	for pair := range slices.Chunk(items, 2) {
		key, _ := pair[0].(string)
		members[key] = append(members[key], pair[1])
	}
	return members, nil
}

// minify drops the white space between JSON tokens, and keeps the order of keys and every escape.
func minify(text string) string {
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(text)) != nil {
		return text
	}
	return compact.String()
}
