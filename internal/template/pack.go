package template

import (
	"bytes"
	"encoding/json"
	"path"
	"slices"
	"strings"
)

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
		isJSONAmongOthers := f.json && len(files) > 1
		if path.Dir(f.path) != rootDir || isOverride(f.path) || isJSONAmongOthers {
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

// minify drops the white space between JSON tokens, and keeps the order of keys and every escape.
func minify(text string) string {
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(text)) != nil {
		return text
	}
	return compact.String()
}
