package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

const endOfLog = `{"type": "change_summary"}`

func planOf(resourceType, address, change string) string {
	const format = `{"mode": "managed", "type": %q, "address": %s, "change": %s}`
	resource := fmt.Sprintf(format, resourceType, address, change)
	return `{"planned_values": {}, "resource_changes": [` + resource + `]}`
}

func runOn(t *testing.T, contents ...string) (string, error) {
	t.Helper()
	var files []string
	for _, content := range contents {
		files = append(files, filepath.Join(t.TempDir(), "file"))
		if err := os.WriteFile(files[len(files)-1], []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return run(files)
}

// countInCode counts a word in the code blocks and spans of Markdown.
func countInCode(markdown, word string) (count int) {
	source := []byte(markdown)
	document := goldmark.New().Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch {
		case !entering:
		case node.Kind() == ast.KindFencedCodeBlock:
			count += strings.Count(string(node.Lines().Value(source)), word)
		case node.Kind() == ast.KindText && node.Parent().Kind() == ast.KindCodeSpan:
			count += strings.Count(string(node.(*ast.Text).Segment.Value(source)), word)
		}
		return ast.WalkContinue, nil
	})
	return count
}

func TestTextFromAPlanStaysText(t *testing.T) {
	for _, marked := range []string{
		"`", "a``b", "\n```\n# ", "\r~~~\r", "<img src=x> [a](b) @all | *", "\n\n</pre>\u202e",
	} {
		quoted, _ := json.Marshal(marked + "USER" + marked)
		change := fmt.Sprintf(`{"actions": ["update"], "after": {"changes": [
			{"address": %[1]s, "action": %[1]s, "attributes": [%[1]s], "after": {%[1]s: %[1]s}, "instances": [%[1]s]}
		]}}`, quoted)
		log := fmt.Sprintf(`{"diagnostic": {
			"severity": "warning", "address": %[1]s, "summary": %[1]s, "detail": %[1]s
		}}`, quoted)
		markdown, err := runOn(t, planOf(stackSetType, string(quoted), change), log+endOfLog)
		if err != nil {
			t.Fatal(err)
		}
		inCode := countInCode(markdown, "USER")
		if inCode != 9 || strings.Count(markdown, "USER") != 9 || strings.ContainsAny(markdown, "\r\u202e") {
			t.Errorf("%q is in code %d times, want 9:\n%s", marked, inCode, markdown)
		}
	}
}

func TestEachKindOfChangeIsSummarized(t *testing.T) {
	const deletionFirst = "  - db.main\n        in r/1, r/2 and 3 more\n  ~ vpc.main (tags)\n        in r/1\n"
	for want, shown := range map[string]string{
		deletionFirst: planOf(stackSetType, `"a"`,
			`{"actions": ["update"], "after": {"changes": [
			{"address": "vpc.main", "action": "update", "attributes": ["tags"], "instances": ["r/1"]},
			{"address": "db.main", "action": "delete", "attributes": [], "instances": ["r/1", "r/2"],
			 "instance_count": 5}]}}`),
		"```text\n-/+ db.main\n```": planOf(executionPlanType, `"a"`,
			`{"actions": ["update"], "after_unknown": {"status": true}, "after": {"changes": [
			{"address": "db.main", "action": "replace", "attributes": [{"name": "password", "new": "secret"}]}]}}`),
		"its resources are kept": planOf(stackType, `"a"`,
			`{"actions": ["delete"], "before": {"retain_all_resources": true}}`),
		"stays in RFS":              planOf(stackType, `"a"`, `{"actions": ["forget"]}`),
		"No resource in it changes": planOf(stackType, `"a"`, `{"actions": ["update"], "after": {"changes": null}}`),
		"only the plan shows: 1":    planOf("other", `"a"`, `{"actions": ["delete"], "before": {"name": [1]}}`),
		"that change: 0":            "\ufeff{\"planned_values\": {}}\r\n",
	} {
		if got, err := runOn(t, shown); !strings.Contains(got, want) {
			t.Errorf("want %q, got %v:\n%s", want, err, got)
		}
	}
}

func TestWhatIsNoWholePlanGetsNoSummary(t *testing.T) {
	const empty = `{"planned_values": {}}`
	for _, c := range []struct {
		want  string
		files []string
	}{
		{"give the output", nil},
		{"for a saved plan", []string{`{"values": {}}`}},
		{"for a saved plan", []string{"PK\x03\x04"}},
		{"has failed", []string{`{"planned_values": {}, "errored": true}`}},
		{"has failed", []string{empty, `{"diagnostic": {"severity": "error"}}`}},
		{"not all that", []string{empty, ""}},
		{"not all that", []string{empty, "No changes."}},
	} {
		if _, err := runOn(t, c.files...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.files, err, c.want)
		}
	}
}
